/// Tilewright itself, through its public API.
#pragma once

#include <string>

#include <tilewright/tilewright.hpp>

#include "bench/job.hpp"

namespace bench {

namespace tw = tilewright;

/// Flat arrays on a device.
struct DeviceOperands {
  std::vector<tw::Array> inputs;
  tw::Array output;
};

DeviceOperands upload(const tw::Context& context, const Operands& operands);

/// A job that waits for and reads `output`. The caller adds the call.
Job job_with_output(std::string name, const tw::Array& output);

Job tilewright_job(std::string name, const Problem& problem, const DeviceOperands& operands);

Library tilewright_library(const std::string& name, std::string details,
                           const tw::Context& context);

}  // namespace bench
