#include <fmt/core.h>
#include <tilewright/context.hpp>
#include <tilewright/error.hpp>

#include "driver/process.hpp"
#include "runtime/session.hpp"
#include "runtime/state.hpp"
#include "templates/candidate.hpp"

namespace tilewright {

using runtime::Session;

cl_command_queue Queue::native() const { return state_->commands.native(); }

void Queue::synchronize() const {
  driver::enter_opencl();
  state_->commands.finish();
}

void Queue::set_override(std::string_view template_name, DType dtype,
                         const Candidate& candidate) const {
  const kernels::Template& owner = kernels::find_template(template_name);
  const Candidate complete = kernels::complete(owner, candidate);
  const Session session(context_, "set_override");
  if (const auto fault = kernels::find_fault(owner, complete, session.site().context.info,
                                             kernels::plain_problem({}, dtype))) {
    throw ValueError(fmt::format("{}: {}", owner.name, *fault));
  }
  state_->overrides[{owner.name, dtype}] = complete;
  state_->plans.clear();
}

std::optional<Candidate> Queue::get_override(std::string_view template_name, DType dtype) const {
  const Session session(context_, "get_override");
  const auto found = state_->overrides.find({kernels::find_template(template_name).name, dtype});
  if (found == state_->overrides.end()) return std::nullopt;
  return found->second;
}

void Queue::clear_override(std::string_view template_name, DType dtype) const {
  const Session session(context_, "clear_override");
  state_->overrides.erase({kernels::find_template(template_name).name, dtype});
  state_->plans.clear();
}

}  // namespace tilewright
