// One call of the public API, which holds its context's lock.
#pragma once

#include <mutex>
#include <optional>
#include <string_view>

#include "expression/elementwise.hpp"
#include "expression/indexing.hpp"
#include "expression/snapshot.hpp"
#include "runtime/command_list.hpp"
#include "runtime/internals.hpp"

namespace tilewright::runtime {

using detail::Internals;
using expression::NodePtr;
using expression::Value;
using expression::View;

/// Throws TypeError if the device lacks the dtype.
void check_dtype(const core::DeviceInfo& device, DType dtype);

class Session {
 public:
  /// `operation` names the call in errors. Work goes to `queue`, or to the default one.
  Session(Context context, std::string_view operation,
          const std::optional<Queue>& queue = std::nullopt);

  const Context& context() const { return context_; }
  Site site() const { return {state_, *queue_}; }

  /// What the array shows. Throws ValueError if it belongs to another context.
  const View& look(const Array& array) const;
  /// The same, and empties the handle: if it was the last, the expression is held no more.
  View take(Array& array) const;
  Value take(Operand& operand) const;
  /// A handle for the user.
  Array give(View view);

  /// A new array whose elements are not set.
  View allocate(const Shape& shape, DType dtype);
  void evaluate(const NodePtr& node);
  /// Plans them together.
  void evaluate(std::vector<View> arrays);
  /// `value`, converted and broadcast, as `target[...] = value` takes it.
  View fit_to(const View& target, Value value) const;
  /// Evaluates the target, and all held expressions that writing it would change.
  void prepare_to_write(const View& target);
  /// Puts later commands after those on other nodes that show some of this one's bytes.
  void follow_aliases_of(const expression::Node& node);
  /// The same, before a write: also evaluates the held expressions that read those nodes.
  void prepare_aliases_of(const expression::Node& node);
  void write(const View& target, Value value);
  /// Writes values of the indices' shape to places in `target`, where `guard` holds.
  void scatter(const View& target, expression::Places places, View values,
               std::optional<View> guard);
  /// A row-major copy.
  View copy(View source);

  /// Plans and compiles, unless that is cached.
  CommandList& commands(const expression::Snapshot& snapshot);

 private:
  void store(const View& target, const View& source);
  void check_writable(const View& target) const;
  CommandList& plan(const expression::GraphKey& key, const expression::Graph& graph);
  void release_dropped_inputs();
  void run(const expression::Computation& computation);
  void run(const View& value, const View& target) { run({{&value, 1}, {&target, 1}}); }

  Context context_;  // First, so that it outlives the lock.
  detail::ContextState& state_;
  std::unique_lock<std::mutex> lock_;
  detail::QueueState* queue_;
  std::string_view operation_;
};

/// `function(session, view)` as an array. Takes `x`.
template <class Function>
Array transform(Array& x, std::string_view operation, const Function& function) {
  Session session(x.context(), operation);
  return session.give(function(session, session.take(x)));
}

/// Another view of the same elements.
inline Array with_layout(const Array& x, const core::Layout& layout) {
  return Internals::make_array({Internals::view(x).node, layout});
}

}  // namespace tilewright::runtime
