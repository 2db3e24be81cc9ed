"""The elementwise functions that take more than operands."""

from __future__ import annotations

from typing import overload

from ._arguments import Operand, into
from ._core import Array, _functions
from ._creation import zeros_like
from ._host import asarray

__all__ = ["clamp", "clip", "conj", "imag", "isclose", "real", "round", "where"]


@overload
def where(condition: Operand, /) -> tuple[Array, ...]: ...
@overload
def where(condition: Operand, x1: Operand, x2: Operand, /) -> Array: ...
def where(
    condition: Operand, x1: Operand | None = None, x2: Operand | None = None, /
) -> Array | tuple[Array, ...]:
    """`x1` where `condition` holds, else `x2`. With neither, it is `nonzero`."""
    if x1 is None and x2 is None:
        return tuple(_functions.nonzero(condition))
    if x1 is None or x2 is None:
        raise TypeError("where takes both values, or neither")
    return _functions.where(condition, x1, x2)


def clip(
    a: Operand,
    min: Operand | None = None,
    max: Operand | None = None,
    out: Array | None = None,
    *,
    a_min: Operand | None = None,
    a_max: Operand | None = None,
) -> Array:
    """`minimum(maximum(a, min), max)`. Either bound may be None."""
    low, high = a_min if min is None else min, a_max if max is None else max
    return into(out, _functions.clip(a, low, high), broadcasts=True)


clamp = clip


def round(a: Operand, decimals: int = 0, out: Array | None = None) -> Array:
    """To so many decimal places. A tie goes to the even neighbour."""
    return into(out, _functions.round(a, decimals))


def isclose(
    a: Operand, b: Operand, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    """Whether `|a - b| <= atol + rtol * |b|`. An infinity is close only to itself."""
    return _functions.isclose(a, b, rtol, atol, equal_nan)


def real(x: Operand, /) -> Array:
    """The array itself, since no dtype is complex."""
    return asarray(x)


def conj(x: Operand, /) -> Array:
    """A copy, since no dtype is complex."""
    return asarray(x, copy=True)


def imag(x: Operand, /) -> Array:
    """Zeros, since no dtype is complex."""
    return zeros_like(x)
