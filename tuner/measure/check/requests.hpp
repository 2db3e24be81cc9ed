// What there is to check on a device, cut into requests that each compile about one kernel.
//
//   request                  template_name    operations   candidates       shapes
//   elementwise operators    elementwise_1d   several      just the width   none
//   a reduction              reduce_*         one          none             one
//   a template's exercise    any              none         none             one
#pragma once

#include <string>
#include <vector>

#include "tuner/cli/options.hpp"
#include "tuner/measure/request.hpp"

namespace tilewright::tuner::device_check {

/// Operators, then reductions, then templates. Heeds --all, --dtype and --template.
std::vector<Request> list_requests(const Options& options, const DeviceInfo& device);

inline bool checks_operators(const Request& request) { return !request.candidates.empty(); }
inline int64_t width_of(const Request& request) {
  return request.candidates.front().parameters.at("vector_width");
}

/// "sin, cos float32, width 8" or "gemm_nn float32 at 179x181x183".
std::string subject_of(const Request& request);

}  // namespace tilewright::tuner::device_check
