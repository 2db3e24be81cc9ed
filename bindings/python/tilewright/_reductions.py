"""Reductions, running results, and comparisons of whole arrays."""

from __future__ import annotations

from ._arguments import Dims, Operand, into
from ._core import Array, _functions
from ._dtypes import DTypeLike
from ._host import asarray
from ._inspection import result_type

__all__ = [
    "all", "allclose", "any", "argmax", "argmin", "array_equal", "count_nonzero", "cumprod",
    "cumsum", "cumulative_prod", "cumulative_sum", "diff", "max", "mean", "median", "min", "norm",
    "prod", "std", "sum", "values_eq", "values_eq_approx", "var",
]  # fmt: skip


def _fold(
    name: str,
    a: Operand,
    axis: Dims | None,
    keepdims: bool,
    dtype: DTypeLike | None,
    out: Array | None,
) -> Array:
    fold = getattr(_functions, name)
    # As in NumPy, the terms are added or multiplied in the floats that will hold the result.
    is_real_out = isinstance(out, Array) and out.dtype.kind == "f"
    if dtype is None and out is not None and is_real_out and name in ("sum", "prod", "mean"):
        dtype = result_type(asarray(a), out)
    if dtype is None:
        return into(out, fold(a, axis, keepdims))
    # A position's dtype says nothing of the elements that are compared.
    terms = a if name.startswith("arg") else _functions.astype(a, dtype)
    return into(out, _functions.astype(fold(terms, axis, keepdims), dtype))


def _spread(
    name: str,
    a: Operand,
    axis: Dims | None,
    keepdims: bool,
    ddof: float,
    correction: float,
    dtype: DTypeLike | None,
) -> Array:
    if ddof and correction:
        raise ValueError(f"{name}: give ddof or correction, not both")
    terms = a if dtype is None else _functions.astype(a, dtype)
    result: Array = getattr(_functions, name)(terms, axis, keepdims, ddof or correction)
    return result


def sum(
    a: Operand,
    axis: Dims | None = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The sum; small integers and bools sum to 64 bits."""
    return _fold("sum", a, axis, keepdims, dtype, out)


def prod(
    a: Operand,
    axis: Dims | None = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The product of the elements."""
    return _fold("prod", a, axis, keepdims, dtype, out)


def mean(
    a: Operand,
    axis: Dims | None = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The mean; of integers, as float32."""
    return _fold("mean", a, axis, keepdims, dtype, out)


def norm(
    a: Operand,
    axis: Dims | None = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The Euclidean norm; of a matrix, the Frobenius norm."""
    return _fold("norm", a, axis, keepdims, dtype, out)


def any(
    a: Operand,
    axis: Dims | None = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """Whether any element is nonzero."""
    return _fold("any", a, axis, keepdims, dtype, out)


def all(
    a: Operand,
    axis: Dims | None = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """Whether every element is nonzero."""
    return _fold("all", a, axis, keepdims, dtype, out)


def max(
    a: Operand,
    axis: Dims | None = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The largest element; NaN wins."""
    return _fold("max", a, axis, keepdims, dtype, out)


def min(
    a: Operand,
    axis: Dims | None = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The smallest element; NaN wins."""
    return _fold("min", a, axis, keepdims, dtype, out)


def argmax(
    a: Operand,
    axis: Dims | None = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The first position of the maximum or of a NaN."""
    return _fold("argmax", a, axis, keepdims, dtype, out)


def argmin(
    a: Operand,
    axis: Dims | None = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The first position of the minimum or of a NaN."""
    return _fold("argmin", a, axis, keepdims, dtype, out)


def var(
    a: Operand,
    axis: Dims | None = None,
    *,
    keepdims: bool = False,
    ddof: float = 0,
    correction: float = 0,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The variance: a sum of squares over their count less `ddof`, or `correction`."""
    return into(out, _spread("var", a, axis, keepdims, ddof, correction, dtype))


def std(
    a: Operand,
    axis: Dims | None = None,
    *,
    keepdims: bool = False,
    ddof: float = 0,
    correction: float = 0,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The standard deviation: the square root of `var`."""
    return into(out, _spread("std", a, axis, keepdims, ddof, correction, dtype))


def median(
    a: Operand, axis: Dims | None = None, *, keepdims: bool = False, out: Array | None = None
) -> Array:
    """The middle element, or the mean of the two; NaN wins."""
    return into(out, _functions.median(a, axis, keepdims))


def count_nonzero(a: Operand, axis: Dims | None = None, *, keepdims: bool = False) -> Array:
    """How many elements are not zero."""
    return _functions.count_nonzero(a, axis, keepdims)


def cumsum(
    a: Operand, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> Array:
    """The running sums along an axis, or of the flattened array."""
    return into(out, _functions.cumsum(a, axis, dtype))


def cumulative_sum(
    x: Operand,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """`cumsum`, but only a vector needs no axis, and the result may start with 0."""
    return _functions.cumulative_sum(x, axis, dtype, include_initial)


def cumprod(
    a: Operand, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> Array:
    """The running products along an axis, or of the flattened array."""
    return into(out, _functions.cumprod(a, axis, dtype))


def cumulative_prod(
    x: Operand,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """`cumprod`, but only a vector needs no axis, and the result may start with 1."""
    return _functions.cumulative_prod(x, axis, dtype, include_initial)


def diff(
    a: Operand,
    n: int = 1,
    axis: int = -1,
    prepend: Operand | None = None,
    append: Operand | None = None,
) -> Array:
    """The differences of neighbours along an axis, taken `n` times."""
    return _functions.diff(a, n, axis, prepend, append)


def allclose(
    a: Operand, b: Operand, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds everywhere."""
    return _functions.allclose(a, b, rtol, atol, equal_nan)


def array_equal(a1: Operand, a2: Operand, equal_nan: bool = False) -> bool:
    """Whether the shapes and all elements are equal."""
    return _functions.array_equal(a1, a2, equal_nan)


def values_eq(a: Operand, b: Operand, /) -> bool:
    """Whether two arrays' shapes, dtypes and elements are equal. NaN equals NaN."""
    return _functions.values_eq(a, b)


def values_eq_approx(
    a: Operand, b: Operand, rtol: float | None = None, atol: float | None = None
) -> bool:
    """`values_eq`, but floats need only satisfy |a - b| <= atol + rtol * |b|."""
    return _functions.values_eq_approx(a, b, rtol, atol)
