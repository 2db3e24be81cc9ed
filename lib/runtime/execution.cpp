#include "runtime/execution.hpp"
#include "expression/channels_last.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <tilewright/error.hpp>
#include <tilewright/recording.hpp>

#include "runtime/choices.hpp"
#include "runtime/session.hpp"
#include "runtime/state.hpp"

namespace tilewright {

using detail::Internals;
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

/// Of computing an array into a target that has no buffer, since nothing runs. Empty if there is
/// nothing to compute.
expression::Snapshot snapshot_to_inspect(const Session& session, const Array& array) {
  View value = session.look(array);
  if (!value.node->is_pending() || array.size() == 0) return {};
  expression::move_channels_last({&value});
  const View target =
      expression::make_node(session.context(), {.dtype = value.dtype(), .shape = value.shape()});
  return snapshot_of(target, value);
}

}  // namespace

struct detail::StatementState {
  std::vector<Array> targets;
  /// Of the targets that have elements. The context's lock guards it.
  mutable expression::Snapshot snapshot;
  mutable bool has_run = false;

  const Context& context() const { return targets.front().context(); }
  const expression::Snapshot& current() const {
    snapshot.follow_writes();
    return snapshot;
  }
};

namespace {

Statement make_statement(std::vector<Array> targets, std::span<Operand> operands) {
  Session session(targets.front().context(), "assign");
  std::vector<View> written;
  std::vector<View> values;
  for (size_t at = 0; at < targets.size(); ++at) {
    const View& target = session.look(targets[at]);
    View value = session.fit_to(target, session.take(operands[at]));
    if (core::count(target.shape()) == 0) continue;
    const auto is_same = [&](const View& other) {
      return other.node == target.node && other.layout == target.layout;
    };
    if (std::ranges::any_of(written, is_same))
      throw ValueError(fmt::format("assign: target {} is the same as an earlier one", at));
    written.push_back(target);
    values.push_back(std::move(value));
  }
  for (size_t at = 0; at < written.size(); ++at)
    expression::move_channels_last({&written[at], &values[at]});
  // Else the statement would read a target's formula rather than its elements.
  for (const View& target : written) session.evaluate(target.node);
  return Internals::make<Statement>(std::make_shared<const detail::StatementState>(
      detail::StatementState{std::move(targets), snapshot_of({values, written})}));
}

}  // namespace

const Array& Statement::target() const { return state_->targets.front(); }
const std::vector<Array>& Statement::targets() const { return state_->targets; }

Statement assign(const Array& target, Operand value) {
  return make_statement({target}, {&value, 1});
}

Statement assign(const std::vector<Array>& targets, std::vector<Array> values) {
  if (targets.empty() || targets.size() != values.size()) {
    throw ValueError(
        fmt::format("assign: there must be one value for each of one or more targets, "
                    "not {} for {}",
                    values.size(), targets.size()));
  }
  std::vector<Operand> operands(std::make_move_iterator(values.begin()),
                                std::make_move_iterator(values.end()));
  return make_statement(targets, operands);
}

Enqueued enqueue(const Statement& statement, const EnqueueOptions& options) {
  const detail::StatementState& state = Internals::state(statement);
  Enqueued enqueued{statement.target(), {}, state.targets};
  Session session(state.context(), "enqueue", options.queue);
  for (const Array& target : state.targets) session.prepare_to_write(session.look(target));
  if (!options.wait_for.empty()) wait_for(session.site(), options.wait_for);
  if (std::exchange(state.has_run, true)) state.snapshot.draw_anew();
  const expression::Snapshot& snapshot = state.current();
  session.commands(snapshot).run(session.site(), snapshot.slots, &enqueued.events);
  return enqueued;
}

Enqueued enqueue(const Array& expression, const EnqueueOptions& options) {
  const Array target = [&] {
    Session session(expression.context(), "enqueue");
    View value = session.look(expression);
    return session.give(expression::in_channel_order(
        {&value}, [&] { return session.allocate(value.shape(), value.dtype()); }));
  }();
  return enqueue(assign(target, expression), options);
}

void evaluate(const std::vector<Array>& arrays) {
  if (arrays.empty()) return;
  std::vector<Array> elsewhere;
  {
    Session session(arrays.front().context(), "evaluate");
    std::vector<View> views;
    for (const Array& array : arrays) {
      array.context() == session.context() ? views.push_back(session.look(array))
                                           : elsewhere.push_back(array);
    }
    session.evaluate(std::move(views));
  }
  evaluate(elsewhere);
}

std::vector<StepInfo> explain(const Statement& statement, const std::optional<Queue>& queue) {
  const detail::StatementState& state = Internals::state(statement);
  const Session session(state.context(), "explain", queue);
  return runtime::describe_steps(session.site(), state.current().graph);
}

std::vector<StepInfo> explain(const Array& expression, const std::optional<Queue>& queue) {
  const Session session(expression.context(), "explain", queue);
  return runtime::describe_steps(session.site(), snapshot_to_inspect(session, expression).graph);
}

std::string recording_of(const Statement& statement) {
  const detail::StatementState& state = Internals::state(statement);
  const Session session(state.context(), "recording_of");
  return runtime::record_graph(session.site(), state.current());
}

std::string recording_of(const Array& expression) {
  const Session session(expression.context(), "recording_of");
  return runtime::record_graph(session.site(), snapshot_to_inspect(session, expression));
}

void runtime::compile(const Context& context, const expression::Graph& graph) {
  const Session session(context, "compile");
  const CommandList compiled(session.site(), graph);
}

void runtime::compile(const Statement& statement) {
  const detail::StatementState& state = Internals::state(statement);
  Session session(state.context(), "compile");
  session.commands(state.current());
}

}  // namespace tilewright
