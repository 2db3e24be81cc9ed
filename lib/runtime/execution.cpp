#include "runtime/execution.hpp"

#include <algorithm>

#include <tilewright/creation.hpp>

#include "runtime/choices.hpp"
#include "runtime/session.hpp"
#include "runtime/state.hpp"

namespace tilewright {

using detail::Access;
using expression::snapshot_of;
using runtime::Session;
using runtime::View;

namespace {

void wait_for(runtime::Site site, const std::vector<Event>& events) {
  const auto will_complete = [&](const Event& event) {
    return std::ranges::any_of(site.context.queues, [&](const auto& queue) {
      return queue->commands.will_complete(event);
    });
  };
  site.queue.commands.wait_for(events, !std::ranges::all_of(events, will_complete));
}

}  // namespace

struct detail::StatementState {
  Array target;
  expression::Snapshot snapshot;
};

const Array& Statement::target() const { return state_->target; }

Statement assign(const Array& target, Operand value) {
  Session session(target.context(), "assign");
  const View& written = session.look(target);
  const View source = session.fit_to(written, session.take(value));
  // Else the statement would read the target's formula rather than its elements.
  session.evaluate(written.node);
  return Access::make_statement(std::make_shared<const detail::StatementState>(
      detail::StatementState{target, snapshot_of(written, source)}));
}

Statement assign(const std::vector<Array>& targets, std::vector<Array> values) {
  return assign(targets.at(0), std::move(values.at(0)));
}

Enqueued enqueue(const Statement& statement, const EnqueueOptions& options) {
  const auto& [target, snapshot] = Access::state(statement);
  Enqueued enqueued{target, {}};
  Session session(target.context(), "enqueue", options.queue);
  session.prepare_to_write(session.look(target));
  if (!options.wait_for.empty()) wait_for(session.site(), options.wait_for);
  if (target.size() > 0)
    session.executable(snapshot).run(session.site(), snapshot, &enqueued.events);
  return enqueued;
}

Enqueued enqueue(const Array& expression, const EnqueueOptions& options) {
  return enqueue(
      assign(empty(expression.shape(), expression.dtype(), expression.context()), expression),
      options);
}

void evaluate(const std::vector<Array>& arrays) {
  for (const Array& array : arrays) {
    Session session(array.context(), "evaluate");
    session.evaluate(session.look(array).node);
  }
}

std::vector<StepInfo> explain(const Statement& statement, const std::optional<Queue>& queue) {
  const auto& [target, snapshot] = Access::state(statement);
  const Session session(target.context(), "explain", queue);
  if (target.size() == 0) return {};
  return runtime::describe_steps(session.site(), snapshot.graph);
}

std::vector<StepInfo> explain(const Array& expression, const std::optional<Queue>& queue) {
  const Session session(expression.context(), "explain", queue);
  const View& value = session.look(expression);
  if (!value.node->is_pending() || expression.size() == 0) return {};
  // A target that has no buffer, since nothing runs.
  const View target = tilewright::expression::make_node(
      session.context(), {.dtype = value.dtype(), .shape = value.shape()});
  return runtime::describe_steps(session.site(), snapshot_of(target, value).graph);
}

void runtime::compile(const Statement& statement) {
  const auto& [target, snapshot] = Access::state(statement);
  Session session(target.context(), "compile");
  if (target.size() > 0) session.executable(snapshot);
}

}  // namespace tilewright
