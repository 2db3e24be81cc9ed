"""Products of vectors, matrices and tensors."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import numpy as np

from ._arguments import Operand, into
from ._core import Array, _functions
from ._dtypes import DTypeLike

__all__ = ["cross", "dot", "einsum", "matmul", "outer", "tensordot", "trace", "vecdot"]

Precision: TypeAlias = Literal["ieee", "tf32x3", "tf32"]


def dot(
    a: Operand, b: Operand, precision: Precision | None = None, *, out: Array | None = None
) -> Array:
    """Sums over the last axis of `a` and the second to last of `b`."""
    return into(out, _functions.dot(a, b, precision))


def matmul(
    a: Operand,
    b: Operand,
    precision: Precision | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """Multiplies stacks of matrices, whose batches broadcast. The sums go straight to `dtype`."""
    if dtype is None:
        return into(out, _functions.matmul(a, b, precision))
    return into(out, _functions.matmul_as(dtype, a, b, precision))


def outer(a: Operand, b: Operand, /, out: Array | None = None) -> Array:
    """The matrix of all products of two flattened arrays' elements."""
    return into(out, _functions.outer(a, b))


def vecdot(x1: Operand, x2: Operand, /, *, axis: int = -1) -> Array:
    """The dot products of the lines along an axis. The other axes broadcast."""
    return _functions.vecdot(x1, x2, axis)


def tensordot(a: Operand, b: Operand, axes: Any = 2) -> Array:
    """Sums over two lists of axes, or over so many of the last of `a` and the first of `b`."""
    if not np.iterable(axes):
        axes = range(-axes, 0), range(axes)
    of_a, of_b = axes
    return _functions.tensordot(a, b, of_a, of_b)


def einsum(
    subscripts: str, /, *operands: Operand, out: Array | None = None, optimize: Any = None
) -> Array:
    """Einstein's summation, as in "bij,bjk->bik". `optimize` changes nothing."""
    return into(out, _functions.einsum(subscripts, operands))


def cross(a: Operand, b: Operand, /, *, axis: int = -1) -> Array:
    """The cross products of the vectors of length 3 along an axis."""
    return _functions.cross(a, b, axis)


def trace(
    a: Operand, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None
) -> Array:
    """The sum along a diagonal."""
    return _functions.trace(a, offset, axis1, axis2, dtype)
