// The algorithms that work on runs of equal keys, or that leave elements out in place.
#include <fmt/core.h>
#include <tilewright/algorithms.hpp>
#include <tilewright/elementwise.hpp>
#include <tilewright/error.hpp>
#include <tilewright/execution.hpp>
#include <tilewright/indexing.hpp>
#include <tilewright/manipulation.hpp>

#include "ops/algorithms/call.hpp"
#include "ops/algorithms/recipe.hpp"
#include "ops/composed/parts.hpp"

namespace tilewright {

using algorithms::Call;

namespace {

/// The keys as an array, with the length and the context of the vectors beside them.
Array keys_beside(std::string_view operation, const Vector& keys, std::vector<Vector> others) {
  others.push_back(keys);
  const auto [context, length] = [&] {
    const Call call(operation, others);
    return std::pair(call.context(), call.length());
  }();
  return keys.array(length, context);
}

/// Whether each key starts a segment.
Array find_heads(std::string_view operation, const Array& keys, const Functor& equal) {
  const Array first = composed::as_array(true, boolean, keys.context());
  return concatenate({broadcast_to(first, {std::min<int64_t>(keys.size(), 1)}),
                      !algorithms::holds(operation, equal, keys[Slice{0, -1}], keys[Slice{1}])});
}

Array scan_within(std::string_view operation, const Vector& in, const Array& heads, DType dtype,
                  const Functor& op) {
  Call call(operation, {in, heads}, {op});
  const DType working = expression::working_dtype(dtype);
  return call.give(kernels::scan_segments(converted(converted(call.read(in), dtype), working),
                                          call.read(heads), call.fold(op, working)));
}

/// Writes to the start of a vector that is long enough.
void copy_to_start(const Array& elements, const Vector& out) {
  const int64_t count = elements.size();
  if (count > 0) copy(elements, permuted(out, counter(Scalar(0, int64), count)));
}

int64_t keep_where(const Vector& vector, const Array& elements, Array is_kept) {
  const Array kept = get_items(elements, {std::move(is_kept)});
  copy_to_start(kept, vector);
  return kept.size();
}

}  // namespace

void inclusive_scan_by_key(const Vector& keys, const Vector& in, const Vector& out,
                           const Functor& equal, const Functor& op) {
  constexpr std::string_view name = "inclusive_scan_by_key";
  const Array heads = find_heads(name, keys_beside(name, keys, {in, out}), equal);
  copy(scan_within(name, in, heads, out.dtype(), op), out);
}

// That is the inclusive scan of the elements one place on, with `init` at each head.
void exclusive_scan_by_key(const Vector& keys, const Vector& in, const Vector& out,
                           std::optional<Scalar> init, const Functor& equal, const Functor& op) {
  constexpr std::string_view name = "exclusive_scan_by_key";
  const Array heads = find_heads(name, keys_beside(name, keys, {in, out}), equal);
  const Array terms =
      where(heads, composed::as_array(init.value_or(0), out.dtype(), heads.context()),
            roll(in.array(heads.size(), heads.context()), {1}).astype(out.dtype()));
  copy(scan_within(name, terms, heads, out.dtype(), op), out);
}

std::int64_t reduce_by_key(const Vector& keys, const Vector& in, const Vector& keys_out,
                           const Vector& out, const Functor& equal, const Functor& op) {
  constexpr std::string_view name = "reduce_by_key";
  const Array all = keys_beside(name, keys, {in});
  const Array heads = find_heads(name, all, equal);
  const Array starts = flatnonzero(heads);
  const int64_t count = starts.size();
  for (const Vector* each : {&keys_out, &out}) {
    if (count <= each->size().value_or(count)) continue;
    throw ValueError(fmt::format("{}: {} segments do not fit an output of length {}", name, count,
                                 *each->size()));
  }
  // Each segment ends just before the next one starts, and the last at -1.
  const Array totals = take(scan_within(name, in, heads, out.dtype(), op), roll(starts, {-1}) - 1);
  const Array firsts = take(all, starts);
  evaluate(totals, firsts);
  copy_to_start(totals, out);
  copy_to_start(firsts, keys_out);
  return count;
}

std::int64_t unique(const Vector& vector, const Functor& equal) {
  const Array elements = vector.array();
  return keep_where(vector, elements, find_heads("unique", elements, equal));
}

std::int64_t remove_if(const Vector& vector, const Functor& predicate) {
  detail::check_arity(predicate, 1, "remove_if");
  return keep_where(vector, vector.array(), !transformed(vector, boolean, predicate).array());
}

}  // namespace tilewright
