#include "runtime/session.hpp"

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "core/overlap.hpp"
#include "core/views.hpp"
#include "driver/process.hpp"
#include "expression/channels_last.hpp"
#include "runtime/state.hpp"
#include "support/log.hpp"

namespace tilewright::runtime {

void check_dtype(const core::DeviceInfo& device, DType dtype) {
  if (dtype == float64 && !device.has_float64)
    throw TypeError(fmt::format("{} has no float64", device.name));
}

Session::Session(Context context, std::string_view operation, const std::optional<Queue>& queue)
    : context_(std::move(context)), state_(Internals::state(context_)), operation_(operation) {
  driver::enter_opencl();
  if (queue && queue->context() != context_) {
    throw ValueError(
        fmt::format("{}: the queue and the arrays belong to different contexts", operation));
  }
  lock_ = std::unique_lock(state_.mutex);
  queue_ = queue ? &Internals::state(*queue) : state_.queues.front().get();
}

const View& Session::look(const Array& array) const {
  const View& view = Internals::view(array);
  if (view.node->context != context_) {
    throw ValueError(fmt::format("{}: the arrays belong to different contexts, on {} and on {}",
                                 operation_, state_.info.name,
                                 Internals::state(view.node->context).info.name));
  }
  return view;
}

View Session::take(Array& array) const {
  View view = look(array);
  array = Array();
  return view;
}

Value Session::take(Operand& operand) const {
  auto& value = Internals::value(operand);
  if (auto* array = std::get_if<Array>(&value)) return take(*array);
  return std::get<Scalar>(value);
}

Array Session::give(View view) {
  check_dtype(state_.info, view.dtype());
  if (expression::is_overgrown(view.node)) evaluate(view.node);
  expression::register_as_reader(view.node);
  const bool should_sweep = state_.small_results.note(view.node);
  Array result = Internals::make_array(std::move(view));
  if (should_sweep) release_dropped_inputs();
  return result;
}

void Session::release_dropped_inputs() {
  for (const NodePtr& result : state_.small_results.take_overdue()) {
    try {
      evaluate(result);
    } catch (const Error& error) {
      // It has nothing to do with this call. It stays pending, and whoever reads it gets the error.
      if (support::logging())
        support::log(fmt::format("leaving a result pending: {}", error.what()));
    }
  }
}

View Session::allocate(const Shape& shape, DType dtype) {
  check_dtype(state_.info, dtype);
  core::check_shape(shape, dtype);
  View view = expression::make_node(context_, {.dtype = dtype, .shape = shape});
  view.node->buffer = state_.pool.acquire(core::count(shape) * size_of(dtype), &queue_->commands);
  return view;
}

CommandList& Session::plan(const expression::GraphKey& key, const expression::Graph& graph) {
  CommandList list(site(), graph);
  const size_t weight = 1 + list.steps() / detail::QueueState::steps_per_plan;
  return queue_->plans.insert(key, std::move(list), weight);
}

CommandList& Session::commands(const expression::Snapshot& snapshot) {
  if (CommandList* cached = queue_->plans.find(snapshot.key)) return *cached;
  return plan(snapshot.key, snapshot.graph);
}

void Session::run(const expression::Computation& computation) {
  expression::Trace& trace = queue_->trace;
  // A node that stayed in the trace would keep its context alive.
  const std::unique_ptr<expression::Trace, void (*)(expression::Trace*)> let_go(
      &trace, [](expression::Trace* done) { done->held.clear(); });
  expression::take_trace(computation, trace);
  CommandList* list = queue_->plans.find(trace.key);
  if (list == nullptr) list = &plan(trace.key, expression::graph_of(computation, trace));
  list->run(site(), trace.slots, nullptr);
}

void Session::evaluate(const NodePtr& node) {
  if (!node->is_pending()) return;
  if (core::count(node->shape) == 0) return node->settle(state_.pool.acquire(0));
  const View whole(node);
  run({{&whole, 1}});
}

void Session::evaluate(std::vector<View> arrays) {
  for (const View& array : arrays) {
    if (core::count(array.node->shape) == 0) evaluate(array.node);
  }
  std::erase_if(arrays, [](const View& array) { return !array.node->is_pending(); });
  if (!arrays.empty()) run({arrays});
}

void Session::check_writable(const View& target) const {
  if (core::count(target.shape()) == 0) return;
  if (core::is_broadcast(target.layout))
    throw ValueError(fmt::format("{}: a broadcast view cannot be written to", operation_));
  if (core::overlaps_itself(target.layout))
    throw ValueError(
        fmt::format("{}: a view of overlapping windows cannot be written to", operation_));
}

View Session::fit_to(const View& target, Value value) const {
  check_writable(target);
  View source = std::holds_alternative<View>(value)
                    ? std::get<View>(std::move(value))
                    : expression::constant(context_, std::get<Scalar>(value), target.dtype());
  // As in NumPy, leading axes of extent 1 may be left over.
  while (source.shape().size() > target.shape().size() && source.shape()[0] == 1) {
    source.layout = core::index(source.layout, {0});
  }
  if (source.shape() != target.shape())
    source.layout = core::broadcast(source.layout, target.shape(), operation_);
  return source;
}

void Session::prepare_to_write(const View& target) {
  evaluate(target.node);
  target.node->was_written = true;
  for (const NodePtr& reader : expression::held_readers(*target.node)) evaluate(reader);
  if (target.node->buffer->is_aliased) prepare_aliases_of(*target.node);
}

void Session::follow_aliases_of(const expression::Node& node) {
  for (const NodePtr& alias : state_.shared_nodes.aliases_of(node))
    queue_->commands.claim(*alias->buffer);
}

void Session::prepare_aliases_of(const expression::Node& node) {
  for (const NodePtr& alias : state_.shared_nodes.aliases_of(node)) {
    for (const NodePtr& reader : expression::held_readers(*alias)) evaluate(reader);
    queue_->commands.claim(*alias->buffer);
  }
}

void Session::write(const View& target, Value value) {
  View source = fit_to(target, std::move(value));
  if (core::count(target.shape()) == 0 ||
      (source.node == target.node && source.layout == target.layout))
    return;
  prepare_to_write(target);
  if (source.node->is_pending() && expression::keeps_channels_last(source)) {
    // Over the axes of the source's node, so that the work which makes it can fuse.
    source.layout = expression::to_channels_last(source.layout);
    return store({target.node, expression::to_channels_last(target.layout)}, source);
  }
  store(target, source);
}

void Session::store(const View& target, const View& source) {
  if (target.node->buffer->is_aliased && expression::reads_alias_of(target, source))
    return run(copy(source), target);
  run(source, target);
}

void Session::scatter(const View& target, expression::Places places, View values,
                      std::optional<View> guard) {
  check_writable(target);
  for (View* operand : {&places.indices, &values, guard ? &*guard : nullptr}) {
    if (operand != nullptr && expression::reads_alias_of(target, *operand))
      *operand = copy(*operand);
  }
  if (core::count(values.shape()) == 0) return;
  const View starts = places.starts;
  const View scattered =
      expression::scatter(std::move(places), std::move(values), std::move(guard));
  prepare_to_write(target);
  run(scattered, starts);
}

View Session::copy(View source) {
  View result = allocate(source.shape(), source.dtype());
  write(result, std::move(source));
  return result;
}

}  // namespace tilewright::runtime
