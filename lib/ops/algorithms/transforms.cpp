// The algorithms in which each element has a result of its own.
#include <tilewright/algorithms.hpp>

#include "ops/algorithms/call.hpp"

namespace tilewright {

using algorithms::Call;
using algorithms::Selection;

namespace {

void copy_as(std::string_view operation, const Vector& in, const Vector& out) {
  Call call(operation, {in, out});
  call.write(out, call.read(in));
}

void transform_as(std::string_view operation, const std::vector<Vector>& inputs, const Vector& out,
                  const Functor& op) {
  Call call(operation, {inputs.front(), inputs.back(), out}, {op});
  call.write(out, call.apply(op, inputs, out.dtype()));
}

void transform_where(std::string_view operation, const std::vector<Vector>& inputs,
                     const Vector& stencil, const Vector& out, const Functor& op,
                     const Functor& predicate) {
  Call call(operation, {inputs.front(), inputs.back(), stencil, out}, {op, predicate});
  Selection selection{.guard = call.apply(predicate, {stencil}, boolean)};
  algorithms::View values = call.apply(op, inputs, out.dtype(), selection);
  call.write(out, std::move(values), std::move(selection));
}

}  // namespace

void sequence(const Vector& out, Scalar start, Scalar step) {
  Call call("sequence", {out});
  call.write(out, expression::progression(expression::positions(call.context(), call.length()),
                                          start, step, out.dtype()));
}

void fill(const Vector& out, Scalar value) {
  Call call("fill", {out});
  call.write(out, expression::repeat_first(expression::constant(call.context(), value, out.dtype()),
                                           {call.length()}));
}

void copy(const Vector& in, const Vector& out) { copy_as("copy", in, out); }

void gather(const Vector& map, const Vector& in, const Vector& out) {
  copy_as("gather", permuted(in, map), out);
}

void scatter(const Vector& in, const Vector& map, const Vector& out) {
  copy_as("scatter", in, permuted(out, map));
}

void tabulate(const Vector& out, const Functor& op) {
  transform_as("tabulate", {counter(Scalar(0, int64))}, out, op);
}

void transform(const Vector& in, const Vector& out, const Functor& op) {
  transform_as("transform", {in}, out, op);
}

void transform_binary(const Vector& in1, const Vector& in2, const Vector& out, const Functor& op) {
  transform_as("transform_binary", {in1, in2}, out, op);
}

void transform_if(const Vector& in, const Vector& out, const Functor& op,
                  const Functor& predicate) {
  transform_where("transform_if", {in}, in, out, op, predicate);
}

void transform_if_stencil(const Vector& in, const Vector& stencil, const Vector& out,
                          const Functor& op, const Functor& predicate) {
  transform_where("transform_if_stencil", {in}, stencil, out, op, predicate);
}

void transform_binary_if_stencil(const Vector& in1, const Vector& in2, const Vector& stencil,
                                 const Vector& out, const Functor& op, const Functor& predicate) {
  transform_where("transform_binary_if_stencil", {in1, in2}, stencil, out, op, predicate);
}

}  // namespace tilewright
