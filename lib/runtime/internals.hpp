// The way in to the private parts of the public classes.
#pragma once

#include <tilewright/array.hpp>
#include <tilewright/execution.hpp>

#include "expression/node.hpp"

namespace tilewright::detail {

/// A view that counts as held by the user.
class Handle {
 public:
  explicit Handle(expression::View shown) : view(std::move(shown)) { ++view.node->handles; }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { --view.node->handles; }

  const expression::View view;
};

struct Internals {
  /// What stands behind a context, a queue, a statement, a functor or a vector.
  template <class Public>
  static auto& state(const Public& handle) {
    return *handle.state_;
  }
  static std::variant<Array, Scalar>& value(Operand& operand) { return operand.value_; }

  /// Throws ValueError for a handle to nothing.
  static const expression::View& view(const Array& array) {
    if (!array.handle_) refuse_null();
    return array.handle_->view;
  }

  static Array make_array(expression::View view) {
    Array array;
    array.handle_ = std::make_shared<const Handle>(std::move(view));
    return array;
  }
  /// The handle for such a state.
  template <class Public, class State>
  static Public make(std::shared_ptr<State> state) {
    return Public(std::move(state));
  }
  static Queue make_queue(Context context, QueueState& state) {
    return {std::move(context), &state};
  }

 private:
  [[noreturn]] static void refuse_null();
};

}  // namespace tilewright::detail
