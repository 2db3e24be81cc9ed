#include "bench/run.hpp"

#include <stdexcept>

#include <fmt/core.h>

namespace bench {

Run::Run(Options run_options)
    : options(std::move(run_options)), context(tilewright::default_device()), pool(options.dtype) {
  const tilewright::Device device = context.device();
  if (options.dtype == tilewright::float64 && !device.has_float64()) {
    throw std::runtime_error(device.name() + " has no float64");
  }
  if (!options.profile_file.empty()) context.load_profile(options.profile_file);

  if (!device.is_gpu()) schedule = {.rounds = 7, .round_microseconds = 20'000, .settle = true};
  schedule.rounds = options.rounds.value_or(schedule.rounds);

  results.device = device.name();
  results.platform = device.platform().name();
  results.suite = !options.suite.empty() ? options.suite : device.is_gpu() ? "gpu" : "cpu";
  results.dtype = options.dtype;
}

void Run::attempt(const std::string& what, const std::function<void()>& measure) {
  try {
    measure();
  } catch (const std::exception& error) {
    results.failures.push_back(fmt::format("{}: {}", what, error.what()));
    fmt::print("FAILED {}\n", results.failures.back());
  }
}

void Run::show(const tilewright::StepInfo& step) const {
  if (!options.verbose) return;
  fmt::print("    {}: {}\n      from {}; {} launches, {} bytes of workspace\n", step.template_name,
             to_string(step.candidate), step.origin, step.launches, step.workspace_bytes);
}

}  // namespace bench
