// From a step and a candidate to a whole program and its launches.
#pragma once

#include <string>

#include "kernel/template.hpp"
#include "planner/plan.hpp"

namespace tilewright::kernels {

struct Program {
  std::string source;
  /// Each launch has all its arguments.
  Schedule schedule;
  size_t index_bytes = 4;
  /// The part of the source that the user wrote, which compiles by itself.
  std::string functors{};
};

Problem problem_of(const Template& tmpl, const planner::Step& step);

/// The candidate must be valid.
Program render(const Template& tmpl, const planner::Step& step, const Candidate& candidate,
               const DeviceInfo& device);

}  // namespace tilewright::kernels
