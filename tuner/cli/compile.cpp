// `tune compile`: builds the kernels that a recorded program will ask for. Drivers compile one
// program at a time in a process, so it starts itself once for each job.
#include <deque>
#include <set>

#include <fmt/format.h>

#include "profile/json.hpp"
#include "runtime/execution.hpp"
#include "runtime/step_text.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/scratch.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/measure/clock.hpp"
#include "tuner/measure/context.hpp"
#include "tuner/run/progress.hpp"
#include "tuner/workers/target_device.hpp"
#include "tuner/workload/steps.hpp"

namespace tilewright::tuner {
namespace {

/// The different steps of each formula, in the order in which the program met them. Those of one
/// formula share kernels, and so are one process's work.
std::vector<std::vector<WorkloadStep>> steps_by_formula(const Options& options,
                                                        const DeviceInfo& device) {
  std::vector<std::string> formulas;
  std::vector<std::vector<WorkloadStep>> groups;
  std::set<const RecordedStep*> known;
  std::set<std::string> reasons;
  read_workloads(options, device, [&](const WorkloadRow&, const WorkloadStep* step) {
    if (step == nullptr || !step->cannot_run.empty()) {
      reasons.insert(step != nullptr ? step->cannot_run : "they give a shape, and no step");
    } else if (known.insert(step->recorded.get()).second) {
      const size_t at = index_in(formulas, step->recorded->problem.formula);
      groups.resize(formulas.size());
      groups[at].push_back(*step);
    }
  });
  if (groups.empty()) {
    throw Error(fmt::format("{}: there is no step to compile; TILEWRIGHT_RECORD=FILE records them",
                            fmt::join(options.workloads, ", ")));
  }
  for (const std::string& reason : reasons)
    say(fmt::format("Leaving out some of the workload's rows: {}.", reason));
  return groups;
}

/// One job's share. Prints how many programs it compiled.
int compile_share(const Options& options, const TargetDevice& target) {
  const Context context = context_with(options.templates, target.device);
  const auto groups = steps_by_formula(options, target.info);
  for (size_t at = *options.job; at < groups.size(); at += target.jobs) {
    for (const WorkloadStep& step : groups[at]) {
      context.queue().set_precision(step.recorded->problem.precision);
      runtime::compile(context, runtime::read_step(step.recorded->graph, *step.tmpl).graph);
    }
  }
  support::print(fmt::format("{}", context.statistics().compiles));
  return 0;
}

/// Runs the jobs with this folder for their caches, and returns how many programs they compiled.
int64_t run_jobs(const Options& options, size_t jobs, const std::filesystem::path& scratch,
                 const std::optional<std::filesystem::path>& cache) {
  const auto file_of = [&](size_t job, std::string_view kind) {
    return scratch / fmt::format("{}.{}", job, kind);
  };
  std::deque<support::Process> processes;
  for (size_t job = 0; job < jobs; ++job) {
    std::vector<std::string> command{support::own_program().string(),
                                     fmt::format("--job-number={}", job)};
    command.insert(command.end(), options.arguments.begin(), options.arguments.end());
    support::ProcessOptions setting;
    setting.environment["TILEWRIGHT_DISK_CACHE"] = "1";
    if (cache) setting.environment["XDG_CACHE_HOME"] = cache->string();
    setting.environment.erase("TILEWRIGHT_RECORD");
    // PoCL compiles once more for each group size at its first launch, unless the binary has that
    // size. The variants for CPUs start from groups of one item.
    setting.environment.emplace("POCL_BINARY_SPECIALIZE_WG", "1-1-1-goffs0-smallgrid");
    setting.redirections = {{support::standard_output, file_of(job, "out")},
                            {support::standard_error, file_of(job, "err")}};
    processes.emplace_back(std::move(command), setting);
  }
  int64_t compiled = 0;
  for (size_t job = 0; job < jobs; ++job) {
    const support::ExitStatus status = processes[job].wait();
    const auto text = [&](const char* kind) {
      return support::read_file(file_of(job, kind), 1 << 26);
    };
    if (!status.succeeded())
      throw Error(fmt::format("a process that compiles {}:\n{}", status.describe(), text("err")));
    compiled += support::parse_integer(text("out")).value_or(0);
  }
  return compiled;
}

/// Returns how many there were.
int64_t copy_kernels(const std::filesystem::path& from, const std::filesystem::path& to) {
  int64_t count = 0;
  std::error_code none;
  for (const auto& file : std::filesystem::directory_iterator(from, none)) {
    support::replace_file(to / file.path().filename(), support::read_file(file, file.file_size()),
                          false);
    ++count;
  }
  if (count == 0) throw Error("the driver gave no binary to keep");
  return count;
}

}  // namespace

int compile_workload(const Options& options) {
  const double start = now();
  const TargetDevice target(options);
  if (options.job) return compile_share(options, target);
  for (const std::string& file : options.workloads) {
    if (std::filesystem::is_other(support::to_path(file)))
      throw Error(
          fmt::format("{}: compile needs a file, which each of its processes can read", file));
  }
  const auto groups = steps_by_formula(options, target.info);
  const bool fills_cache = options.file.empty();
  if (fills_cache &&
      (support::cache_folder().empty() || support::environment("TILEWRIGHT_DISK_CACHE") == "0"))
    throw Error("there is no kernel cache to fill; give an --output");
  const std::filesystem::path folder =
      fills_cache ? support::cache_folder() / "kernels" : support::to_path(options.file);
  if (const std::error_code failed = support::make_writable_folder(folder))
    throw Error(fmt::format("cannot write to {}: {}", folder.string(), failed.message()));

  const support::Scratch scratch;
  const size_t jobs = std::min<size_t>(target.jobs, groups.size());
  int64_t compiled = run_jobs(options, jobs, scratch.path(),
                              fills_cache ? std::nullopt : std::optional(scratch.path()));
  if (!fills_cache) compiled = copy_kernels(scratch.path() / "tilewright" / "kernels", folder);
  support::print(options.prints_json
                     ? profile::format_json({{"device", target.info.name},
                                             {"folder", folder.string()},
                                             {"formulas", groups.size()},
                                             {"compiled", compiled},
                                             {"seconds", now() - start}},
                                            1)
                     : fmt::format("Compiled {} programs for {} formulas in {:.0f} s, into {}\n",
                                   compiled, groups.size(), now() - start, folder.string()));
  return 0;
}

}  // namespace tilewright::tuner
