/// Sorting, and what is built on it. Every sort is stable. As in NumPy, NaN is greater than all
/// numbers, and -0 equals 0. Indices and counts are int64.
#pragma once

#include <optional>
#include <utility>

#include <tilewright/array.hpp>

namespace tilewright {

/// A new array, sorted along an axis; with none, of the flattened elements.
[[nodiscard]] Array sort(Array x, std::optional<std::int64_t> axis = -1, bool descending = false);
/// The indices along the axis that those elements had.
Array argsort(Array x, std::optional<std::int64_t> axis = -1, bool descending = false);

/// The keys as `sort` gives them, and values of their shape, which move with them.
[[nodiscard]] std::pair<Array, Array> sort_by_key(Array keys, Array values, std::int64_t axis = -1,
                                                  bool descending = false);

struct TopK {
  Array values;
  Array indices;
};
/// The `k` largest elements along an axis, or the smallest, with the most extreme first.
TopK top_k(Array x, std::int64_t k, std::int64_t axis = -1, bool largest = true);

/// The middle element, or the mean of the two. NaN wins. That of integers is float32.
Array median(Array x, const Axes& axes = {}, bool keepdims = false);

/// For each value, the first index at which it could be put into a sorted vector, or the last.
Array searchsorted(Array sorted, Array values, bool finds_last = false);

struct DistinctElements {
  /// In rising order.
  Array values;
  Array counts;
  /// The row-major position at which each value first occurs.
  std::optional<Array> indices{};
  /// For each element, the index of its value.
  std::optional<Array> inverse_indices{};
};
/// NumPy's `unique`. It waits for the device. Without `equal_nan`, each NaN is distinct.
DistinctElements find_unique(Array x, bool with_indices = false, bool equal_nan = true);

/// How often each of 0, 1, 2, ... occurs in a vector of integers, or the sum of its weights there.
/// It waits for the device.
Array bincount(Array x, std::optional<Array> weights = std::nullopt, std::int64_t minlength = 0);

/// The `bins + 1` edges of bins of one width. A bound that is not given is read from the elements.
Array histogram_bin_edges(Array x, std::int64_t bins = 10, std::optional<double> low = std::nullopt,
                          std::optional<double> high = std::nullopt);
/// How many elements lie between each two rising edges, or the sum of their weights. A bin holds
/// its lower edge, and the last holds both. As a `density`, the result has an integral of 1.
Array histogram(Array x, Array edges, std::optional<Array> weights = std::nullopt,
                bool density = false);

}  // namespace tilewright
