#include "runtime/executable.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "codegen/functors.hpp"
#include "kernel/candidate.hpp"
#include "kernel/render.hpp"
#include "runtime/choices.hpp"
#include "runtime/duration.hpp"
#include "runtime/faults.hpp"
#include "runtime/probes.hpp"
#include "runtime/record.hpp"
#include "runtime/state.hpp"
#include "support/log.hpp"

namespace tilewright::runtime {
namespace {

using codegen::Argument;
using planner::Step;
using profile::Choice;

std::string label_of(const kernels::Template& tmpl, const Step& step, const Choice& choice) {
  return fmt::format("{} {} {}: {} [{}]", tmpl.name, name_of(step.dtype),
                     to_string(kernels::problem_of(tmpl, step).sizes), to_string(choice.candidate),
                     choice.origin);
}

bool reads_its_target(const Step& step) {
  const int target = step.accesses[step.target].buffer;
  return std::count_if(step.accesses.begin(), step.accesses.end(),
                       [&](const planner::Access& each) { return each.buffer == target; }) > 1;
}

driver::OwnedBuffer acquire(Site site, int64_t bytes) {
  return site.context.pool.acquire(bytes, &site.queue.commands);
}

/// Tells a mistake in the user's text, which no other candidate would mend, from one in a template.
void check_functors(Site site, const std::string& functors) {
  if (functors.empty()) return;
  try {
    site.context.programs.kernel(functors + "kernel void nothing(void) {}\n", "nothing",
                                 "a functor");
  } catch (const DeviceError& error) {
    throw ValueError(codegen::in_users_lines(error.what(), functors));
  }
}

}  // namespace

driver::Buffer& zeroed(Site site, driver::OwnedBuffer& slot, int64_t bytes) {
  if (!slot) {
    driver::OwnedBuffer fresh = acquire(site, bytes);
    site.queue.commands.zero(*fresh);
    slot = std::move(fresh);
  }
  return *slot;
}

Executable::Executable(Site site, const expression::Graph& graph)
    : temporaries_(graph.vertices.size()) {
  for (Step& step : plan_for(site, graph)) {
    steps_.push_back({std::move(step)});
    bind(site, steps_.back(), 0);
  }
}

// A fused kernel can have tighter limits than the device, which only building or launching shows.
// CL_KERNEL_WORK_GROUP_SIZE is not asked, since some drivers run larger groups than it says.
void Executable::bind(Site site, Bound& bound, size_t first_attempt) {
  for (;;) {
    auto [number, is_last, choice, program] = first_viable(site, bound.step, first_attempt);
    const kernels::Template& tmpl = site.context.templates().at(bound.step.template_name);
    std::string label = label_of(tmpl, bound.step, choice);
    try {
      if (!passes_probe(site.context, tmpl.variant(choice.candidate.variant)))
        throw DeviceError(fmt::format("{}: the device fails this variant's probe", label));
      std::vector<std::shared_ptr<driver::Kernel>> compiled;
      for (const kernels::Launch& each : program.schedule.launches) {
        compiled.push_back(site.context.programs.kernel(program.source, each.kernel, label));
      }
      bound = {std::move(bound.step),
               number,
               !is_last,
               std::move(label),
               std::move(choice.candidate),
               std::move(program.schedule),
               program.index_bytes,
               std::move(compiled)};
      bound.tally = tally_for(tmpl, kernels::problem_of(tmpl, bound.step));
      bound.seconds = expected_seconds(bound.step, site.context.info);
      return;
    } catch (const DeviceError& error) {
      check_functors(site, program.functors);
      if (is_last) throw;
      note_failed_build(site, program);
      if (support::logging()) support::log(fmt::format("passing over {}", error.what()));
    }
  }
}

void Executable::launch(Site site, const Bound& bound, const expression::Trace& trace,
                        std::vector<Event>* events) {
  driver::Queue& queue = site.queue.commands;
  driver::OwnedBuffer workspace;
  if (bound.schedule.workspace_bytes > 0) workspace = acquire(site, bound.schedule.workspace_bytes);

  for (size_t at = 0; at < bound.kernels.size(); ++at) {
    const kernels::Launch& launch = bound.schedule.launches[at];
    driver::Kernel& kernel = *bound.kernels[at];
    cl_uint position = 0;
    const auto set_buffer = [&](driver::Buffer* buffer) {
      if (buffer != nullptr) queue.claim(*buffer);
      kernel.set_buffer(position, buffer);
    };
    for (const auto& [kind, value, bytes] : launch.arguments) {
      switch (kind) {
        case Argument::buffer:
          set_buffer(temporaries_[value] ? temporaries_[value].get()
                                         : trace.nodes[value]->buffer.get());
          break;
        case Argument::workspace:
          set_buffer(workspace.get());
          break;
        case Argument::counters:
          set_buffer(value != 0 ? &zeroed(site, site.queue.counters, 4 * kernels::counter_count)
                                : nullptr);
          break;
        case Argument::fault:
          set_buffer(&fault_record(site));
          break;
        case Argument::constant:
          kernel.set_value(position, value, sizeof value);
          break;
        case Argument::scalar:
          kernel.set_value(position, trace.nodes[value]->bits, bytes);
          break;
        case Argument::index:
          kernel.set_value(position, value, bound.index_bytes);
          break;
        case Argument::local:
          kernel.set_local(position, value);
          break;
      }
      ++position;
    }
    queue.launch(kernel, launch.groups, launch.group_size, events, at == 0 ? bound.seconds : 0);
    ++site.context.launches;
    if (support::logging())
      support::log(fmt::format("launch {}{}", at > 0 ? launch.kernel + " of " : "", bound.label));
  }
}

// A step that failed to launch can be tried again, unless it has begun to overwrite what it reads.
void Executable::launch_or_fall_back(Site site, Bound& bound, const expression::Trace& trace,
                                     std::vector<Event>* events) {
  const auto attempt = [&] {
    const int64_t before = site.context.launches;
    try {
      launch(site, bound, trace, events);
    } catch (const Error& error) {
      if (site.context.launches == before || !bound.schedule.writes_early ||
          !reads_its_target(bound.step))
        throw;
      throw Error(
          fmt::format("{} failed with its target partly updated: {}", bound.label, error.what()));
    }
  };
  for (;;) {
    try {
      return site.context.pool.with_room(attempt);
    } catch (const DeviceError& error) {
      if (!bound.has_fallback) throw;
      if (support::logging())
        support::log(fmt::format("passing over {}: {}", bound.label, error.what()));
      note_refused_launch(
          site, kernels::render(site.context.templates().at(bound.step.template_name), bound.step,
                                bound.candidate, site.context.info));
      bind(site, bound, bound.attempt + 1);
    }
  }
}

void Executable::run(Site site, const expression::Trace& trace, std::vector<Event>* events) {
  try {
    for (Bound& bound : steps_) {
      const int target = bound.step.accesses[bound.step.target].buffer;
      const DType dtype = bound.step.accesses[bound.step.target].dtype;
      driver::OwnedBuffer& fresh = temporaries_[target];
      if (bound.step.allocates > 0) fresh = acquire(site, bound.step.allocates * size_of(dtype));
      launch_or_fall_back(site, bound, trace, events);
      if (bound.tally != nullptr) bound.tally->count();
      if (fresh && trace.nodes[target]) trace.nodes[target]->settle(std::move(fresh));
      for (const int vertex : bound.step.releases) temporaries_[vertex].reset();
    }
  } catch (...) {
    for (driver::OwnedBuffer& buffer : temporaries_) buffer.reset();
    throw;
  }
}

}  // namespace tilewright::runtime
