"""Other spellings of what the extension module offers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ._core import Array, concatenate, empty, full
from ._dtypes import DTypeLike
from ._host import asarray


def join(axis: int, *arrays: Any) -> Array:
    """`concatenate`, as Theano spells it."""
    return concatenate(arrays, axis)


def reshape(a: Any, shape: int | Sequence[int]) -> Array:
    """A view where the strides allow one, else a copy. One extent may be -1."""
    return asarray(a).reshape(shape)


def empty_like(a: Any, dtype: DTypeLike | None = None) -> Array:
    """An array with the shape, dtype and context of `a`, whose elements are not set."""
    like = asarray(a)
    return empty(like.shape, like.dtype if dtype is None else dtype, like.context)


def full_like(a: Any, fill_value: Any, dtype: DTypeLike | None = None) -> Array:
    """An array of one number, with the shape, dtype and context of `a`."""
    like = asarray(a)
    return full(like.shape, fill_value, like.dtype if dtype is None else dtype, like.context)


def zeros_like(a: Any, dtype: DTypeLike | None = None) -> Array:
    """Zeros with the shape, dtype and context of `a`."""
    return full_like(a, 0, dtype)


def ones_like(a: Any, dtype: DTypeLike | None = None) -> Array:
    """Ones with the shape, dtype and context of `a`."""
    return full_like(a, 1, dtype)
