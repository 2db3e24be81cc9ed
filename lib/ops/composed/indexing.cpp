#include <algorithm>

#include <fmt/core.h>
#include <tilewright/creation.hpp>
#include <tilewright/elementwise.hpp>
#include <tilewright/error.hpp>
#include <tilewright/indexing.hpp>
#include <tilewright/manipulation.hpp>
#include <tilewright/reductions.hpp>

#include "core/views.hpp"
#include "ops/composed/parts.hpp"
#include "runtime/session.hpp"
#include "templates/scan/folds.hpp"

namespace tilewright {

using namespace composed;
using core::Layout;
using expression::Op;
using runtime::Session;
using runtime::View;

namespace {

/// Indices, none of them negative unless it is out of range, and the axis that they choose from.
struct IndexedAxis {
  Array indices;
  int64_t length;
  int64_t stride;
};

/// The elements that some selectors choose.
struct Items {
  /// Of the result, if every index were 0.
  Layout firsts;
  /// Their indices broadcast to the result.
  std::vector<IndexedAxis> axes;
};

const Array* mask_in(const Selector& selector) {
  const Array* const array = std::get_if<Array>(&selector);
  return array != nullptr && array->dtype() == boolean ? array : nullptr;
}

/// The axes that a selector takes, unless it is an ellipsis.
size_t count_taken(const Selector& selector) {
  if (const Array* mask = mask_in(selector)) return mask->ndim();
  return std::holds_alternative<NewAxis>(selector) || std::holds_alternative<Ellipsis>(selector)
             ? 0
             : 1;
}

Array from_start(Array indices, int64_t length) {
  if (!is_integer(indices.dtype())) {
    throw IndexError(fmt::format("an array of indices must hold integers or bools, not {}",
                                 name_of(indices.dtype())));
  }
  if (is_unsigned_integer(indices.dtype())) return indices;
  const Array wrapped = indices.astype(int64) + length;
  return where(wrapped.astype(uint64) < length, wrapped, std::move(indices));
}

std::vector<Array> unravel(Array flat, const Shape& shape) {
  std::vector<Array> coordinates(shape.size());
  for (size_t axis = shape.size() - 1; axis > 0; --axis) {
    coordinates[axis] = flat % shape[axis];
    flat = floor_divide(std::move(flat), shape[axis]);
  }
  coordinates[0] = std::move(flat);
  return coordinates;
}

void check_mask(const Array& mask, const Shape& shape) {
  const auto matches = [](int64_t own, int64_t extent) { return own == extent || own == 0; };
  if (std::ranges::equal(mask.shape(), shape, matches)) return;
  throw IndexError(fmt::format("a mask of shape {} does not match axes of shape {}",
                               to_string(mask.shape()), to_string(shape)));
}

/// `taken` has the axes that the array stands for.
void add_indexed_axes(std::vector<IndexedAxis>& axes, Array selector, const Layout& taken) {
  if (selector.dtype() != boolean) {
    return axes.push_back(
        {from_start(std::move(selector), taken.shape[0]), taken.shape[0], taken.strides[0]});
  }
  check_mask(selector, taken.shape);
  Array flat = flatnonzero(std::move(selector));
  if (const auto line = core::reshape(taken, {core::count(taken.shape)}))
    return axes.push_back({std::move(flat), line->shape[0], line->strides[0]});
  const std::vector<Array> coordinates = unravel(std::move(flat), taken.shape);
  for (size_t at = 0; at < coordinates.size(); ++at)
    axes.push_back({coordinates[at], taken.shape[at], taken.strides[at]});
}

/// The same selectors, with whole axes in the place of each array.
std::vector<Index> basic_part(const std::vector<Selector>& selectors) {
  std::vector<Index> basic;
  for (const Selector& selector : selectors) {
    std::visit(
        [&]<class Kind>(const Kind& each) {
          if constexpr (std::is_same_v<Kind, Array>) {
            basic.insert(basic.end(), count_taken(selector), Slice{});
          } else {
            basic.emplace_back(each);
          }
        },
        selector);
  }
  return basic;
}

/// Puts the axes that the indices have together into the result, before its axis `place`.
void insert_index_axes(Items& items, size_t place) {
  Shape together;
  for (const IndexedAxis& axis : items.axes) {
    const auto common = core::common_shape(together, axis.indices.shape());
    if (!common) {
      throw IndexError(fmt::format("indices of shapes {} and {} do not broadcast together",
                                   to_string(together), to_string(axis.indices.shape())));
    }
    together = *common;
  }
  std::vector<Index> trailing(1 + items.firsts.shape.size() - place, NewAxis{});
  trailing.front() = Ellipsis{};
  for (IndexedAxis& axis : items.axes) axis.indices = axis.indices.view(trailing);
  for (auto [dims, added] :
       {std::pair(&items.firsts.shape, together),
        std::pair(&items.firsts.strides, Strides::filled(together.size(), 0))}) {
    *dims = joined(*dims, added);
    std::rotate(dims->begin() + place, dims->end() - added.size(), dims->end());
  }
}

// As in NumPy, the indices' axes stand where the arrays and integers did, if those are neighbours,
// and else first.
Items find_items(const Array& x, std::vector<Selector> selectors) {
  const Layout view = core::index(detail::Internals::view(x).layout, basic_part(selectors));
  size_t unnamed = x.ndim();
  for (const Selector& selector : selectors) unnamed -= count_taken(selector);

  Items items;
  Dims indexed;
  size_t axis = 0, place = 0, runs = 0;
  bool is_in_run = false;
  for (Selector& selector : selectors) {
    Array* const array = std::get_if<Array>(&selector);
    const bool is_advanced = array != nullptr || std::holds_alternative<int64_t>(selector);
    if (is_advanced && !is_in_run) place = ++runs == 1 ? axis : 0;
    is_in_run = is_advanced;
    if (!is_advanced) axis += std::holds_alternative<Ellipsis>(selector) ? unnamed : 1;
    if (array == nullptr) continue;
    Dims taken;
    while (taken.size() < count_taken(selector)) taken.push_back(axis++);
    indexed = joined(indexed, taken);
    add_indexed_axes(items.axes, std::move(*array), core::select_axes(view, taken));
  }
  items.firsts = core::select_axes(view, other_axes(indexed, view.shape.size()));
  insert_index_axes(items, place);
  core::check_shape(items.firsts.shape, x.dtype());
  return items;
}

struct CheckedPlaces {
  expression::Places places;
  /// Where all indices are in range, unless the places find that out themselves.
  std::optional<View> guard{};
};

/// The result must have elements. Several indices become one, into all the memory that they reach.
CheckedPlaces to_places(Session& session, const View& whole, Items items) {
  const Context& context = session.context();
  View firsts(whole.node, items.firsts);
  const auto spread = [&](View view) {
    view.layout = core::broadcast(view.layout, firsts.shape(), "indexing");
    return view;
  };
  if (items.axes.size() == 1) {
    auto& [indices, length, stride] = items.axes.front();
    return {{firsts, length, stride, spread(session.take(indices))}};
  }
  Layout reached;
  for (const IndexedAxis& axis : items.axes) {
    reached.shape.push_back(std::max<int64_t>(axis.length, 1));
    reached.strides.push_back(axis.stride);
  }
  const auto [lowest, highest] = core::reach(reached);
  View offsets = expression::constant(context, -lowest, int64);
  View guard = expression::constant(context, true, boolean);
  for (auto& [indices, length, stride] : items.axes) {
    const View given = session.take(indices);
    // This reports an index that is out of range, and gives 0 in its place.
    const View checked = expression::gather({expression::positions(context, length), given});
    offsets =
        apply(context, Op::add, offsets, apply(context, Op::multiply, checked, Scalar(stride)));
    guard = apply(context, Op::logical_and, guard,
                  apply(context, Op::equal, checked, converted(given, int64)));
  }
  firsts.layout.offset += lowest;
  return {{firsts, highest - lowest + 1, 1, spread(std::move(offsets))}, spread(std::move(guard))};
}

/// Writes a value that is the same all over a mask, which takes no count of what it chooses.
bool try_to_blend(const Array& x, const Array& mask, const Array& value) {
  if (mask.ndim() > x.ndim() ||
      mask.shape() != Shape(x.shape().begin(), x.shape().begin() + mask.ndim()))
    return false;
  const Shape rest(x.shape().begin() + mask.ndim(), x.shape().end());
  if (value.size() != 1 && core::common_shape(value.shape(), rest) != rest) return false;
  x.set(where(mask.reshape(joined(mask.shape(), Shape::filled(rest.size(), 1))),
              value.size() == 1 ? value.reshape({}) : value, x));
  return true;
}

}  // namespace

Array get_items(Array x, std::vector<Selector> selectors) {
  const bool has_mask = std::ranges::any_of(selectors, mask_in);
  Items items = find_items(x, std::move(selectors));
  if (items.axes.empty()) return runtime::with_layout(x, items.firsts);
  if (core::count(items.firsts.shape) == 0)
    return empty(items.firsts.shape, x.dtype(), x.context());
  Array chosen = runtime::transform(x, "indexing", [&](Session& session, const View& whole) {
    return expression::gather(to_places(session, whole, std::move(items)).places);
  });
  return has_mask ? evaluated(std::move(chosen)) : chosen;
}

void set_items(const Array& x, std::vector<Selector> selectors, Operand value) {
  Array values = as_array(std::move(value), x.dtype(), x.context());
  const Array* const mask = selectors.size() == 1 ? mask_in(selectors[0]) : nullptr;
  if (mask != nullptr && try_to_blend(x, *mask, values)) return;
  Items items = find_items(x, std::move(selectors));
  if (items.axes.empty()) return runtime::with_layout(x, items.firsts).set(std::move(values));

  Session session(x.context(), "assignment");
  const View& whole = session.look(x);
  View fitted =
      session.fit_to({whole.node, core::row_major(items.firsts.shape)}, session.take(values));
  if (core::count(items.firsts.shape) == 0) return;
  auto [places, guard] = to_places(session, whole, std::move(items));
  session.scatter(whole, std::move(places), std::move(fitted), std::move(guard));
}

Array take(Array x, Array indices, std::optional<std::int64_t> axis) {
  if (!axis) x = x.reshape({-1});
  // An empty list has no dtype of its own.
  if (indices.size() == 0) indices = indices.astype(int64);
  std::vector<Selector> selectors(core::resolve_axis(axis.value_or(0), x.ndim(), "take"), Slice{});
  selectors.emplace_back(indices.dtype() == boolean ? indices.astype(uint8) : std::move(indices));
  return get_items(std::move(x), std::move(selectors));
}

Array take_along_axis(Array x, Array indices, std::int64_t axis) {
  const size_t along = core::resolve_axis(axis, x.ndim(), "take_along_axis");
  Layout firsts = detail::Internals::view(x).layout;
  const int64_t length = std::exchange(firsts.shape[along], 1);
  const auto shape = core::common_shape(firsts.shape, indices.shape());
  if (!shape || indices.ndim() != x.ndim()) {
    throw ValueError(
        fmt::format("take_along_axis: indices of shape {} do not match shape {} along axis {}",
                    to_string(indices.shape()), to_string(x.shape()), axis));
  }
  Items items{core::broadcast(firsts, *shape, "take_along_axis"),
              {{from_start(std::move(indices), length), length, firsts.strides[along]}}};
  if (core::count(*shape) == 0) return empty(*shape, x.dtype(), x.context());
  return runtime::transform(x, "take_along_axis", [&](Session& session, const View& whole) {
    return expression::gather(to_places(session, whole, std::move(items)).places);
  });
}

Array flatnonzero(Array x) {
  Array flags = (x.dtype() == boolean ? std::move(x) : std::move(x).astype(boolean)).reshape({-1});
  const int64_t length = flags.size();
  const auto count = sum(flags).item<int64_t>();
  Session session(flags.context(), "nonzero");
  const View result = session.allocate({count}, int64);
  if (count == 0) return session.give(result);
  View chosen = session.take(flags);
  View places =
      kernels::scan(converted(chosen, count <= INT32_MAX ? int32 : int64), 0, {}, Scalar(0));
  session.scatter(result, {result, std::move(places)},
                  expression::positions(session.context(), length), std::move(chosen));
  return session.give(result);
}

std::vector<Array> nonzero(Array x) {
  const Shape shape = x.shape();
  if (shape.empty()) throw ValueError("nonzero: an array of no dimensions has no coordinates");
  return unravel(flatnonzero(std::move(x)), shape);
}

}  // namespace tilewright
