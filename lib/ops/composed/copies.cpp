// The functions that give an array's elements again, in other places.
#include <algorithm>

#include <fmt/core.h>
#include <tilewright/creation.hpp>
#include <tilewright/elementwise.hpp>
#include <tilewright/error.hpp>
#include <tilewright/indexing.hpp>
#include <tilewright/manipulation.hpp>
#include <tilewright/reductions.hpp>
#include <tilewright/sorting.hpp>

#include "core/views.hpp"
#include "ops/composed/parts.hpp"
#include "support/checked.hpp"

namespace tilewright {

using namespace composed;

namespace {

/// With each element along an axis, or else the whole axis, there so many times.
Array repeat_axis(const Array& x, size_t axis, int64_t times, bool repeats_elements) {
  Shape shape = x.shape();
  const std::optional<int64_t> extent = checked_product(shape[axis], times);
  if (times < 0 || !extent)
    throw ValueError(
        fmt::format("cannot repeat an axis of shape {} {} times", to_string(x.shape()), times));
  shape[axis] = *extent;
  if (times == 1) return x;
  const Array lines =
      x.ndim() < max_rank
          ? x
          : x.reshape({core::count({shape.begin(), shape.begin() + axis}), x.shape()[axis],
                       core::count({shape.begin() + axis + 1, shape.end()})});
  const int64_t added = (x.ndim() < max_rank ? axis : 1) + (repeats_elements ? 1 : 0);
  const Array spaced = expand_dims(lines, {added});
  Shape spread = spaced.shape();
  spread[added] = times;
  return as_new(broadcast_to(spaced, spread)).reshape(shape);
}

/// The indices that stand for the places `first`, `first + 1`, ... outside an axis.
Array continued_indices(const Context& context, int64_t first, int64_t count, int64_t length,
                        std::string_view mode) {
  Array places = positions(context, count) + first;
  if (mode == "edge" || length == 1) return clip(std::move(places), 0, length - 1);
  if (mode == "wrap") return std::move(places) % length;
  const bool repeats_edge = mode == "symmetric";
  const int64_t period = repeats_edge ? 2 * length : 2 * length - 2;
  const Array phase = std::move(places) % period;
  return minimum(phase, period - (repeats_edge ? 1 : 0) - phase);
}

/// How far above the main diagonal each element of the last two axes lies.
Array diagonal_numbers(const Array& x, std::string_view operation) {
  if (x.ndim() < 2)
    throw ValueError(fmt::format("{}: shape {} has no matrix", operation, to_string(x.shape())));
  return positions(x.context(), x.shape().back()) -
         on_axis(positions(x.context(), x.shape()[x.ndim() - 2]), 0, 2);
}

Array with_rank(const Array& x, size_t least) {
  if (x.ndim() >= least) return x;
  return x.reshape(joined(Shape::filled(least - x.ndim(), 1), x.shape()));
}

}  // namespace

Array flatten(Array x) { return as_new(x).reshape({-1}); }

Array roll(Array x, const Dims& shifts, const Axes& axes) {
  if (!axes.list()) return roll(x.reshape({-1}), shifts, 0).reshape(x.shape());
  const Dims& along = *axes.list();
  if (shifts.size() != along.size() && shifts.size() != 1 && along.size() != 1) {
    throw ValueError(fmt::format("roll: the shifts {} do not match the axes {}", to_string(shifts),
                                 to_string(along)));
  }
  if (shifts.empty() || along.empty()) return as_new(x);
  for (size_t at = 0; at < std::max(shifts.size(), along.size()); ++at) {
    const size_t axis = core::resolve_axis(along[at % along.size()], x.ndim(), "roll");
    const int64_t cut = -(shifts[at % shifts.size()] % std::max<int64_t>(x.shape()[axis], 1));
    x = concatenate({view_along(x, axis, Slice{cut}), view_along(x, axis, Slice{0, cut})}, axis);
  }
  return x;
}

Array tile(Array x, const Dims& repetitions) {
  x = with_rank(x, repetitions.size());
  const size_t skipped = x.ndim() - repetitions.size();
  for (size_t at = repetitions.size(); at-- > 0;)
    x = repeat_axis(x, skipped + at, repetitions[at], false);
  return as_new(x);
}

Array repeat(Array x, Operand repeats, std::optional<std::int64_t> axis) {
  if (!axis || x.ndim() == 0) x = x.reshape({-1});
  const size_t along = core::resolve_axis(axis.value_or(0), x.ndim(), "repeat");
  const Array* const array = array_in(repeats);
  const Scalar* const number = number_in(repeats);
  if (array != nullptr ? is_floating(array->dtype())
                       : std::holds_alternative<double>(number->value()))
    throw TypeError("repeat: the counts must be integers");
  if (array == nullptr) return as_new(repeat_axis(x, along, number->as<int64_t>(), true));
  if (array->ndim() > 1 || (array->size() != 1 && array->size() != x.shape()[along])) {
    throw ValueError(fmt::format("repeat: counts of shape {} do not match axis {} of shape {}",
                                 to_string(array->shape()), along, to_string(x.shape())));
  }
  if (x.shape()[along] == 0) return as_new(x);
  const Array counts = broadcast_to(array->astype(int64), {x.shape()[along]});
  const auto least_and_all = stack({min(counts), sum(counts)}).to_vector<int64_t>();
  if (least_and_all[0] < 0)
    throw ValueError(fmt::format("repeat: a count is negative: {}", least_and_all[0]));
  Array indices = searchsorted(cumsum(counts), positions(x.context(), least_and_all[1]), true);
  return evaluated(take(std::move(x), std::move(indices), along));
}

Array pad(Array x, const std::vector<std::pair<std::int64_t, std::int64_t>>& widths,
          std::string_view mode, Scalar value) {
  constexpr std::array<std::string_view, 5> modes{"constant", "edge", "reflect", "symmetric",
                                                  "wrap"};
  if (std::ranges::count(modes, mode) == 0) {
    throw ValueError(fmt::format(
        "pad: the mode must be constant, edge, reflect, symmetric or wrap, not '{}'", mode));
  }
  if (widths.size() != 1 && widths.size() != x.ndim()) {
    throw ValueError(fmt::format("pad: {} pairs of widths do not match shape {}", widths.size(),
                                 to_string(x.shape())));
  }
  for (size_t axis = 0; axis < x.ndim(); ++axis) {
    const auto [before, after] = widths[axis % widths.size()];
    const int64_t length = x.shape()[axis];
    if (before < 0 || after < 0 ||
        (length == 0 && mode != "constant" && (before > 0 || after > 0))) {
      throw ValueError(fmt::format("pad: cannot put {} and {} elements round an axis of {}", before,
                                   after, length));
    }
    const auto border = [&](int64_t first, int64_t count) {
      if (mode != "constant" && count > 0)
        return take(x, continued_indices(x.context(), first, count, length, mode), axis);
      Shape shape = x.shape();
      shape[axis] = count;
      return broadcast_to(as_array(value, x.dtype(), x.context()), shape);
    };
    x = concatenate({border(-before, before), x, border(length, after)}, axis);
  }
  return x.ndim() == 0 ? as_new(x) : x;
}

Array tril(Array x, std::int64_t k) { return where(diagonal_numbers(x, "tril") <= k, x, false); }
Array triu(Array x, std::int64_t k) { return where(diagonal_numbers(x, "triu") >= k, x, false); }

std::vector<Array> meshgrid(std::vector<Array> vectors, std::string_view indexing) {
  if (indexing != "xy" && indexing != "ij")
    throw ValueError(fmt::format("meshgrid: the indexing must be xy or ij, not '{}'", indexing));
  const size_t rank = vectors.size();
  for (size_t at = 0; at < rank; ++at) {
    const bool swaps = indexing == "xy" && rank > 1 && at < 2;
    vectors[at] = on_axis(vectors[at], swaps ? 1 - at : at, rank);
  }
  vectors = broadcast_arrays(std::move(vectors));
  std::ranges::transform(vectors, vectors.begin(), as_new);
  return vectors;
}

Array vstack(std::vector<Array> arrays) {
  for (Array& array : arrays) array = with_rank(array, 2);
  return concatenate(std::move(arrays), 0);
}

Array hstack(std::vector<Array> arrays) {
  for (Array& array : arrays) array = with_rank(array, 1);
  const bool are_vectors = arrays.empty() || arrays.front().ndim() == 1;
  return concatenate(std::move(arrays), are_vectors ? 0 : 1);
}

}  // namespace tilewright
