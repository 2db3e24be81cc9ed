// The candidates of a template that are worth trying on a device, from its declaration alone.
#pragma once

#include "support/random.hpp"
#include "tuner/search/task.hpp"

namespace tilewright::tuner {

class Space {
 public:
  Space(Task task, DeviceInfo device);

  bool is_valid(const Candidate& candidate) const;
  /// Whether `fits` can be false.
  bool depends_on_sizes(const std::string& variant) const {
    return task_.tmpl->variant(variant).find_fault_at_sizes != nullptr;
  }
  /// Whether a valid candidate can run at these sizes.
  bool fits(const Candidate& candidate, const Sizes& sizes) const {
    return task_.fits(candidate, sizes, device_);
  }

  /// The names of the variants that can do the task: those made for this kind of device, if any.
  const std::vector<std::string>& variants() const { return variants_; }
  /// Any candidate of the variant. It may be invalid.
  Candidate sample(const std::string& variant, Random& random) const;
  /// `base` with its compiled parameters drawn anew, and then moved until it is valid and fits.
  /// That finds candidates where hardly any draw is valid. Each one that it looks at is taken from
  /// `effort`; nothing if that runs out, or if it gets stuck.
  std::optional<Candidate> sample_valid(Candidate base, const Sizes& sizes, Random& random,
                                        int& effort) const;
  /// `parent` with one parameter moved, or a few: compiled ones, or else only those that compile
  /// nothing. It may be invalid, or the same.
  Candidate mutate(Candidate parent, bool compiled, Random& random) const;
  /// How many combinations of values those parameters have, valid or not.
  double combinations(const std::string& variant, bool compiled) const;
  const std::vector<kernels::Parameter>& parameters(const std::string& variant) const {
    return task_.tmpl->variant(variant).parameters;
  }

  std::string program_key(const Candidate& candidate) const {
    return tuner::program_key(*task_.tmpl, candidate);
  }
  /// Equal for two candidates if they would launch the very same kernels on the same shape.
  size_t launch_key(const Candidate& candidate, const Sizes& sizes) const;
  bool run_alike(const Candidate& a, const Candidate& b, const Sizes& sizes) const {
    return launch_key(a, sizes) == launch_key(b, sizes);
  }

 private:
  size_t checks_left(const Candidate& candidate, const Sizes& sizes) const;

  Task task_;
  DeviceInfo device_;
  /// With no sizes.
  kernels::Problem problem_;
  std::vector<std::string> variants_;
};

}  // namespace tilewright::tuner
