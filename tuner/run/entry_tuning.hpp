// One entry's measurements. Each goes to the journal and to the search, and those of earlier
// runs are taken in first.
#pragma once

#include "tuner/run/journal.hpp"
#include "tuner/run/progress.hpp"
#include "tuner/search/search.hpp"
#include "tuner/workers/pool.hpp"

namespace tilewright::tuner {

/// What all the entries of a tuning share.
struct Resources {
  const DeviceInfo& device;
  WorkerPool& pool;
  Journal& journal;
};

/// A moment at which the search found something faster.
struct Improvement {
  /// Since the entry began.
  double seconds;
  size_t tried;
  /// Over the incumbents, by first timings: a geometric mean with the shapes' weights.
  double gain;
};

class EntryTuning {
 public:
  /// The journal must have the entry's setup.
  EntryTuning(const Task& task, Resources resources, uint64_t seed);

  const Task& task() const { return task_; }
  const DeviceInfo& device() const { return resources_.device; }
  WorkerPool& pool() const { return resources_.pool; }
  const EntryHistory& history() const { return history_; }
  const EntrySetup& setup() const { return history_.setup.value(); }
  Search& search() { return search_; }
  const Search& search() const { return search_; }
  const std::vector<Improvement>& improvements() const { return improvements_; }
  double seconds() const { return resources_.journal.seconds(); }

  Request request(Action action, std::vector<Candidate> candidates,
                  const std::vector<size_t>& shapes) const;
  void submit(const Proposal& proposal, Need need);
  /// Waits a moment for the pool's news, and takes it in.
  void advance();
  void drain();

  /// Adds to the progress bar's text.
  void set_phase(std::string phase) { phase_ = std::move(phase); }
  void finish(std::string remark);

 private:
  void take(const Measurement& measurement);
  void note_progress(double at);
  std::string status() const;

  Task task_;
  Resources resources_;
  const EntryHistory& history_;
  Search search_;
  std::vector<Improvement> improvements_;
  Progress progress_;
  std::string phase_;
};

}  // namespace tilewright::tuner
