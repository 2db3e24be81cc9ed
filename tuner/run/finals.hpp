// Timing a search's best candidates beside the incumbents, and verifying the winners. Whatever the
// journal has already is not measured again. Times are on the journal's clock.
#pragma once

#include "tuner/run/entry_tuning.hpp"
#include "tuner/search/fitting.hpp"

namespace tilewright::tuner {

struct FinalsPlan {
  std::vector<Candidate> finalists;
  /// About how long they take to build, compare and verify.
  double seconds = 0;
};

/// As many of the search's best as the entry's time affords.
FinalsPlan plan_finals(const EntryTuning& tuning);

/// Builds the candidates for the shapes that are still to be compared, and returns those that there
/// was time for: the first, and any that needs no building.
std::vector<Candidate> build_finalists(EntryTuning& tuning,
                                       const std::vector<Candidate>& candidates, double deadline);

/// Compares the journal's finalists on each shape. Near `limit` fewer take part, and past it, only
/// the shapes that the user named are still compared.
void compare_finalists(EntryTuning& tuning, double limit);

/// For a tuning that was interrupted: compares the fastest candidate with the incumbent, on the
/// shapes where it promises the most.
void compare_quickly(EntryTuning& tuning, double limit);

/// The comparisons so far.
Finals collect_finals(const EntryTuning& tuning, bool with_quick_comparisons);

/// Verifies the entry's winners at full size. False if one fails, which is then rejected.
bool verify_winners(EntryTuning& tuning, const profile::Entry& entry, double limit);

}  // namespace tilewright::tuner
