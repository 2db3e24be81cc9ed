#include <fmt/core.h>
#include <tilewright/context.hpp>
#include <tilewright/error.hpp>

#include "driver/process.hpp"
#include "kernel/candidate.hpp"
#include "runtime/faults.hpp"
#include "runtime/session.hpp"
#include "runtime/state.hpp"
#include "support/text.hpp"

namespace tilewright {

using runtime::Session;

Precision detail::default_precision() {
  const std::string name = support::environment("TILEWRIGHT_PRECISION");
  try {
    return name.empty() ? Precision::ieee : parse_precision(support::lower_case(name));
  } catch (const ValueError& error) {
    throw ValueError(fmt::format("TILEWRIGHT_PRECISION: {}", error.what()));
  }
}

cl_command_queue Queue::native() const { return state_->commands.share(); }

void Queue::synchronize() const {
  driver::enter_opencl();
  state_->commands.finish();
  runtime::report_faults(context_);
}

Precision Queue::precision() const {
  const Session session(context_, "precision");
  return state_->precision;
}

void Queue::set_precision(Precision precision) const {
  const Session session(context_, "set_precision");
  if (std::exchange(state_->precision, precision) != precision) state_->plans.clear();
}

void Queue::set_override(std::string_view template_name, DType dtype,
                         const Candidate& candidate) const {
  const Session session(context_, "set_override");
  const kernels::Template& tmpl = session.site().context.templates().at(template_name);
  const Candidate complete = kernels::complete(tmpl, candidate);
  // Any call may yet ask for the lowest precision.
  const kernels::Problem problem = tmpl.problem({}, dtype, Precision::tf32);
  if (const auto fault =
          kernels::find_fault(tmpl, complete, session.site().context.info, problem)) {
    throw ValueError(fmt::format("{}: {}", tmpl.name, *fault));
  }
  state_->overrides[{tmpl.name, dtype}] = complete;
  state_->plans.clear();
}

std::optional<Candidate> Queue::get_override(std::string_view template_name, DType dtype) const {
  const Session session(context_, "get_override");
  const auto found =
      state_->overrides.find({session.site().context.templates().at(template_name).name, dtype});
  if (found == state_->overrides.end()) return std::nullopt;
  return found->second;
}

void Queue::clear_override(std::string_view template_name, DType dtype) const {
  const Session session(context_, "clear_override");
  state_->overrides.erase({session.site().context.templates().at(template_name).name, dtype});
  state_->plans.clear();
}

}  // namespace tilewright
