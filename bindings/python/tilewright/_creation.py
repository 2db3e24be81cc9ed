"""Making arrays. With no dtype, floats are float32 and integers int64."""

from __future__ import annotations

from typing import Any

from ._arguments import Dims, Operand, Place, to_context
from ._core import Array, Context, _functions
from ._dtypes import DType, DTypeLike
from ._host import asarray

__all__ = [
    "arange", "empty", "empty_like", "eye", "full", "full_like", "linspace", "meshgrid", "ones",
    "ones_like", "tril", "triu", "zeros", "zeros_like",
]  # fmt: skip


def _or_float(dtype: DTypeLike | None) -> DTypeLike:
    return DType.float32 if dtype is None else dtype


def empty(
    shape: Dims,
    dtype: DTypeLike | None = None,
    context: Context | None = None,
    *,
    device: Place | None = None,
) -> Array:
    """An array whose elements are not set."""
    return _functions.empty(shape, _or_float(dtype), to_context(context, device))


def full(
    shape: Dims,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    context: Context | None = None,
    *,
    device: Place | None = None,
) -> Array:
    """An array of one number."""
    return _functions.full(shape, fill_value, dtype, to_context(context, device))


def zeros(
    shape: Dims,
    dtype: DTypeLike | None = None,
    context: Context | None = None,
    *,
    device: Place | None = None,
) -> Array:
    """An array of zeros."""
    return full(shape, 0, _or_float(dtype), context, device=device)


def ones(
    shape: Dims,
    dtype: DTypeLike | None = None,
    context: Context | None = None,
    *,
    device: Place | None = None,
) -> Array:
    """An array of ones."""
    return full(shape, 1, _or_float(dtype), context, device=device)


def empty_like(a: Operand, dtype: DTypeLike | None = None, *, device: Place | None = None) -> Array:
    """An array with the shape, dtype and context of `a`, whose elements are not set."""
    like = asarray(a)
    return empty(like.shape, like.dtype if dtype is None else dtype, device=device or like.context)


def full_like(
    a: Operand, fill_value: Any, dtype: DTypeLike | None = None, *, device: Place | None = None
) -> Array:
    """An array of one number, with the shape, dtype and context of `a`."""
    like = asarray(a)
    wanted = like.dtype if dtype is None else dtype
    return full(like.shape, fill_value, wanted, device=device or like.context)


def zeros_like(a: Operand, dtype: DTypeLike | None = None, *, device: Place | None = None) -> Array:
    """Zeros with the shape, dtype and context of `a`."""
    return full_like(a, 0, dtype, device=device)


def ones_like(a: Operand, dtype: DTypeLike | None = None, *, device: Place | None = None) -> Array:
    """Ones with the shape, dtype and context of `a`."""
    return full_like(a, 1, dtype, device=device)


def arange(
    start: Any,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike | None = None,
    context: Context | None = None,
    *,
    device: Place | None = None,
) -> Array:
    """Evenly spaced numbers short of `stop`."""
    bounds = (0, start) if stop is None else (start, stop)
    return _functions.arange(*bounds, step, dtype, to_context(context, device))


def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
    context: Context | None = None,
    device: Place | None = None,
) -> Array:
    """`num` evenly spaced numbers from `start` to `stop`, or with no `endpoint`, one step short."""
    return _functions.linspace(
        start, stop, num, endpoint, _or_float(dtype), to_context(context, device)
    )


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    context: Context | None = None,
    *,
    device: Place | None = None,
) -> Array:
    """Ones on the diagonal that lies `k` above the main one."""
    return _functions.eye(N, M, k, _or_float(dtype), to_context(context, device))


def meshgrid(*arrays: Operand, indexing: str = "xy") -> list[Array]:
    """Each vector along its own axis of a grid. "xy" swaps the first two, and "ij" does not."""
    return _functions.meshgrid(arrays, indexing)


def tril(m: Operand, k: int = 0) -> Array:
    """With zeros above the diagonal that lies `k` above the main one."""
    return _functions.tril(m, k)


def triu(m: Operand, k: int = 0) -> Array:
    """With zeros below the diagonal that lies `k` above the main one."""
    return _functions.triu(m, k)
