// What there is to check on a device, cut into requests that each compile about one kernel.
//
//   request                  operations   candidates       shapes
//   elementwise operators    several      just the width   none
//   a reduction              one          none             one
//   a template's exercise    none         none             one
#pragma once

#include <string>
#include <vector>

#include "tuner/cli/options.hpp"
#include "tuner/measure/request.hpp"

namespace tilewright::tuner::device_check {

/// For each template, the operators or reductions that `explain` says it runs, and then its
/// exercise. Heeds --all, --dtype and --template.
std::vector<Request> list_requests(const Options& options, const DeviceInfo& device);

inline bool checks_operators(const Request& request) { return !request.candidates.empty(); }
inline int64_t width_of(const Request& request) {
  return request.candidates.front().parameters.at("vector_width");
}

/// "sin, cos float32, width 8" or a task's name and shape.
std::string subject_of(const Request& request);

}  // namespace tilewright::tuner::device_check
