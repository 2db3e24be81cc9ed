#include "bench/harness/run.hpp"

#include <stdexcept>

#include <fmt/format.h>

#include "bench/harness/rotation.hpp"
#include "bench/harness/suite.hpp"
#include "support/terminal.hpp"

namespace bench {

Run::Run(Options run_options) : options(std::move(run_options)), context(tw::default_device()) {
  const tw::Device device = context.device();
  if (!options.profile_file.empty()) context.load_profile(options.profile_file);

  results.device = device.name();
  results.platform = device.platform().name();
  results.suite = !options.suite.empty() ? options.suite : device.is_gpu() ? "gpu" : "cpu";

  schedule = gpu_suite() ? TimingPlan{.rounds = 5, .round_microseconds = 4000, .device_time = true}
                         : TimingPlan{.rounds = 7, .round_microseconds = 20'000, .settle = true};
  schedule.rounds = options.rounds.value_or(schedule.rounds);
  results.method = "wall-clock time of back-to-back calls on the same operands";
  if (gpu_suite()) {
    results.method = fmt::format(
        "device time of calls queued behind a blocker. Operands rotate through copies that fill {} "
        "MiB, to leave the L2 cache; there are at most {}, so the smallest stay in it",
        rotated_bytes >> 20, max_copies);
  }
}

void Run::enter(const Mode& next) {
  mode = next;
  if (mode.dtype == tw::float64 && !context.device().has_float64()) {
    throw std::runtime_error(results.device + " has no float64");
  }
  context.queue().set_precision(mode.precision);
}

ModeResults& Run::rows() {
  for (ModeResults& each : results.modes) {
    if (each.mode == mode) return each;
  }
  return results.modes.emplace_back(ModeResults{mode});
}

std::vector<BlasProblem> Run::problems(
    const std::function<bool(const BlasProblem&)>& wanted) const {
  std::vector<BlasProblem> problems = read_suite(options.shapes_file, results.suite);
  std::erase_if(problems, std::not_fn(wanted));
  return problems;
}

std::vector<BlasProblem> Run::problems_for_peers() const {
  return problems([&](const BlasProblem& p) {
    if (p.group == Group::layers || p.group == Group::attention) {
      return wants(std::string(name_of(p.group)));
    }
    if (p.routine == BlasRoutine::gemm) return wants("gemm");
    return mode.is_blas() && wants(p.routine == BlasRoutine::gemv ? "gemv" : "vector");
  });
}

std::vector<BlasProblem> Run::problems_for_epilogues() const {
  return problems([&](const BlasProblem& p) {
    // Larger results take long to check, element by element.
    const bool layer = p.group == Group::layers && p.n >= 1024 && p.output_size() <= 1 << 25;
    return wants("epilogue") && p.routine == BlasRoutine::gemm &&
           (p.group == Group::suite || layer);
  });
}

Operands Run::operands(const BlasProblem& problem) {
  Operands operands = pool.operands(problem, mode.dtype);
  if (gpu_suite()) operands.copies = copies_to_rotate(operands);
  return operands;
}

void Run::attempt(const std::string& what, const std::function<void()>& measure) {
  try {
    measure();
  } catch (const std::exception& error) {
    results.failures.push_back(fmt::format("{} ({}): {}", what, to_string(mode), error.what()));
    tw::support::print(fmt::format("FAILED {}\n", results.failures.back()));
  }
}

void Run::show(const tw::StepInfo& step) const {
  if (!options.verbose) return;
  tw::support::print(fmt::format("    {}: {}\n      from {}; {} launches, {} bytes of workspace\n",
                                 step.template_name, to_string(step.candidate), step.origin,
                                 step.launches, step.workspace_bytes));
}

std::vector<std::string> Run::arguments_for(const std::string& sections,
                                            const std::vector<Mode>& modes) const {
  std::vector<std::string> arguments{sections, "--suite", results.suite, "--rounds",
                                     std::to_string(schedule.rounds)};
  const auto add = [&](const char* flag, std::string_view value) {
    if (!value.empty()) arguments.insert(arguments.end(), {flag, std::string(value)});
  };
  add("--shapes", options.shapes_file);
  add("--profile", options.profile_file);
  add("--template", options.template_file);
  for (const Mode& each : modes) {
    add("--dtype", name_of(each.dtype));
    if (each.dtype == tw::float32) add("--precision", name_of(each.precision));
  }
  return arguments;
}

}  // namespace bench
