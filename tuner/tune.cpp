// `tune` itself: tunes each entry in turn, saves it, and reports.
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include <fmt/core.h>

#include "profile/writer.hpp"
#include "runtime/session.hpp"
#include "support/files.hpp"
#include "support/terminal.hpp"
#include "tuner/budget.hpp"
#include "tuner/clock.hpp"
#include "tuner/commands.hpp"
#include "tuner/crew/ranks.hpp"
#include "tuner/report/report.hpp"
#include "tuner/search/entries.hpp"
#include "tuner/workload/survey.hpp"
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
  fs::create_directories(folder, failed);
  if (failed || access(folder.c_str(), W_OK) != 0) {
    throw Error(fmt::format("cannot write to {}: {}", folder.string(),
                            failed ? failed.message() : std::strerror(errno)));
  }
}

/// All that can be known to fail is refused before the time is spent.
void check_feasible(const std::vector<Task>& tasks, const DeviceInfo& device) {
  for (const Task& task : tasks) {
    runtime::check_dtype(device, task.dtype);
    for (const Sizes& sizes : task.shapes) {
      if (fits_device(*task.owner, task.dtype, sizes, device)) continue;
      throw Error(fmt::format("shape {} is too large for the memory of {}",
                              format_sizes(*task.owner, sizes), device.name));
    }
  }
}

void check_outputs(const Options& options, const fs::path& profile) {
  std::vector<fs::path> taken;
  std::error_code ignored;
  for (const std::string& workload : options.workloads)
    taken.push_back(fs::weakly_canonical(fs::absolute(workload), ignored));
  for (const fs::path& file : {profile, fs::path(options.report), fs::path(options.t4)}) {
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
  const profile::Entry* const own =
      profile.find_entry(entry.template_name, entry.dtype, entry.precision);
  return own != nullptr &&
         std::all_of(entry.shapes.begin(), entry.shapes.end(),
                     [&](const auto& shape) { return own->find_shape(shape.sizes) != nullptr; });
}

/// Programs ask some profiles before the default output, whose gains they then never see.
void say_if_hidden(std::span<const Result> results, const DeviceInfo& device) {
  profile::Library library(device);
  for (const Result& result : results) {
    const profile::Entry& entry = result.fit.entry;
    for (const profile::TunedShape& shape : entry.shapes) {
      const profile::Choice choice =
          library.choose(*result.task.owner, result.task.problem(shape.sizes)).front();
      if (choice.candidate == entry.candidates[shape.winner]) continue;
      say(fmt::format("Programs will not get the winner of {} at {}: look-up first finds {}.",
                      result.task.name(), format_sizes(*result.task.owner, shape.sizes),
                      choice.origin));
      break;
    }
  }
}

class Tuning {
 public:
  Tuning(const Options& options, const Site& site, fs::path file, profile::Library& library,
         Crew& crew, Journal& journal)
      : options_(options),
        site_(site),
        file_(std::move(file)),
        library_(library),
        known_(library.profiles()),
        workshop_{site.info, crew, journal} {
    library_.search(!options.is_fresh);
  }

  void run(const std::vector<Task>& tasks) {
    try {
      if (!options_.report.empty() && !journal().ceilings()) measure_device();
      tune_all(weigh(tasks, workshop_, library_, options_.budget));
    } catch (const Interrupted&) {
      is_interrupted_ = true;
    }
    if (!results_.empty()) report();
    if (options_.file.empty()) say_if_hidden(results_, site_.info);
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
  Journal& journal() const { return workshop_.journal; }

  void measure_device() {
    Ceilings ceilings;
    try {
      ceilings = measure_ceilings(site_.device, site_.info);
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      say(fmt::format("The report will lack the device's ceilings: {}", error.what()));
    }
    journal().add(ceilings);
  }

  void tune_all(const std::vector<Task>& tasks) {
    for (size_t at = 0; at < tasks.size() && !is_interrupted_; ++at) {
      if (!journal().chapter(tasks[at]).outset && !begin(std::span(tasks).subspan(at), at == 0))
        continue;
      try {
        tune_one(tasks[at]);
      } catch (const NothingWorks&) {
        journal().abandon(tasks[at]);
        throw;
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
    const Task task = with_shapes(tasks.front(), site_.info, seconds, options_.seed);
    journal().begin(task, outset_for(task, library_, from, from + seconds));
    return true;
  }

  /// Those of the task's own template first, and then the latest.
  std::vector<const profile::Entry*> related_entries(const Task& task) const {
    std::vector<const profile::Entry*> related;
    for (auto result = results_.rbegin(); result != results_.rend(); ++result)
      related.push_back(&result->fit.entry);
    for (const profile::Profile* profile : known_) {
      for (const profile::Entry& entry : profile->entries) related.push_back(&entry);
    }
    std::stable_partition(related.begin(), related.end(), [&](const profile::Entry* entry) {
      return entry->template_name == task.owner->name;
    });
    return related;
  }

  void tune_one(const Task& task) {
    const Chapter& chapter = journal().chapter(task);
    const double limit = limit_for(chapter.outset->from, chapter.outset->until, options_.budget);
    Result result =
        run_campaign(task, workshop_, library_, related_entries(task), limit, options_.seed);
    is_interrupted_ = !result.is_complete;
    const profile::Entry& fresh = result.fit.entry;
    if (fresh.shapes.empty()) return;
    // The file may have been removed or replaced since an earlier sitting saved the entry.
    if (!chapter.is_saved || !holds(profile::read_for_update(file_, site_.info), fresh)) {
      profile::update_profile(file_, site_.info, [&](const profile::Profile& old) {
        return merge_entries(old.find_entry(fresh.template_name, fresh.dtype, fresh.precision),
                             fresh);
      });
    }
    results_.push_back(std::move(result));
    if (!is_interrupted_ && !chapter.is_saved) journal().mark_saved(task);
  }

  void report() const {
    const Summary summary{site_.info, file_.string(), journal().seconds(), results_,
                          journal().ceilings().value_or(Ceilings{})};
    if (!options_.report.empty())
      support::replace_file(options_.report, html_report(summary), true);
    if (!options_.t4.empty())
      support::replace_file(options_.t4, t4_results(site_.info, journal()), true);
    support::print(options_.prints_json ? json_report(summary) : text_report(summary));
  }

  const Options& options_;
  const Site& site_;
  fs::path file_;
  profile::Library& library_;
  /// All the profiles that suit the device, which suggest candidates.
  std::vector<const profile::Profile*> known_;
  Workshop workshop_;
  std::vector<Result> results_;
  bool is_interrupted_ = false;
};

std::string describe_crew(const Crew& crew) {
  std::string compiling = fmt::format("with {} compiling", crew.builders());
  if (crew.members() == 1) return compiling;
  return fmt::format("on {} ranks and {} device{}, {}", crew.members(), crew.devices(),
                     crew.devices() == 1 ? ", where they take turns" : "s", compiling);
}

}  // namespace

int tune(const Options& options, const WorkerCommand& worker) {
  const double start = now();
  const std::unique_ptr<Cluster> cluster = options.uses_mpi ? join_cluster() : nullptr;
  if (cluster && cluster->seat().rank > 0) {
    assist(options, worker, *cluster);
    return 0;
  }
  // PoCL's threads may otherwise share a core, and halve the ceilings that this process measures.
  setenv("POCL_AFFINITY", "1", 0);
  const Site site(options, cluster ? cluster->seat() : Seat{});
  const fs::path file = options.file.empty() ? profile::user_profile_path(site.info.identity)
                                             : fs::path(options.file);
  const std::vector<Task> tasks = tasks_of(options, site.info);
  check_feasible(tasks, site.info);
  check_outputs(options, file);
  profile::Library library(site.info);
  library.load(profile::read_for_update(file, site.info));

  Crew crew = hire_ranks(options, site, worker, cluster.get());
  say(fmt::format("Tuning {} for {:.0f} s, {}.", site.info.name, options.budget,
                  describe_crew(crew)));
  const fs::path cache = support::cache_folder();
  Journal journal(cache.empty() ? cache : cache / "journals",
                  command_of(options, tasks, site.info, file), site.info,
                  kernel_source_fingerprint(), start);
  Tuning tuning(options, site, file, library, crew, journal);
  try {
    tuning.run(tasks);
  } catch (const Error& error) {
    throw Error(error.what() + tuning.what_stands());
  }
  return 0;
}

}  // namespace tilewright::tuner
