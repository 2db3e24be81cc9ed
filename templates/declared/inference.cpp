#include "templates/declared/inference.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <tilewright/error.hpp>

namespace tilewright::kernels {
namespace {

bool knows(const Sizes& sizes, const std::string& name) {
  return std::ranges::find(sizes, name, &core::Size::name) != sizes.end();
}

/// Adds the one size that the expression lacks, if the extent tells it.
void solve(const IntegerExpression& expression, int64_t extent, Sizes& sizes) {
  const auto is_unknown = [&](const std::string& name) { return !knows(sizes, name); };
  if (std::ranges::count_if(expression.names(), is_unknown) != 1) return;
  const std::string& unknown = *std::ranges::find_if(expression.names(), is_unknown);
  if (expression.text() == unknown) return sizes.set(unknown, extent);
  if (!expression.is_polynomial()) return;
  const auto at = [&](int64_t value) {
    return static_cast<long double>(expression.evaluate(
        [&](const std::string& name) { return name == unknown ? value : sizes[name]; }));
  };
  const long double start = at(0);
  const long double slope = at(1) - start;
  if (slope == 0 || at(2) != start + 2 * slope) return;
  sizes.set(unknown, static_cast<int64_t>(std::clamp((extent - start) / slope, -1e18L, 1e18L)));
}

[[noreturn]] void refuse_shape(const Declaration& declaration, const GivenArray& array,
                               const std::string& remark) {
  std::vector<std::string_view> extents;
  for (const IntegerExpression& extent : array.argument->shape) extents.push_back(extent.text());
  throw ValueError(fmt::format("{}: {} has the shape {}, but is declared as [{}]{}",
                               declaration.name, array.argument->name,
                               to_string(array.view->shape()), fmt::join(extents, ", "), remark));
}

}  // namespace

Sizes infer_sizes(const Declaration& declaration, const std::vector<GivenArray>& arrays,
                  Sizes named) {
  for (const GivenArray& array : arrays) {
    if (array.view->shape().size() != array.argument->shape.size())
      refuse_shape(declaration, array, "");
  }
  for (size_t before = SIZE_MAX;
       named.size() != before && named.size() < declaration.sizes.size();) {
    before = named.size();
    for (const auto& [argument, view] : arrays) {
      for (size_t axis = 0; axis < argument->shape.size(); ++axis)
        solve(argument->shape[axis], view->shape()[axis], named);
    }
  }
  Sizes sizes;
  for (const std::string& name : declaration.sizes) {
    if (!knows(named, name)) {
      throw ValueError(
          fmt::format("{}: no shape tells the size {}; give it by name", declaration.name, name));
    }
    if (named[name] < 1) {
      throw ValueError(fmt::format("{}: the size {} must be at least 1, not {}", declaration.name,
                                   name, named[name]));
    }
    sizes.set(name, named[name]);
  }
  for (const GivenArray& array : arrays) {
    const Shape expected = shape_of(*array.argument, sizes);
    if (expected == array.view->shape()) continue;
    refuse_shape(declaration, array,
                 fmt::format(", which is {} with {}", to_string(expected), to_string(sizes)));
  }
  return sizes;
}

}  // namespace tilewright::kernels
