// One call of an algorithm, which turns its vectors and functors into nodes of the graph.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <tilewright/algorithms.hpp>

#include "runtime/session.hpp"
#include "templates/scan/folds.hpp"
#include "templates/sort/order.hpp"

namespace tilewright::algorithms {

using expression::View;

/// Which of a vector's elements are meant, for each step of the call.
struct Selection {
  /// By default, the step's own number.
  std::optional<View> positions{};
  /// Where this is false, no functor is called, no index is checked and nothing is written.
  std::optional<View> guard{};
};

class Call {
 public:
  /// There is a step for each element of the vectors. Throws ValueError if their lengths differ, or
  /// if none has one. The context is that of the first array under `vectors`, or under `others`.
  Call(std::string_view operation, const std::vector<Vector>& vectors,
       const std::vector<std::variant<Vector, Functor>>& others = {});

  int64_t length() const { return length_; }
  const Context& context() const { return session_.context(); }

  View read(const Vector& vector, const Selection& selection = {});
  void write(const Vector& vector, View values, Selection selection = {});
  View apply(const Functor& functor, const std::vector<Vector>& arguments, DType dtype,
             const Selection& selection = {});
  /// The functor as the operator of a scan or a reduction in this dtype.
  kernels::Fold fold(const Functor& functor, DType dtype);
  /// The functor as the order of a sort.
  kernels::Order order(const Functor& less);
  /// A handle for the user.
  Array give(View view);

 private:
  expression::Closure close(const Functor& functor);
  View capture(const Vector& vector);
  View read(const Vector& vector, int64_t length, const Selection& selection);
  View select(View whole, const Selection& selection) const;
  View positions_in(const Vector& vector, int64_t length, const Selection& selection) const;

  std::string_view operation_;
  int64_t length_;
  runtime::Session session_;
};

/// Whether a functor holds for each two elements of the vectors, as a pending array.
Array holds(std::string_view operation, const Functor& functor, const Vector& a, const Vector& b);

}  // namespace tilewright::algorithms
