// Deciding what to measure next. It knows no device and no clock.
//
// Each shape in turn is the target. A surrogate is fitted to the timings on it and on shapes like
// it, and rates mutants of its best candidates, and random ones. The one that promises most is
// tried there and on the shapes most like it. A candidate that comes near the best anywhere then
// spreads to the other shapes, for as long as it does well.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>

#include "tuner/search/space.hpp"
#include "tuner/search/surrogate.hpp"

namespace tilewright::tuner {

struct Trial {
  Candidate candidate;
  /// For each shape; 0 where it is not measured.
  std::vector<double> microseconds;
  /// Why it is out; empty if it is not.
  std::string failure{};

  /// 0 if it is not measured, or out.
  double time(size_t shape) const { return failure.empty() ? microseconds[shape] : 0; }
};

/// Those that were timed or rejected, and the latter alone.
size_t count_tried(const std::vector<Trial>& trials);
size_t count_rejected(const std::vector<Trial>& trials);

/// A candidate, and the shapes to time it on, by their index.
struct Proposal {
  Candidate candidate;
  std::vector<size_t> shapes;
};

class Search {
 public:
  Search(const Task& task, const DeviceInfo& device, uint64_t seed);

  /// A candidate to try early, on the shape most like `near`. Invalid ones are ignored.
  void suggest(const Candidate& candidate, const Sizes& near);
  /// A candidate whose timing is under way, and which is therefore not to be proposed as new.
  void expect(const Candidate& candidate) { trial_of(candidate); }

  /// Something that may need compiling; nothing if the space seems used up.
  std::optional<Proposal> propose();
  /// Something that needs no compiling, if there is any.
  std::optional<Proposal> propose_built();

  void record(const Proposal& proposal, const std::vector<double>& microseconds);
  void reject(const Candidate& candidate, const std::string& reason);

  const Space& space() const { return space_; }
  const std::vector<Trial>& trials() const { return trials_; }
  /// Null if it has not come up.
  const Trial* find(const Candidate& candidate) const;
  bool is_rejected(const Candidate& candidate) const;
  /// The best time on a shape; 0 if there is none.
  double best(size_t shape) const { return best_[shape]; }

 private:
  /// How a variant has done.
  struct VariantStats {
    /// For each of its programs, from the oldest on, the trials that run it.
    std::vector<std::vector<size_t>> programs;
    /// For each shape; 0 where it has no time.
    std::vector<double> best;
    std::optional<Surrogate> surrogate;
    /// The shapes for which no untried program could be found.
    std::set<size_t> used_up;
  };

  Trial& trial_of(const Candidate& candidate);
  bool is_new(const Candidate& candidate) const;
  double share(const Trial& trial, size_t shape) const;
  void note_best(const Trial& trial);
  std::optional<size_t> nearest_timed(const std::string& variant, size_t shape) const;
  double potential(const std::string& variant, size_t shape) const;
  const std::string& pick_variant(size_t shape);
  std::vector<const Trial*> leaders(size_t shape, const std::string& variant) const;
  std::optional<Surrogate::Example> example_of(const std::vector<size_t>& trials,
                                               size_t shape) const;
  const Surrogate& fit_surrogate(size_t shape, const std::string& variant);
  std::optional<Candidate> most_promising(size_t shape, const std::string& variant);
  std::optional<Candidate> any_untried(size_t shape, const std::string& variant);
  std::optional<Candidate> next_program(size_t shape, const std::string& variant);
  Proposal introduce(const Candidate& candidate, size_t shape);
  std::vector<size_t> worth_spreading_to(const Trial& trial) const;

  std::vector<Sizes> shapes_;
  /// Between any two shapes.
  std::vector<std::vector<double>> distances_;
  /// For each shape, all shapes from the nearest on.
  std::vector<std::vector<size_t>> nearest_;
  /// The running sums of the shapes' weights.
  std::vector<double> weights_;
  std::vector<uint64_t> alignments_;
  Space space_;
  Random random_;

  std::vector<Trial> trials_;
  std::map<std::string, size_t> trial_by_name_;
  /// By a program's key, its place among its variant's.
  std::map<std::string, size_t> programs_;
  /// The keys of the launches that were timed.
  std::set<size_t> launches_;
  std::vector<double> best_;
  std::map<std::string, VariantStats> variant_stats_;
  std::deque<std::pair<Candidate, size_t>> suggestions_;
  /// Trials that may deserve more shapes.
  std::deque<size_t> spreading_;
  size_t turn_ = 0;
};

}  // namespace tilewright::tuner
