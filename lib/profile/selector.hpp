// Choosing among an entry's candidates for a shape that was not tuned.
#pragma once

#include <optional>
#include <vector>

#include "kernel/template.hpp"
#include "profile/profile.hpp"

namespace tilewright::profile {

/// Squared, in octaves. Raggedness counts as one, since it decides whether accesses are aligned.
double distance(const Sizes& a, const Sizes& b);

/// The "effort" model writes a candidate's time as a sum of the amounts of work that its variant
/// declares (rounds of groups, bytes, launches), each times a factor fitted to the entry's timings.
/// That captures the steps in time where a size just passes a tile or a wave, which no nearness of
/// shapes does. The errors on the nearest tuned shapes then correct the sum.
///
/// The factors are fitted here rather than stored, so a profile outlives changes to the variants.
class CandidateSelector {
 public:
  /// `candidates` are the entry's, complete; nothing where one cannot run on the device.
  CandidateSelector(const kernels::Template& tmpl, const Entry& entry,
                    std::vector<std::optional<Candidate>> candidates,
                    const core::DeviceInfo& device);

  /// The indices of the usable candidates, most promising first.
  std::vector<size_t> rank(const Sizes& sizes) const;
  const Candidate& candidate(size_t index) const { return *candidates_[index]; }

 private:
  struct Model {
    /// Empty if the candidate has too few timings.
    std::vector<double> factors;
    /// log(measured / modelled) for each shape; NaN where there is no timing.
    std::vector<double> errors;
  };

  std::vector<double> effort(size_t index, const Sizes& sizes) const;
  Model fit(size_t index) const;
  std::vector<std::pair<double, size_t>> shapes_by_distance(const Sizes& sizes) const;
  double predict(size_t index, const Sizes& sizes,
                 const std::vector<std::pair<double, size_t>>& nearby) const;

  const kernels::Template* tmpl_;
  core::DeviceInfo device_;
  DType dtype_;
  Precision precision_;
  SelectorSpec spec_;
  std::vector<TunedShape> shapes_;
  std::vector<std::optional<Candidate>> candidates_;
  std::vector<Model> models_;
};

}  // namespace tilewright::profile
