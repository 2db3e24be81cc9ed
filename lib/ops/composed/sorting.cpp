#include <fmt/core.h>
#include <tilewright/algorithms.hpp>
#include <tilewright/creation.hpp>
#include <tilewright/elementwise.hpp>
#include <tilewright/error.hpp>
#include <tilewright/indexing.hpp>
#include <tilewright/manipulation.hpp>
#include <tilewright/reductions.hpp>
#include <tilewright/sorting.hpp>

#include "ops/composed/parts.hpp"
#include "runtime/session.hpp"
#include "templates/sort/order.hpp"

namespace tilewright {

using namespace composed;

namespace {

TopK sort_with_indices(Array x, size_t axis, bool descending) {
  const int64_t length = x.shape()[axis];
  const Array places = positions(x.context(), length).astype(length <= UINT32_MAX ? uint32 : int64);
  Array carried = broadcast_to(on_axis(places, axis, x.ndim()), x.shape());
  auto [values, indices] = sort_by_key(std::move(x), std::move(carried), axis, descending);
  return {std::move(values), std::move(indices).astype(int64)};
}

}  // namespace

Array sort(Array x, std::optional<std::int64_t> axis, bool descending) {
  if (!axis) x = x.reshape({-1});
  const size_t along = core::resolve_axis(axis.value_or(0), x.ndim(), "sort");
  if (x.size() == 0) return as_new(x);
  return runtime::transform(x, "sort", [&](runtime::Session&, runtime::View keys) {
    return kernels::sort(std::move(keys), along, {descending});
  });
}

std::pair<Array, Array> sort_by_key(Array keys, Array values, std::int64_t axis, bool descending) {
  const size_t along = core::resolve_axis(axis, keys.ndim(), "sort_by_key");
  if (keys.shape() != values.shape()) {
    throw ValueError(fmt::format("sort_by_key: keys of shape {} do not match values of shape {}",
                                 to_string(keys.shape()), to_string(values.shape())));
  }
  if (keys.size() == 0) return {as_new(keys), as_new(values)};
  runtime::Session session(keys.context(), "sort_by_key");
  std::vector<runtime::View> sorted =
      kernels::sort_by_key(session.take(keys), session.take(values), along, {descending});
  return {session.give(std::move(sorted[0])), session.give(std::move(sorted[1]))};
}

Array argsort(Array x, std::optional<std::int64_t> axis, bool descending) {
  if (!axis || x.ndim() == 0) x = x.reshape({-1});
  const size_t along = core::resolve_axis(axis.value_or(0), x.ndim(), "argsort");
  return sort_with_indices(std::move(x), along, descending).indices;
}

TopK top_k(Array x, std::int64_t k, std::int64_t axis, bool largest) {
  const size_t along = core::resolve_axis(axis, x.ndim(), "top_k");
  if (k < 0 || k > x.shape()[along]) {
    throw ValueError(fmt::format("top_k: k must be from 0 to the axis' {} elements, not {}",
                                 x.shape()[along], k));
  }
  const auto [values, indices] = sort_with_indices(std::move(x), along, largest);
  return {view_along(values, along, Slice{0, k}), view_along(indices, along, Slice{0, k})};
}

Array median(Array x, const Axes& axes, bool keepdims) {
  const Dims folded = resolve_axes(axes, x.ndim(), "median");
  if (x.size() == 0) return mean(std::move(x), axes, keepdims);
  const Dims kept = other_axes(folded, x.ndim());
  const Shape shape = extents_of(x, kept);
  const int64_t n = core::count(extents_of(x, folded));
  const DType dtype = real_dtype(x.dtype());
  const Array sorted = sort(transpose(std::move(x), joined(kept, folded)).reshape({-1, n}));
  const auto column = [&](int64_t at) {
    return view_along(sorted, 1, at).astype(expression::working_dtype(dtype));
  };
  const Array last = column(-1);
  const Array middle = n % 2 == 1 ? column(n / 2) : (column(n / 2 - 1) + column(n / 2)) / 2;
  const Array result = where(isnan(last), last, middle).astype(dtype).reshape(shape);
  return keepdims ? expand_dims(result, folded) : result;
}

Array searchsorted(Array sorted, Array values, bool finds_last) {
  if (sorted.ndim() != 1) {
    throw ValueError(
        fmt::format("searchsorted: shape {} is not that of a vector", to_string(sorted.shape())));
  }
  const DType dtype = comparable_dtype(sorted, values);
  const Context context = sorted.context();
  const Functor search(
      {{"sorted", as_array(std::move(sorted), dtype, context)}}, {"value"},
      fmt::format(R"(#define IS_LESS(a, b) ((a < b) | ((b != b) & (a == a)))
        long low = 0;
        for (long rest = sorted.size(); rest > 0; rest >>= 1) {{
          const long probe = low + (rest >> 1);
          low += {} ? (rest + 1) >> 1 : 0;
        }}
        return low;)",
                  finds_last ? "!IS_LESS(value, sorted[probe])" : "IS_LESS(sorted[probe], value)"));
  const Shape shape = values.shape();
  return transformed(as_array(std::move(values), dtype, context).reshape({-1}), int64, search)
      .array()
      .reshape(shape);
}

DistinctElements find_unique(Array x, bool with_indices, bool equal_nan) {
  const Context& context = x.context();
  const int64_t n = x.size();
  const Array flat = x.reshape({n});
  const TopK sorted = with_indices ? sort_with_indices(flat, 0, false) : TopK{sort(flat), {}};
  const Array earlier = sorted.values[Slice{0, -1}];
  const Array later = sorted.values[Slice{1}];
  const Array is_first =
      concatenate({broadcast_to(as_array(true, boolean, context), {std::min<int64_t>(n, 1)}),
                   equal_nan ? (later != earlier) & !isnan(earlier) : later != earlier});
  const Array starts = flatnonzero(is_first);
  DistinctElements distinct{evaluated(take(sorted.values, starts)),
                            diff(starts, 1, 0, std::nullopt, n)};
  if (!with_indices) return distinct;
  distinct.indices = evaluated(take(sorted.indices, starts));
  const Array inverse = empty({n}, int64, context);
  set_items(inverse, {sorted.indices}, cumsum(is_first) - 1);
  distinct.inverse_indices = inverse.reshape(x.shape());
  return distinct;
}

}  // namespace tilewright
