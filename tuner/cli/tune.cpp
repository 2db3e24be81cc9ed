// `tune` itself: tunes each entry in turn, saves it, and reports.
#include <algorithm>

#include <fmt/core.h>

#include "kernel/candidate.hpp"
#include "profile/writer.hpp"
#include "runtime/session.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/terminal.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/measure/clock.hpp"
#include "tuner/report/report.hpp"
#include "tuner/run/budget.hpp"
#include "tuner/search/entries.hpp"
#include "tuner/search/step_fitting.hpp"
#include "tuner/workers/ranks.hpp"
#include "tuner/workload/weights.hpp"
#include "tuner/workload/workload.hpp"

namespace tilewright::tuner {
namespace {

namespace fs = std::filesystem;

void check_writable(const fs::path& file) {
  std::error_code failed;
  if (fs::is_directory(file, failed))
    throw Error(fmt::format("cannot write {}: it is a folder", file.string()));
  if (fs::is_other(file, failed)) return;  // Such as /dev/stdout.
  const fs::path folder = fs::absolute(file).parent_path();
  failed = support::make_writable_folder(folder);
  if (failed) throw Error(fmt::format("cannot write to {}: {}", folder.string(), failed.message()));
}

/// All that can be known to fail is refused before the time is spent.
void check_feasible(const std::vector<Task>& tasks, const DeviceInfo& device) {
  for (const Task& task : tasks) {
    runtime::check_dtype(device, task.dtype);
    if (task.is_broad && !task.tmpl->exercise.draw && task.tmpl->exercise.shapes.empty())
      throw UsageError(fmt::format("{} declares no \"shapes\"; give a --shape", task.tmpl->name));
    for (const Sizes& sizes : task.shapes) {
      if (!task.formula.empty() || fits_device(*task.tmpl, task.dtype, sizes, device)) continue;
      throw Error(fmt::format("shape {} is too large for the memory of {}",
                              format_sizes(*task.tmpl, sizes), device.name));
    }
  }
}

void check_outputs(const Options& options, const fs::path& profile) {
  std::vector<fs::path> taken;
  std::error_code ignored;
  for (const Template* tmpl : options.templates.all()) {
    if (tmpl->declaration)
      taken.push_back(fs::weakly_canonical(
          fs::absolute(support::to_path(tmpl->declaration->text.origin)), ignored));
  }
  for (const std::string& workload : options.workloads)
    taken.push_back(fs::weakly_canonical(fs::absolute(support::to_path(workload)), ignored));
  for (const fs::path& file :
       {profile, support::to_path(options.report), support::to_path(options.t4)}) {
    if (file.empty()) continue;
    check_writable(file);
    const fs::path real = fs::weakly_canonical(fs::absolute(file), ignored);
    if (contains(taken, real))
      throw UsageError(fmt::format("{} is named for two purposes", file.string()));
    taken.push_back(real);
  }
}

/// Equal for two runs of which one can go on from the other.
std::string command_of(const Options& options, const std::vector<Task>& tasks,
                       const DeviceInfo& device, const fs::path& file) {
  const auto& [vendor, architecture, name] = device.identity;
  return fmt::format("{} {} {}\n{}\n{} {} {}\n{}", vendor, architecture, name,
                     fs::absolute(file).lexically_normal().string(), options.budget, options.seed,
                     options.is_fresh, describe(tasks));
}

/// Whether the profile has an entry with this one's key and all its shapes.
bool holds(const profile::Profile& profile, const profile::Entry& entry) {
  const profile::Entry* const own = profile.find_entry(entry);
  return own != nullptr && own->ranges.size() >= entry.ranges.size() &&
         std::all_of(entry.shapes.begin(), entry.shapes.end(),
                     [&](const auto& shape) { return own->find_shape(shape.sizes) != nullptr; });
}

/// Programs ask some profiles before the default output, whose gains they then never see.
void say_if_hidden(std::span<const EntryResult> results, const DeviceInfo& device,
                   const Registry& templates) {
  profile::Library library(device, templates);
  for (const EntryResult& result : results) {
    const profile::Entry& entry = result.fit.entry;
    for (const profile::TunedShape& shape : entry.shapes) {
      const profile::Choice choice =
          library.choose(*result.task.tmpl, result.task.problem(shape.sizes)).front();
      if (choice.candidate == entry.candidates[shape.winner]) continue;
      say(fmt::format("Programs will not get the winner of {} at {}: look-up first finds {}.",
                      result.task.name(), format_sizes(*result.task.tmpl, shape.sizes),
                      choice.origin));
      break;
    }
  }
}

class TuningRun {
 public:
  TuningRun(const Options& options, const TargetDevice& target, fs::path file,
            profile::Library& library, WorkerPool& pool, Journal& journal)
      : options_(options),
        target_(target),
        file_(std::move(file)),
        library_(library),
        known_(library.profiles()),
        resources_{target.info, pool, journal} {
    library_.search(!options.is_fresh);
  }

  void run(const std::vector<Task>& tasks) {
    try {
      if (!options_.report.empty() && !journal().ceilings()) measure_device();
      tune_all(weigh(tasks, resources_, library_, options_.budget));
    } catch (const Interrupted&) {
      is_interrupted_ = true;
    }
    if (!results_.empty()) report();
    if (options_.file.empty()) say_if_hidden(results_, target_.info, options_.templates);
    if (is_interrupted_) throw Interrupted("interrupted");
    journal().close();
  }

  /// What the user has after an error.
  std::string what_stands() const {
    std::string text;
    if (!results_.empty())
      text += fmt::format("\n{} written to {}",
                          is_interrupted_ ? "The best so far was" : "The entries before were",
                          file_.string());
    if (!journal().path().empty()) text += "\nThe same command goes on from here.";
    return text;
  }

 private:
  Journal& journal() const { return resources_.journal; }

  void measure_device() {
    Ceilings ceilings;
    try {
      ceilings = measure_ceilings(target_.device, target_.info);
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      say(fmt::format("The report will lack the device's ceilings: {}", error.what()));
    }
    journal().add(ceilings);
  }

  void tune_all(const std::vector<Task>& tasks) {
    for (size_t at = 0; at < tasks.size() && !is_interrupted_; ++at) {
      if (!journal().history(tasks[at]).setup && !begin(std::span(tasks).subspan(at), at == 0))
        continue;
      try {
        tune_one(tasks[at]);
      } catch (const NothingWorks& error) {
        journal().abandon(tasks[at]);
        // A step may need data that a recording does not hold.
        if (tasks[at].formula.empty()) throw;
        say(fmt::format("{:<25} is left as it was: {}", tasks[at].name(), error.what()));
      }
    }
  }

  /// Gives the first of the tasks its time and its shapes. False if there is no time left.
  bool begin(std::span<const Task> tasks, bool is_first) {
    const double from = journal().seconds();
    const double left = std::max(0.99 * options_.budget - from, 0.0);
    if (!is_first && left < min_entry_seconds / 2) {
      say(fmt::format("{:<25} is left as it was: the budget is spent", tasks.front().name()));
      return false;
    }
    const double seconds = share_of(tasks, left);
    const Task task = with_shapes(tasks.front(), target_.info, seconds, options_.seed);
    if (task.tmpl->declaration && task.formula.empty()) {
      for (const Sizes& sizes : task.shapes) try_reference(task, sizes);
    }
    journal().begin(task, setup_for(task, library_, from, from + seconds));
    return true;
  }

  /// Where a user's reference does not work, every candidate would fail, until the budget is spent.
  void try_reference(const Task& task, const Sizes& sizes) const {
    const Candidate reference =
        kernels::reference_candidate(*task.tmpl, target_.info, task.problem(sizes));
    WorkerPool& pool = resources_.pool;
    pool.submit(request_for(task, Action::verify, {reference}, {sizes}), Need::timer);
    while (!pool.is_idle()) {
      const std::optional<Finished> finished = pool.advance();
      if (!finished || finished->reply.failure.empty()) continue;
      throw Error(
          fmt::format("{} cannot be tuned, since what candidates must agree with ({}) failed: {}",
                      task.name(), to_string(reference), finished->reply.failure));
    }
  }

  /// The entries of the task's family. Those of its own template first, and then the latest.
  std::vector<const profile::Entry*> related_entries(const Task& task) const {
    std::vector<const profile::Entry*> related;
    for (auto result = results_.rbegin(); result != results_.rend(); ++result)
      related.push_back(&result->fit.entry);
    for (const profile::Profile* profile : known_) {
      for (const profile::Entry& entry : profile->entries) related.push_back(&entry);
    }
    std::erase_if(related, [&](const profile::Entry* entry) {
      const Template& other = options_.templates.at(entry->template_name);
      return other.family != task.tmpl->family || other.size_names() != task.tmpl->size_names();
    });
    std::stable_partition(related.begin(), related.end(), [&](const profile::Entry* entry) {
      return entry->template_name == task.tmpl->name;
    });
    return related;
  }

  void tune_one(const Task& task) {
    const EntryHistory& history = journal().history(task);
    const double limit = limit_for(history.setup->from, history.setup->until, options_.budget);
    EntryResult result =
        tune_entry(task, resources_, library_, related_entries(task), limit, options_.seed);
    is_interrupted_ = !result.is_complete;
    if (result.fit.entry.shapes.empty()) return;
    const profile::Entry fresh = without_samples(task, result.fit.entry);
    // The file may have been removed or replaced since an earlier run saved the entry.
    if (!history.is_saved ||
        !holds(profile::read_for_update(file_, target_.info, options_.templates), fresh)) {
      const auto merge = [&](const profile::Profile& old) {
        const bool has_pins = !fresh.shapes.empty() || !fresh.ranges.empty();
        return has_pins ? std::vector{merge_entries(*task.tmpl, old.find_entry(fresh), fresh)}
                        : std::vector<profile::Entry>();
      };
      profile::update_entries(file_, target_.info, merge, options_.templates);
    }
    results_.push_back(std::move(result));
    if (!is_interrupted_ && !history.is_saved) journal().mark_saved(task);
  }

  void report() const {
    const Summary summary{target_.info, file_.string(), journal().seconds(), results_,
                          journal().ceilings().value_or(Ceilings{})};
    if (!options_.report.empty())
      support::replace_file(support::to_path(options_.report), html_report(summary), true);
    if (!options_.t4.empty())
      support::replace_file(support::to_path(options_.t4), t4_results(target_.info, journal()),
                            true);
    support::print(options_.prints_json ? json_report(summary) : text_report(summary));
  }

  const Options& options_;
  const TargetDevice& target_;
  fs::path file_;
  profile::Library& library_;
  /// All the profiles that suit the device, which suggest candidates.
  std::vector<const profile::Profile*> known_;
  Resources resources_;
  std::vector<EntryResult> results_;
  bool is_interrupted_ = false;
};

std::string describe_pool(const WorkerPool& pool) {
  std::string compiling = fmt::format("with {} compiling", pool.builders());
  if (pool.ranks() == 1) return compiling;
  return fmt::format("on {} ranks and {} device{}, {}", pool.ranks(), pool.devices(),
                     pool.devices() == 1 ? ", where they take turns" : "s", compiling);
}

}  // namespace

int tune(const Options& options, const WorkerCommand& worker, Cluster* cluster) {
  const double start = now();
  if (cluster != nullptr && cluster->rank_info().rank > 0) {
    serve_rank_zero(options, worker, *cluster);
    return 0;
  }
  const TargetDevice target(options, cluster != nullptr ? cluster->rank_info() : RankInfo{});
  const fs::path file = options.file.empty() ? profile::user_profile_path(target.info.identity)
                                             : support::to_path(options.file);
  std::vector<Task> tasks = tasks_of(options, target.info);
  if (options.selection.templates.empty() && options.selection.patterns.empty())
    tasks = without_minor_patterns(std::move(tasks), options.budget);
  check_feasible(tasks, target.info);
  check_outputs(options, file);
  profile::Library library(target.info, options.templates);
  library.load(profile::read_for_update(file, target.info, options.templates));

  WorkerPool pool = start_pool_on_ranks(options, target, worker, cluster);
  say(fmt::format("Tuning {} for {:.0f} s, {}.", target.info.name, options.budget,
                  describe_pool(pool)));
  const fs::path cache = support::cache_folder();
  Journal journal(cache.empty() ? cache : cache / "journals",
                  command_of(options, tasks, target.info, file), target.info, options.templates,
                  kernel_source_fingerprint(options.templates), start);
  TuningRun tuning(options, target, file, library, pool, journal);
  try {
    tuning.run(tasks);
  } catch (const Error& error) {
    throw Error(error.what() + tuning.what_stands());
  }
  return 0;
}

}  // namespace tilewright::tuner
