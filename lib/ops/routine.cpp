#include <algorithm>
#include <map>
#include <mutex>

#include <fmt/core.h>
#include <tilewright/creation.hpp>
#include <tilewright/error.hpp>
#include <tilewright/execution.hpp>
#include <tilewright/routine.hpp>

#include "runtime/session.hpp"
#include "runtime/state.hpp"

namespace tilewright {

using expression::NodePtr;
using expression::origin_step;
using runtime::Session;
using runtime::View;

namespace {

/// The definition applied to blanks. It serves all places that are aligned as those are.
struct Blanks {
  std::vector<NodePtr> arrays;
  std::vector<NodePtr> numbers;
  expression::Snapshot snapshot;
  /// The snapshot's slots, as they are for places that are less than `origin_step` from the start.
  std::vector<expression::Slot> slots;
};

/// Those in the graph under `root` that the user has arrays of.
std::vector<NodePtr> held_pending_nodes(const NodePtr& root) {
  std::vector<NodePtr> held;
  const auto note = [&](const NodePtr& node) {
    if (node->is_pending() && node->handles > 0) held.push_back(node);
  };
  std::vector<expression::Node*> nodes;
  const expression::Walk walk(*root, nodes);
  for (const expression::Node* node : nodes) {
    for (size_t at = 0; at < node->arity; ++at) note(node->operand(at).node);
  }
  note(root);
  return held;
}

}  // namespace

struct detail::RoutineState {
  Context context;
  std::vector<ArrayForm> forms;
  std::vector<DType> number_dtypes;
  Routine::Definition definition;
  /// Of each form's elements, from its first; nothing for one that has none.
  std::vector<std::optional<core::Reach>> reaches{};

  std::mutex mutex{};
  /// By each array's offset modulo `origin_step`.
  std::map<std::string, Blanks> by_alignment{};

  Array number(size_t at, double value) const;
  Blanks make_blanks(const std::string& alignment) const;
  bool fill(Session& session, Blanks& blanks, std::span<const ArrayPlace> places) const;
  bool run_on_blanks(std::span<const ArrayPlace> places, std::span<const double> numbers,
                     std::vector<Event>* events);
  void run_on_arrays(std::span<const ArrayPlace> places, std::span<const double> numbers,
                     std::vector<Event>* events) const;
};

Array detail::RoutineState::number(size_t at, double value) const {
  return Internals::make_array(expression::constant(context, value, number_dtypes[at]));
}

Blanks detail::RoutineState::make_blanks(const std::string& alignment) const {
  Blanks blanks;
  std::vector<Array> arrays;
  for (const auto& [dtype, shape, strides] : forms) {
    const NodePtr& node =
        blanks.arrays.emplace_back(expression::make_node(context, {.dtype = dtype}).node);
    node->buffer.reset(new driver::Buffer{.is_blank = true});
    arrays.push_back(Internals::make_array({node, {shape, strides, alignment[arrays.size()]}}));
  }
  std::vector<Array> numbers;
  while (numbers.size() < number_dtypes.size()) {
    numbers.push_back(number(numbers.size(), 0));
    blanks.numbers.push_back(Internals::view(numbers.back()).node);
  }
  Array result = definition(arrays, numbers);
  Session session(context, "routine");
  const View& target = session.look(arrays.front());
  const View value = session.fit_to(target, session.take(result));
  // Else a run would read them afresh or not, by whether it is the first at its alignment.
  for (const NodePtr& captured : held_pending_nodes(value.node)) session.evaluate(captured);
  blanks.snapshot = expression::snapshot_of(target, value);
  blanks.slots = blanks.snapshot.slots;
  return blanks;
}

/// Lends the buffers to the blanks. False if the plan for them would not be right.
bool detail::RoutineState::fill(Session& session, Blanks& blanks,
                                std::span<const ArrayPlace> places) const {
  core::Reach written{};
  for (size_t at = 0; at < places.size(); ++at) {
    const auto [memory, offset] = places[at];
    if (offset >= origin_step && blanks.snapshot.key.takes_whole_buffers()) return false;
    driver::Buffer& buffer = *blanks.arrays[at]->buffer;
    buffer = session.site().context.pool.borrow(memory);
    const auto size = static_cast<int64_t>(size_of(forms[at].dtype));
    const core::Reach reach{offset + reaches[at]->first, offset + reaches[at]->last};
    if (reach.first < 0 || reach.last >= std::min(buffer.bytes / size, expression::huge_array))
      return false;
    const core::Reach bytes{buffer.origin + reach.first * size,
                            buffer.origin + (reach.last + 1) * size - 1};
    if (at == 0) {
      written = bytes;
    } else if (buffer.whole == blanks.arrays[0]->buffer->whole && bytes.overlaps(written)) {
      return false;
    }
    for (size_t vertex = 0; vertex < blanks.slots.size(); ++vertex) {
      if (blanks.slots[vertex].node != blanks.arrays[at].get()) continue;
      blanks.snapshot.slots[vertex].origin =
          blanks.slots[vertex].origin + offset / origin_step * origin_step;
    }
  }
  // The definition may also read arrays of its own.
  return std::ranges::none_of(blanks.snapshot.held, [&](const NodePtr& node) {
    return node->buffer && std::ranges::count(blanks.arrays, node) == 0 &&
           node->buffer->is_alias_of(*blanks.arrays[0]->buffer);
  });
}

bool detail::RoutineState::run_on_blanks(std::span<const ArrayPlace> places,
                                         std::span<const double> numbers,
                                         std::vector<Event>* events) {
  std::string alignment;
  for (size_t at = 0; at < places.size(); ++at) {
    const int64_t offset = places[at].offset;
    if (!reaches[at] || offset < 0 || offset >= expression::huge_array) return false;
    alignment += static_cast<char>(offset % origin_step);
  }
  const std::lock_guard lock(mutex);
  auto found = by_alignment.find(alignment);
  if (found == by_alignment.end()) {
    constexpr size_t max_alignments = 256;
    if (by_alignment.size() == max_alignments) by_alignment.clear();
    found = by_alignment.emplace(alignment, make_blanks(alignment)).first;
  }
  Blanks& blanks = found->second;

  Session session(context, "routine");
  if (!fill(session, blanks, places)) return false;
  for (size_t at = 0; at < numbers.size(); ++at)
    blanks.numbers[at]->bits = expression::bits_of(numbers[at], number_dtypes[at]);
  // The program may have arrays on these buffers too.
  session.prepare_aliases_of(*blanks.arrays.front());
  for (const NodePtr& node : std::span(blanks.arrays).subspan(1)) session.follow_aliases_of(*node);
  session.commands(blanks.snapshot).run(session.site(), blanks.snapshot.slots, events);
  return true;
}

/// Arrays know how they overlap, and say why they do not fit.
void detail::RoutineState::run_on_arrays(std::span<const ArrayPlace> places,
                                         std::span<const double> numbers,
                                         std::vector<Event>* events) const {
  std::vector<Array> arrays;
  for (const auto& [dtype, shape, strides] : forms) {
    const auto [buffer, offset] = places[arrays.size()];
    arrays.push_back(adopt(buffer, shape, dtype, context, strides, offset));
  }
  std::vector<Array> values;
  for (const double value : numbers) values.push_back(number(values.size(), value));
  Array value = definition(arrays, values);
  if (events == nullptr) return arrays.front().set(std::move(value));
  const Enqueued enqueued = enqueue(assign(arrays.front(), std::move(value)));
  events->insert(events->end(), enqueued.events.begin(), enqueued.events.end());
}

Routine::Routine(Context context, std::vector<ArrayForm> arrays, std::vector<DType> numbers,
                 Definition definition)
    : state_(new detail::RoutineState{std::move(context), std::move(arrays), std::move(numbers),
                                      std::move(definition)}) {
  if (state_->forms.empty()) throw ValueError("routine: there must be an array for the result");
  for (const auto& [dtype, shape, strides] : state_->forms) {
    core::check_shape(shape, dtype);
    if (strides.size() != shape.size()) {
      throw ValueError(fmt::format("routine: strides {} do not match shape {}", to_string(strides),
                                   to_string(shape)));
    }
    const auto is_small = [](int64_t each) {
      return each > -expression::huge_array && each < expression::huge_array;
    };
    const bool is_plain = core::count(shape) > 0 && std::ranges::all_of(shape, is_small) &&
                          std::ranges::all_of(strides, is_small);
    state_->reaches.push_back(is_plain ? std::optional(core::reach({shape, strides}))
                                       : std::nullopt);
  }
}

void Routine::run(std::span<const ArrayPlace> arrays, std::span<const double> numbers,
                  std::vector<Event>* events) const {
  if (arrays.size() != state_->forms.size() || numbers.size() != state_->number_dtypes.size()) {
    throw ValueError(fmt::format("routine: expected {} arrays and {} numbers, not {} and {}",
                                 state_->forms.size(), state_->number_dtypes.size(), arrays.size(),
                                 numbers.size()));
  }
  if (!state_->run_on_blanks(arrays, numbers, events))
    state_->run_on_arrays(arrays, numbers, events);
}

}  // namespace tilewright
