#include <algorithm>

#include <tilewright/elementwise.hpp>
#include <tilewright/execution.hpp>
#include <tilewright/reductions.hpp>

#include "runtime/session.hpp"
#include "templates/reduce/reduction.hpp"
#include "templates/scan/folds.hpp"

namespace tilewright {

using expression::apply;
using expression::converted;
using expression::Op;
using expression::working_dtype;
using kernels::ReducedAxes;
using kernels::Reduction;
using runtime::Session;
using runtime::View;

namespace {

DType sum_dtype(DType dtype) {
  return is_floating(dtype) ? dtype : is_unsigned_integer(dtype) ? uint64 : int64;
}
DType mean_dtype(DType dtype) { return is_floating(dtype) ? dtype : float32; }

/// Folds `x` as `dtype`. The 16-bit floats are rounded to once, at the end.
Array fold(Array& x, const Axes& axes, bool keepdims, std::string_view name, Reduction reduction,
           DType dtype) {
  const ReducedAxes reduced(x.shape(), axes, keepdims, name);
  return runtime::transform(x, name, [&](Session&, View view) {
    View result = reduced.fold(converted(std::move(view), working_dtype(dtype)), reduction);
    return reduction.finds_position ? result : converted(std::move(result), dtype);
  });
}

/// `finish(context, sum of prepare(x), count)`, in floating point.
template <class Prepare, class Finish>
Array real_sum(Array& x, const Axes& axes, bool keepdims, std::string_view name,
               const Prepare& prepare, const Finish& finish) {
  const ReducedAxes reduced(x.shape(), axes, keepdims, name);
  const DType dtype = mean_dtype(x.dtype());
  return runtime::transform(x, name, [&](Session& session, View view) {
    View terms = prepare(session.context(), converted(std::move(view), working_dtype(dtype)));
    return converted(
        finish(session.context(), reduced.fold(std::move(terms), {Op::add}), reduced.count()),
        dtype);
  });
}

/// `finish(context, variance)`.
template <class Finish>
Array spread(Array& x, const Axes& axes, bool keepdims, double ddof, std::string_view name,
             const Finish& finish) {
  const ReducedAxes lines(x.shape(), axes, true, name);
  return real_sum(
      x, axes, keepdims, name,
      [&](const Context& context, const View& terms) {
        View mean = apply(context, Op::divide, lines.fold(terms, {Op::add}), Scalar(lines.count()));
        return apply(context, Op::square, apply(context, Op::subtract, terms, std::move(mean)));
      },
      [&](const Context& context, View total, int64_t count) {
        const Scalar freedom(std::max(static_cast<double>(count) - ddof, 0.0));
        return finish(context, apply(context, Op::divide, std::move(total), freedom));
      });
}

Array accumulate(Array& x, std::optional<int64_t> axis, std::optional<DType> wanted,
                 std::string_view name, Op op) {
  if (!axis || x.ndim() == 0) x = x.reshape({-1});
  const size_t along = core::resolve_axis(axis.value_or(0), x.ndim(), name);
  const DType dtype = wanted.value_or(sum_dtype(x.dtype()));
  return runtime::transform(x, name, [&](Session&, View view) {
    // As in NumPy, the terms take a dtype that is asked for before they are combined.
    if (wanted) view = converted(std::move(view), dtype);
    return converted(kernels::scan(converted(std::move(view), working_dtype(dtype)), along, {op}),
                     dtype);
  });
}

}  // namespace

Array sum(Array x, const Axes& axes, bool keepdims) {
  return fold(x, axes, keepdims, "sum", {Op::add}, sum_dtype(x.dtype()));
}
Array prod(Array x, const Axes& axes, bool keepdims) {
  return fold(x, axes, keepdims, "prod", {Op::multiply}, sum_dtype(x.dtype()));
}
Array any(Array x, const Axes& axes, bool keepdims) {
  return fold(x, axes, keepdims, "any", {Op::add}, boolean);
}
Array all(Array x, const Axes& axes, bool keepdims) {
  return fold(x, axes, keepdims, "all", {Op::multiply}, boolean);
}
Array max(Array x, const Axes& axes, bool keepdims) {
  return fold(x, axes, keepdims, "max", {Op::maximum}, x.dtype());
}
Array min(Array x, const Axes& axes, bool keepdims) {
  return fold(x, axes, keepdims, "min", {Op::minimum}, x.dtype());
}
Array argmax(Array x, const Axes& axes, bool keepdims) {
  return fold(x, axes, keepdims, "argmax", {Op::maximum, true}, x.dtype());
}
Array argmin(Array x, const Axes& axes, bool keepdims) {
  return fold(x, axes, keepdims, "argmin", {Op::minimum, true}, x.dtype());
}

Array mean(Array x, const Axes& axes, bool keepdims) {
  return real_sum(
      x, axes, keepdims, "mean", [](const Context&, View terms) { return terms; },
      [](const Context& context, View total, int64_t count) {
        return apply(context, Op::divide, std::move(total), Scalar(count));
      });
}

Array var(Array x, const Axes& axes, bool keepdims, double ddof) {
  return spread(x, axes, keepdims, ddof, "var",
                [](const Context&, View variance) { return variance; });
}

Array std(Array x, const Axes& axes, bool keepdims, double ddof) {
  return spread(x, axes, keepdims, ddof, "std", [](const Context& context, View variance) {
    return apply(context, Op::sqrt, std::move(variance));
  });
}

Array norm(Array x, const Axes& axes, bool keepdims) {
  return real_sum(
      x, axes, keepdims, "norm",
      [](const Context& context, View terms) {
        return apply(context, Op::square, std::move(terms));
      },
      [](const Context& context, View total, int64_t) {
        return apply(context, Op::sqrt, std::move(total));
      });
}

Array cumsum(Array x, std::optional<std::int64_t> axis, std::optional<DType> dtype) {
  return accumulate(x, axis, dtype, "cumsum", Op::add);
}
Array cumprod(Array x, std::optional<std::int64_t> axis, std::optional<DType> dtype) {
  return accumulate(x, axis, dtype, "cumprod", Op::multiply);
}

bool values_eq(const Array& a, const Array& b) {
  if (a.shape() != b.shape() || a.dtype() != b.dtype()) return false;
  return all(is_floating(a.dtype()) ? (a == b) | (isnan(a) & isnan(b)) : a == b).item<bool>();
}

bool values_eq_approx(const Array& a, const Array& b, std::optional<double> rtol,
                      std::optional<double> atol) {
  const DType dtype = a.dtype();
  if (a.shape() != b.shape() || dtype != b.dtype() || !is_floating(dtype)) return values_eq(a, b);
  const double relative = rtol.value_or(dtype == float16 ? 1e-3 : dtype == bfloat16 ? 1e-2 : 1e-5);
  const double absolute = atol.value_or(dtype == float16    ? 1e-3
                                        : dtype == bfloat16 ? 1e-2
                                        : dtype == float32  ? 1e-5
                                                            : 1e-8);
  const Array x = a.astype(working_dtype(dtype));
  const Array y = b.astype(working_dtype(dtype));
  const Array close = isfinite(x) & isfinite(y) & (abs(x - y) <= absolute + relative * abs(y));
  return all(close | (x == y) | (isnan(x) & isnan(y))).item<bool>();
}

}  // namespace tilewright
