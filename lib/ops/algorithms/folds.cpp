// The algorithms that combine elements: reductions, scans, and the compaction built on them.
#include <limits>

#include <fmt/core.h>
#include <tilewright/algorithms.hpp>
#include <tilewright/error.hpp>

#include "core/element.hpp"
#include "ops/algorithms/call.hpp"
#include "ops/algorithms/recipe.hpp"

namespace tilewright {

using algorithms::Call;
using algorithms::View;
using expression::converted;
using expression::working_dtype;

namespace {

DType reduction_dtype(const Scalar& init, DType input) {
  const DType own = core::natural_dtype(init);
  const bool is_higher = is_floating(own) ? !is_floating(input) : input == boolean;
  return init.dtype() || is_higher ? own : input;
}

/// The elements of one vector, or else the functor of the vectors, in the sums' working dtype.
View terms(Call& call, const std::vector<Vector>& inputs, const std::optional<Functor>& functor,
           DType dtype) {
  View values = functor ? call.apply(*functor, inputs, dtype) : call.read(inputs.front());
  return converted(converted(std::move(values), dtype), working_dtype(dtype));
}

Array pending_total(std::string_view operation, const std::vector<Vector>& inputs,
                    const std::optional<Functor>& functor, const Scalar& init, const Functor& op) {
  Call call(operation, inputs, {op, functor.value_or(op)});
  const DType dtype =
      reduction_dtype(init, promote_types(inputs.front().dtype(), inputs.back().dtype()));
  const DType working = working_dtype(dtype);
  View values = terms(call, inputs, functor, dtype);
  kernels::Fold fold = call.fold(op, working);
  View result = converted(expression::constant(call.context(), init, dtype), working);
  if (call.length() > 0) {
    View rest = kernels::total(std::move(values), fold);
    result = kernels::combine(std::move(result), std::move(rest), std::move(fold));
  }
  return call.give(converted(std::move(result), dtype));
}

Scalar total(std::string_view operation, const std::vector<Vector>& inputs,
             const std::optional<Functor>& functor, const Scalar& init, const Functor& op) {
  return pending_total(operation, inputs, functor, init, op).item();
}

void scan(std::string_view operation, const Vector& in, const Vector& out,
          const std::optional<Functor>& functor, const std::optional<Scalar>& init,
          const Functor& op) {
  Call call(operation, {in, out}, {op, functor.value_or(op)});
  View values = terms(call, {in}, functor, out.dtype());
  kernels::Fold fold = call.fold(op, values.dtype());
  call.write(out, kernels::scan(std::move(values), 0, std::move(fold), init));
}

int64_t count(std::string_view operation, const Vector& in, const Functor& predicate) {
  detail::check_arity(predicate, 1, operation);
  return total(operation, {transformed(in, boolean, predicate)}, std::nullopt, Scalar(0, int64),
               functors::plus())
      .as<int64_t>();
}

}  // namespace

Scalar reduce(const Vector& in, std::optional<Scalar> init, const Functor& op) {
  return total("reduce", {in}, std::nullopt, init.value_or(0), op);
}

Scalar transform_reduce(const Vector& in, const Functor& unary, Scalar init,
                        const Functor& binary) {
  return total("transform_reduce", {in}, unary, init, binary);
}

Scalar inner_product(const Vector& in1, const Vector& in2, Scalar init) {
  return total("inner_product", {in1, in2}, functors::multiplies(), init, functors::plus());
}

std::int64_t count_if(const Vector& in, const Functor& predicate) {
  return count("count_if", in, predicate);
}

void inclusive_scan(const Vector& in, const Vector& out, const Functor& op) {
  scan("inclusive_scan", in, out, std::nullopt, std::nullopt, op);
}

void exclusive_scan(const Vector& in, const Vector& out, std::optional<Scalar> init,
                    const Functor& op) {
  scan("exclusive_scan", in, out, std::nullopt, init.value_or(0), op);
}

void transform_inclusive_scan(const Vector& in, const Vector& out, const Functor& unary,
                              const Functor& binary) {
  scan("transform_inclusive_scan", in, out, unary, std::nullopt, binary);
}

void transform_exclusive_scan(const Vector& in, const Vector& out, const Functor& unary,
                              Scalar init, const Functor& binary) {
  scan("transform_exclusive_scan", in, out, unary, init, binary);
}

std::int64_t copy_if(const Vector& in, const Vector& out, const Functor& predicate) {
  const int64_t chosen = count("copy_if", in, predicate);
  if (chosen > out.size().value_or(chosen)) {
    throw ValueError(
        fmt::format("copy_if: {} elements do not fit an output of length {}", chosen, *out.size()));
  }
  if (chosen == 0) return 0;

  // The predicate is built twice, since a node that both ends of a scan read would be stored.
  Call call("copy_if", {in}, {out, predicate});
  const DType index = chosen <= std::numeric_limits<std::int32_t>::max() ? int32 : int64;
  algorithms::Selection selection{
      kernels::scan(converted(call.apply(predicate, {in}, boolean), index), 0, {}, Scalar(0)),
      call.apply(predicate, {in}, boolean)};
  call.write(out, call.read(in), std::move(selection));
  return chosen;
}

}  // namespace tilewright
