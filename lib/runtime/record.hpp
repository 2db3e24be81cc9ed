// `TILEWRIGHT_RECORD`: the steps that a program runs, and how often.
//
// The file is CSV, and a step's calls are the sum of its rows. A row is appended whenever a count
// has doubled, and at exit, so a program that is killed has recorded at least half of its calls.
#pragma once

#include <span>
#include <string>

#include "expression/snapshot.hpp"
#include "kernel/registry.hpp"
#include "planner/plan.hpp"

namespace tilewright::runtime {

/// The columns beyond a shape's. The first has the fingerprint of the second, which is filled only
/// in a process's first row of a step. The third is filled in its first row of a user's template.
/// See step_text.hpp.
inline constexpr std::string_view step_column = "tw_step";
inline constexpr std::string_view graph_column = "tw_graph";
inline constexpr std::string_view declaration_column = "tw_declaration";

/// The calls of one step in this process.
class Tally;

bool is_recording();

/// Counts a call of a step that is isolated. `tally` is null at first, and is kept for its later
/// calls. A record that cannot be kept is a warning.
void record_call(const kernels::Registry& templates, const planner::Step& step,
                 const Candidate& candidate, std::span<const expression::Slot> slots,
                 Tally*& tally);

/// A whole recording of one run of a plan whose steps are isolated.
std::string recording_of(const kernels::Registry& templates, const planner::Plan& plan,
                         std::span<const expression::Slot> slots);

}  // namespace tilewright::runtime
