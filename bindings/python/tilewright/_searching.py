"""Indexing by arrays, sorting, and what is built on them.

Every sort is stable. NaN is greater than all numbers, and -0 equals 0.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ._arguments import Operand, into
from ._convert import compared_with
from ._core import Array, _functions
from ._host import asarray

__all__ = [
    "argsort", "argwhere", "bincount", "flatnonzero", "histogram", "nonzero", "searchsorted",
    "sort", "sort_by_key", "take", "take_along_axis", "top_k", "unique", "unique_all",
    "unique_counts", "unique_inverse", "unique_values",
]  # fmt: skip


class TopKResult(NamedTuple):
    values: Array
    indices: Array


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


def take(a: Operand, indices: Operand, axis: int | None = None, out: Array | None = None) -> Array:
    """The parts of `a` at these indices along an axis, or those of its flattened elements."""
    return into(out, _functions.take(a, indices, axis))


def take_along_axis(arr: Operand, indices: Operand, axis: int = -1) -> Array:
    """From each line along the axis, the elements that the same line of `indices` names."""
    return _functions.take_along_axis(arr, indices, axis)


def nonzero(a: Operand) -> tuple[Array, ...]:
    """The coordinates of the elements that are not zero, with an array for each axis."""
    return tuple(_functions.nonzero(a))


def argwhere(a: Operand) -> Array:
    """The same, with a row for each element."""
    return _functions.stack(nonzero(a), 1)


def flatnonzero(a: Operand) -> Array:
    """The row-major positions of the elements that are not zero."""
    return _functions.flatnonzero(a)


def sort(
    a: Operand,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool = True,
) -> Array:
    """A new array, sorted along an axis. `kind` and `stable` change nothing."""
    return _functions.sort(a, axis, descending)


def argsort(
    a: Operand,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool = True,
) -> Array:
    """The indices along the axis that the elements of `sort` had."""
    return _functions.argsort(a, axis, descending)


def sort_by_key(
    keys: Operand, values: Operand, axis: int = -1, *, descending: bool = False
) -> tuple[Array, Array]:
    """The keys as `sort` gives them, and values of their shape, which move with them."""
    return _functions.sort_by_key(keys, values, axis, descending)


def top_k(a: Operand, k: int, axis: int = -1, *, largest: bool = True) -> TopKResult:
    """The `k` largest elements along an axis, or the smallest, and their indices."""
    return TopKResult(*_functions.top_k(a, k, axis, largest))


def searchsorted(
    a: Operand, v: Operand, side: str = "left", sorter: Operand | None = None
) -> Array:
    """For each value, the first or the last index at which it could be put into a sorted vector."""
    if side not in ("left", "right"):
        raise ValueError(f"searchsorted: the side must be left or right, not {side!r}")
    keys = compared_with(a, v) if isinstance(v, Array) else asarray(a)
    if sorter is not None:
        keys = take(keys, sorter)
    return _functions.searchsorted(keys, compared_with(v, keys), side == "right")


def unique(
    ar: Operand,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    equal_nan: bool = True,
) -> Any:
    """The distinct elements in rising order, and whichever others of `unique_all` are asked for."""
    values, *others = _functions.find_unique(ar, return_index or return_inverse, equal_nan)
    wanted = zip(others, (return_index, return_inverse, return_counts), strict=True)
    results = [each for each, is_wanted in wanted if is_wanted]
    return (values, *results) if results else values


def unique_all(x: Operand, /) -> UniqueAllResult:
    """The distinct elements, their first places, each element's index among them, and their counts.

    Here and in the three functions below, each NaN is distinct.
    """
    return UniqueAllResult(*_functions.find_unique(x, True, False))


def unique_counts(x: Operand, /) -> UniqueCountsResult:
    """The distinct elements, and how often each occurs."""
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: Operand, /) -> UniqueInverseResult:
    """The distinct elements, and each element's index among them."""
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: Operand, /) -> Array:
    """The distinct elements."""
    return _functions.find_unique(x, False, False)[0]


def bincount(x: Operand, /, weights: Operand | None = None, minlength: int = 0) -> Array:
    """How often each of 0, 1, 2, ... occurs in a vector, or the sum of its weights there."""
    return _functions.bincount(x, weights, minlength)


def histogram(
    a: Operand,
    bins: Any = 10,
    range: tuple[float, float] | None = None,
    density: bool = False,
    weights: Operand | None = None,
) -> tuple[Array, Array]:
    """The count in each bin, and the bins' edges. `bins` is their number, or those edges."""
    elements = asarray(a)
    if np.ndim(bins):
        edges = compared_with(bins, elements)
    else:
        edges = _functions.histogram_bin_edges(
            elements, bins, *((None, None) if range is None else range)
        )
    return _functions.histogram(elements, edges, weights, density), edges
