// From a step and a candidate to a whole program and its launches.
#pragma once

#include <string>

#include "kernel/invocation.hpp"
#include "kernel/template.hpp"

namespace tilewright::kernels {

struct Program {
  std::string source;
  /// Each launch has all its arguments.
  Schedule schedule;
  size_t index_bytes = 4;
  /// The part of the source that the user wrote, which compiles by itself.
  std::string functors{};
};

/// The candidate must be valid.
Program render(const Template& tmpl, const Invocation& invocation, const Candidate& candidate,
               const DeviceInfo& device);

}  // namespace tilewright::kernels
