"""The array API's `linalg` extension, and NumPy's `norm`, as far as they need no factorization."""

from __future__ import annotations

from typing import Literal

from ._arguments import Dims, Operand
from ._core import Array, _functions
from ._dtypes import DTypeLike
from ._host import asarray
from ._manipulation import matrix_transpose
from ._products import cross, matmul, outer, tensordot, vecdot

__all__ = [
    "cross", "diagonal", "matmul", "matrix_norm", "matrix_power", "matrix_transpose", "norm",
    "outer", "tensordot", "trace", "vecdot", "vector_norm",
]  # fmt: skip


def diagonal(x: Operand, /, *, offset: int = 0) -> Array:
    """A view of a diagonal of each matrix in the last two axes."""
    return _functions.diagonal(x, offset, -2, -1)


def trace(x: Operand, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """The sum along a diagonal of each matrix in the last two axes."""
    return _functions.trace(x, offset, -2, -1, dtype)


def matrix_power(x: Operand, n: int, /) -> Array:
    """Each square matrix to a power that is not negative."""
    return _functions.matrix_power(x, n)


def vector_norm(
    x: Operand, /, *, axis: Dims | None = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """`sum(abs(x) ** ord) ** (1 / ord)`, and its limits at 0 and at infinity."""
    return _functions.vector_norm(x, axis, keepdims, ord)


def matrix_norm(
    x: Operand, /, *, keepdims: bool = False, ord: float | Literal["fro"] | None = "fro"
) -> Array:
    """Of each matrix in the last two axes. `ord` is "fro", 1, -1, inf or -inf."""
    if isinstance(ord, str) and ord != "fro":
        raise ValueError(f"matrix_norm: the order {ord!r} is not offered; it needs a factorization")
    return _functions.matrix_norm(x, keepdims, None if ord == "fro" else ord)


def norm(
    x: Operand,
    ord: float | Literal["fro"] | None = None,
    axis: int | tuple[int, ...] | None = None,
    keepdims: bool = False,
) -> Array:
    """`vector_norm` along one axis, and `matrix_norm` along two."""
    array = asarray(x)
    if ord is None or ord == "fro":
        return _functions.norm(array, axis, keepdims)
    axes = range(array.ndim) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    if len(axes) == 1:
        return vector_norm(array, axis=axes, keepdims=keepdims, ord=ord)
    result = matrix_norm(_functions.moveaxis(array, axes, (-2, -1)), ord=ord)
    return _functions.expand_dims(result, axes) if keepdims else result
