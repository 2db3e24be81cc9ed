// The algorithms that take a comparator: sorts, searches and extremes.
#include <fmt/core.h>
#include <tilewright/algorithms.hpp>
#include <tilewright/creation.hpp>
#include <tilewright/elementwise.hpp>
#include <tilewright/error.hpp>
#include <tilewright/execution.hpp>
#include <tilewright/indexing.hpp>
#include <tilewright/sorting.hpp>

#include "ops/algorithms/call.hpp"
#include "ops/algorithms/recipe.hpp"
#include "ops/composed/parts.hpp"

namespace tilewright {

using algorithms::Call;
using algorithms::holds;

namespace {

/// The array that a vector is, if it is not virtual.
const Array* array_behind(const Vector& vector) {
  const detail::VectorState& state = detail::Internals::state(vector);
  return state.kind == detail::VectorState::Kind::stored ? &state.array : nullptr;
}

void find_bounds(std::string_view operation, const Vector& sorted, const Vector& values,
                 const Vector& out, const Functor& less, bool finds_last) {
  const auto [context, count] = [&] {
    const Call call(operation, {values, out}, {sorted, less});
    return std::pair(call.context(), call.length());
  }();
  const Array all = sorted.array(std::nullopt, context);
  const Array wanted = values.array(count, context);
  if (detail::Internals::state(less).op == expression::Op::less)
    return copy(searchsorted(all, wanted, finds_last), out);

  // A kernel for each step of a binary search.
  const Array low = zeros({count}, int64, context);
  for (int64_t rest = all.size(); rest > 0; rest /= 2) {
    const auto goes_on = [&](const Array& probed) {
      return finds_last ? !holds(operation, less, wanted, probed)
                        : holds(operation, less, probed, wanted);
    };
    Array steps = where(goes_on(take(all, low + rest / 2)), (rest + 1) / 2, 0);
    low += std::move(steps);
  }
  copy(low, out);
}

/// In a knockout tournament, which the earlier of two equal elements wins.
int64_t find_extreme(std::string_view operation, const Vector& vector, const Functor& less,
                     bool is_greatest) {
  const Array all = vector.array();
  if (all.size() == 0) throw ValueError(fmt::format("{}: the vector is empty", operation));
  Array winners = composed::positions(all.context(), all.size());
  while (winners.size() > 1) {
    const Array pairs = 2 * composed::positions(all.context(), ceil_div(winners.size(), 2));
    const Array earlier = take(winners, pairs);
    const Array later = take(winners, minimum(pairs + 1, winners.size() - 1));
    winners = where(holds(operation, less, take(all, is_greatest ? earlier : later),
                          take(all, is_greatest ? later : earlier)),
                    later, earlier);
    evaluate(winners);
  }
  return winners.item<int64_t>();
}

}  // namespace

void stable_sort(const Vector& vector, const Functor& less) {
  Call call("sort", {vector}, {less});
  kernels::Order order = call.order(less);
  if (call.length() > 0) call.write(vector, kernels::sort(call.read(vector), 0, std::move(order)));
}

void stable_sort_by_key(const Vector& keys, const Vector& values, const Functor& less) {
  std::vector<Array> sorted;
  {
    Call call("sort_by_key", {keys, values}, {less});
    kernels::Order order = call.order(less);
    if (call.length() == 0) return;
    for (algorithms::View& part :
         kernels::sort_by_key(call.read(keys), call.read(values), 0, std::move(order)))
      sorted.push_back(call.give(std::move(part)));
  }
  if (array_behind(keys) != nullptr && array_behind(values) != nullptr) {
    const Statement both = assign({*array_behind(keys), *array_behind(values)}, std::move(sorted));
    enqueue(both);
    return;
  }
  evaluate(sorted);
  copy(sorted[1], values);
  copy(sorted[0], keys);
}

void lower_bound(const Vector& sorted, const Vector& values, const Vector& out,
                 const Functor& less) {
  find_bounds("lower_bound", sorted, values, out, less, false);
}

void upper_bound(const Vector& sorted, const Vector& values, const Vector& out,
                 const Functor& less) {
  find_bounds("upper_bound", sorted, values, out, less, true);
}

std::int64_t min_element(const Vector& vector, const Functor& less) {
  return find_extreme("min_element", vector, less, false);
}

std::int64_t max_element(const Vector& vector, const Functor& less) {
  return find_extreme("max_element", vector, less, true);
}

}  // namespace tilewright
