#include "runtime/templates.hpp"

#include "runtime/session.hpp"
#include "runtime/state.hpp"

namespace tilewright::runtime {

kernels::Registry templates_of(const Context& context) {
  const Session session(context, "templates");
  return Internals::state(context).templates();
}

const kernels::Template& add_template(const Context& context, kernels::Template declared) {
  const Session session(context, "add_template");
  return Internals::state(context).profiles.add_template(std::move(declared));
}

void lend_workspaces(const Context& context, std::function<cl_mem(int64_t bytes)> lend) {
  const Session session(context, "lend_workspaces");
  Internals::state(context).lend_scratch = std::move(lend);
}

std::vector<Array> express(std::span<const Array> operands,
                           const std::function<std::vector<View>(std::span<const View>)>& build) {
  return express(operands.front().context(), operands, build);
}

std::vector<Array> express(const Context& context, std::span<const Array> operands,
                           const std::function<std::vector<View>(std::span<const View>)>& build) {
  Session session(context, "express");
  std::vector<View> views;
  for (const Array& operand : operands) views.push_back(session.look(operand));
  std::vector<Array> results;
  for (View& result : build(views)) results.push_back(session.give(std::move(result)));
  return results;
}

}  // namespace tilewright::runtime
