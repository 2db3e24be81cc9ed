/// Tilewright itself, through its public API.
#pragma once

#include <string>

#include <tilewright/tilewright.hpp>

#include "bench/harness/job.hpp"

namespace bench {

/// Flat arrays on a device.
struct DeviceOperands {
  std::vector<tw::Array> inputs;
  tw::Array output;
};

DeviceOperands upload(const tw::Context& context, const Operands& operands);
/// As many as the operands ask for, each in buffers of its own.
std::vector<DeviceOperands> upload_copies(const tw::Context& context, const Operands& operands);
/// Operands whose elements are not set.
DeviceOperands allocate(const tw::Context& context, const BlasProblem& problem, tw::DType dtype);

/// A job that waits for and reads `output`. The caller adds the call.
Job job_with_output(std::string name, const tw::Array& output);
/// The same with a call, which must launch a kernel each time.
Job launching_job(std::string name, const tw::Array& output, std::function<void()> call);

/// Each call builds the expression anew, and writes it to `out`.
template <class Expression>
Job assignment(std::string name, const tw::Array& out, Expression expression) {
  Job job = launching_job(std::move(name), out, [=] { out.set(expression()); });
  job.explain = [=] { return tw::explain(tw::assign(out, expression())); };
  return job;
}

Job tilewright_job(std::string name, const BlasProblem& problem, const DeviceOperands& operands);
/// The running sums of the first input, in its dtype.
Job cumsum_job(const DeviceOperands& arrays);

/// A library that works on arrays of this context.
Contender library_on(const tw::Context& context, std::string name, std::string details,
                     const decltype(Contender::prepare_on)& prepare_on);

Contender tilewright_library(const tw::Context& context, const std::string& name = "tilewright",
                             std::string details = "with the profiles that it finds");

}  // namespace bench
