#include <cmath>

#include <fmt/core.h>
#include <tilewright/creation.hpp>
#include <tilewright/elementwise.hpp>
#include <tilewright/error.hpp>
#include <tilewright/indexing.hpp>
#include <tilewright/manipulation.hpp>
#include <tilewright/reductions.hpp>
#include <tilewright/sorting.hpp>

#include "ops/composed/parts.hpp"
#include "runtime/session.hpp"
#include "templates/scan/folds.hpp"

namespace tilewright {

using namespace composed;

namespace {

/// Up to this many bins, a pass over the elements for each is quicker than a sort.
constexpr int64_t few_bins = 32;
constexpr int64_t max_bins = int64_t{1} << 40;

/// The lowest and the highest element, in one copy to the host.
std::vector<double> read_extremes(const Array& x) {
  return stack({min(x), max(x)}).to_vector<double>();
}

/// The weights as a vector of the dtype in which they are added.
std::optional<Array> to_terms(std::optional<Array> weights, const Shape& shape,
                              std::string_view operation) {
  if (!weights) return std::nullopt;
  if (weights->shape() != shape) {
    throw ValueError(fmt::format("{}: weights of shape {} do not match shape {}", operation,
                                 to_string(weights->shape()), to_string(shape)));
  }
  const DType dtype = weights->dtype();
  return weights->astype(is_floating(dtype) ? expression::working_dtype(dtype) : int64)
      .reshape({-1});
}

/// `places` is a vector of numbers from 0 to `bins`, of which the last stands for no bin.
Array add_into_bins(Array places, int64_t bins, std::optional<Array> terms) {
  const Context context = places.context();
  if (places.size() == 0) return zeros({bins}, terms ? terms->dtype() : int64, context);
  const DType key = bins <= UINT8_MAX    ? uint8
                    : bins <= UINT16_MAX ? uint16
                    : bins <= UINT32_MAX ? uint32
                                         : int64;
  Array keys = std::move(places).astype(key);
  const Array each_bin = positions(context, bins + 1).astype(key);
  if (bins <= few_bins) {
    Array is_in = std::move(keys) == on_axis(each_bin[Slice{0, bins}], 0, 2);
    return sum(terms ? where(std::move(is_in), std::move(*terms), 0) : std::move(is_in), 1);
  }
  if (!terms) return diff(searchsorted(sort(std::move(keys)), each_bin));

  auto [sorted, carried] = sort_by_key(std::move(keys), std::move(*terms), 0);
  const Array bounds = searchsorted(sorted, each_bin);
  Array is_head = sorted != roll(sorted, {1});
  Array sums = runtime::transform(carried, "bincount", [&](runtime::Session& session, auto all) {
    return kernels::scan_segments(std::move(all), session.take(is_head), {});
  });
  return where(diff(bounds) > 0, take(std::move(sums), bounds[Slice{1}] - 1), 0);
}

}  // namespace

Array bincount(Array x, std::optional<Array> weights, std::int64_t minlength) {
  if (is_floating(x.dtype()))
    throw TypeError(fmt::format("bincount takes integers, not {}", name_of(x.dtype())));
  if (x.ndim() != 1)
    throw ValueError(
        fmt::format("bincount: shape {} is not that of a vector", to_string(x.shape())));
  if (minlength < 0 || minlength > max_bins)
    throw ValueError(fmt::format("bincount: minlength must be from 0 to 2^40, not {}", minlength));
  std::optional<Array> terms = to_terms(std::move(weights), x.shape(), "bincount");
  const std::vector<double> extremes = x.size() > 0 ? read_extremes(x) : std::vector{0.0, -1.0};
  if (extremes[0] < 0 || extremes[1] > static_cast<double>(max_bins)) {
    throw ValueError(fmt::format("bincount: the elements must be from 0 to 2^40, not {} to {}",
                                 extremes[0], extremes[1]));
  }
  const int64_t bins = std::max(static_cast<int64_t>(extremes[1]) + 1, minlength);
  return evaluated(add_into_bins(std::move(x), bins, std::move(terms)));
}

Array histogram_bin_edges(Array x, std::int64_t bins, std::optional<double> low,
                          std::optional<double> high) {
  if (bins < 1 || bins > max_bins)
    throw ValueError(fmt::format("histogram: bins must be from 1 to 2^40, not {}", bins));
  const std::vector<double> extremes =
      x.size() > 0 && !(low && high) ? read_extremes(x) : std::vector{0.0, 1.0};
  const double first = low.value_or(extremes[0]);
  const double last = high.value_or(extremes[1]);
  if (!std::isfinite(first) || !std::isfinite(last) || first > last)
    throw ValueError(fmt::format("histogram: from {} to {} is no finite range", first, last));
  const double margin = first == last ? 0.5 : 0;
  // float32 would round the extremes of wide integers, and so leave them out.
  const bool needs_doubles = std::max(std::abs(first), std::abs(last)) > 0x1p24;
  const DType dtype = is_floating(x.dtype()) ? expression::working_dtype(x.dtype())
                      : needs_doubles        ? float64
                                             : widest_float(x.context());
  return linspace(first - margin, last + margin, bins + 1, true, dtype, x.context());
}

Array histogram(Array x, Array edges, std::optional<Array> weights, bool density) {
  if (edges.ndim() != 1 || edges.size() < 2 ||
      !all(edges[Slice{1}] >= edges[Slice{0, -1}]).item<bool>())
    throw ValueError("histogram: the edges must be a vector of two or more rising numbers");
  const int64_t bins = edges.size() - 1;
  std::optional<Array> terms = to_terms(std::move(weights), x.shape(), "histogram");
  const Array flat = x.reshape({-1});
  Array places = where((flat >= edges[0]) & (flat <= edges[-1]),
                       searchsorted(edges[Slice{1, -1}], flat, true), bins);
  Array counts = add_into_bins(std::move(places), bins, std::move(terms));
  return density ? counts / diff(std::move(edges)) / sum(counts) : counts;
}

}  // namespace tilewright
