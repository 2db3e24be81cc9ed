// The candidates of a template that are worth trying on a device, from its declaration alone.
#pragma once

#include <random>

#include "tuner/task.hpp"

namespace tilewright::tuner {

using Random = std::mt19937_64;

class Space {
 public:
  Space(const Template& owner, DType dtype, DeviceInfo device)
      : owner_(&owner), dtype_(dtype), device_(std::move(device)) {}

  bool is_valid(const Candidate& candidate) const;

  /// Any candidate, mostly of the variants made for this kind of device. It may be invalid.
  Candidate sample(Random& random) const;
  /// `parent` with a few parameters moved, mostly by a step: compiled ones, or else only those
  /// that compile nothing. It may be invalid, or the same.
  Candidate mutate(Candidate parent, bool compiled, Random& random) const;

  /// Equal for two candidates if they run the same programs.
  std::string program_key(const Candidate& candidate) const;
  /// Whether both would launch the very same kernels on this shape.
  bool run_alike(const Candidate& a, const Candidate& b, const Sizes& sizes) const;

 private:
  const Template* owner_;
  DType dtype_;
  DeviceInfo device_;
};

}  // namespace tilewright::tuner
