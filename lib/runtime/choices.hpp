// Which candidates a step may run with, best first, and which of them have failed on this device.
#pragma once

#include <string>
#include <vector>

#include <tilewright/execution.hpp>

#include "expression/snapshot.hpp"
#include "kernel/render.hpp"
#include "planner/plan.hpp"
#include "profile/library.hpp"
#include "runtime/site.hpp"

namespace tilewright::runtime {

/// What to try first: the queue's override, or what the context's profiles say.
profile::Choice first_choice(Site site, const kernels::Template& tmpl,
                             const kernels::Problem& problem);

/// The steps of a graph. An operation that names no precision takes the queue's.
planner::Plan plan_for(Site site, const expression::Graph& graph);

/// One of a step's choices, rendered.
struct Attempt {
  size_t number;
  bool is_last;
  profile::Choice choice;
  kernels::Program program;
};

/// The first choice, from number `first` on, that is not known to fail; else the last. Throws
/// ValueError if the queue's override cannot run the step.
Attempt first_viable(Site site, const planner::Step& step, size_t first);

void note_failed_build(Site site, const kernels::Program& program);
/// A launch can be refused for its sizes alone, so the program stays viable at others.
void note_refused_launch(Site site, const kernels::Program& program);

/// The steps of a graph as they would be bound, with nothing compiled.
std::vector<StepInfo> describe_steps(Site site, const expression::Graph& graph);
/// The same, as a recording.
std::string record_graph(Site site, const expression::Snapshot& snapshot);

}  // namespace tilewright::runtime
