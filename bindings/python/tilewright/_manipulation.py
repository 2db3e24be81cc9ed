"""Rearranging, joining and splitting arrays."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ._arguments import Dims, Operand, into
from ._core import Array, _functions, evaluate
from ._host import asarray

__all__ = [
    "array_split", "broadcast_arrays", "broadcast_shapes", "broadcast_to", "concat", "concatenate",
    "diag", "diagonal", "expand_dims", "flatten", "flip", "hstack", "join", "matrix_transpose",
    "moveaxis", "pad", "permute_dims", "ravel", "repeat", "reshape", "roll", "sliding_window_view",
    "specify_shape", "split", "squeeze", "stack", "swapaxes", "tile", "transpose", "unstack",
    "vstack",
]  # fmt: skip


def reshape(a: Operand, shape: Dims, *, copy: bool | None = None) -> Array:
    """A view where the strides allow one, else a copy. One extent may be -1.

    `copy=True` asks for a copy, and `copy=False` raises ValueError in place of making one.
    """
    if copy is None:
        return _functions.reshape(a, shape)
    source = asarray(a, copy=copy)
    if not copy:
        evaluate(source)
    result = _functions.reshape(source, shape)
    if result.is_pending and not copy:
        raise ValueError(f"reshape: strides {source.strides} allow no view of shape {result.shape}")
    return result


def ravel(a: Operand) -> Array:
    """The elements as a vector: a view where the strides allow one."""
    return _functions.reshape(a, -1)


def flatten(a: Operand) -> Array:
    """The elements as a new vector."""
    return _functions.flatten(a)


def transpose(a: Operand, axes: Dims | None = None) -> Array:
    """A view with the axes in this order; by default, reversed."""
    return _functions.transpose(a, axes)


permute_dims = transpose


def matrix_transpose(x: Operand, /) -> Array:
    """A view with the last two axes swapped."""
    return _functions.matrix_transpose(x)


def swapaxes(a: Operand, axis1: int, axis2: int) -> Array:
    """A view with two axes swapped."""
    return _functions.swapaxes(a, axis1, axis2)


def moveaxis(a: Operand, source: Dims, destination: Dims) -> Array:
    """A view with some axes moved to new places."""
    return _functions.moveaxis(a, source, destination)


def expand_dims(a: Operand, axis: Dims = 0) -> Array:
    """A view with a unit axis at each of these places."""
    return _functions.expand_dims(a, axis)


def squeeze(a: Operand, axis: Dims | None = None) -> Array:
    """A view without these unit axes; by default, without all."""
    return _functions.squeeze(a, axis)


def flip(m: Operand, axis: Dims | None = None) -> Array:
    """A view that is reversed along these axes; by default, along all."""
    return _functions.flip(m, axis)


def broadcast_to(array: Operand, shape: Dims) -> Array:
    """A view that repeats the array. It cannot be written to."""
    return _functions.broadcast_to(array, shape)


def broadcast_arrays(*arrays: Operand) -> list[Array]:
    """Views of the arrays in the shape that all broadcast to."""
    return _functions.broadcast_arrays(arrays)


def broadcast_shapes(*shapes: Dims) -> tuple[int, ...]:
    """The shape that all broadcast to."""
    return _functions.broadcast_shapes(shapes)


def diag(v: Operand, k: int = 0) -> Array:
    """Of a matrix, a view of a diagonal; of a vector, a new diagonal matrix."""
    return _functions.diag(v, k)


def diagonal(a: Operand, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A view in which a last axis, along their diagonal, takes the place of two."""
    return _functions.diagonal(a, offset, axis1, axis2)


def sliding_window_view(x: Operand, window_shape: Dims, axis: Dims | None = None) -> Array:
    """A view of every window, in further axes at the end. Windows overlap: do not write to them."""
    return _functions.sliding_window_view(x, window_shape, axis)


def concatenate(arrays: Iterable[Operand], axis: int | None = 0, out: Array | None = None) -> Array:
    """Joins arrays along an existing axis, or with None, their flattened elements."""
    if axis is None:
        return concatenate(map(ravel, arrays), 0, out)
    return into(out, _functions.concatenate(arrays, axis))


concat = concatenate


def join(axis: int, *arrays: Operand) -> Array:
    """`concatenate`, as Theano spells it."""
    return concatenate(arrays, axis)


def stack(arrays: Iterable[Operand], axis: int = 0, out: Array | None = None) -> Array:
    """Joins arrays of one shape along a new axis."""
    return into(out, _functions.stack(arrays, axis))


def vstack(tup: Iterable[Operand]) -> Array:
    """Joins arrays along the first axis, with vectors as rows."""
    return _functions.vstack(tup)


def hstack(tup: Iterable[Operand]) -> Array:
    """Joins arrays along the second axis, or vectors end to end."""
    return _functions.hstack(tup)


def unstack(x: Operand, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view for each index along an axis."""
    return tuple(_functions.unstack(x, axis))


def split(ary: Operand, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """Views of the parts between some indices along an axis, or of so many parts of one length."""
    cut = _functions.split_at if np.ndim(indices_or_sections) else _functions.split
    return cut(ary, indices_or_sections, axis)


def array_split(ary: Operand, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """`split`, but the first parts may be one longer than the others."""
    cut = _functions.split_at if np.ndim(indices_or_sections) else _functions.array_split
    return cut(ary, indices_or_sections, axis)


def roll(a: Operand, shift: Dims, axis: Dims | None = None) -> Array:
    """Shifted along some axes, with what leaves at one end coming in at the other."""
    return _functions.roll(a, shift, axis)


def tile(A: Operand, reps: Dims) -> Array:
    """Copies of the whole, so many along each of the last axes."""
    return _functions.tile(A, reps)


def repeat(a: Operand, repeats: Operand, axis: int | None = None) -> Array:
    """Each part along an axis, or each flattened element, so many times over."""
    return _functions.repeat(a, repeats, axis)


def pad(
    array: Operand, pad_width: Any, mode: str = "constant", *, constant_values: float = 0
) -> Array:
    """With a border round each axis: "constant", "edge", "reflect", "symmetric" or "wrap"."""
    widths = np.atleast_2d(pad_width)
    pairs = np.broadcast_to(widths, (len(widths), 2)).tolist()
    return _functions.pad(array, pairs, mode, constant_values)


def specify_shape(a: Operand, shape: Sequence[int | None]) -> Array:
    """`a` if it has this shape, where None matches any extent; else ValueError."""
    checked = _functions.specify_shape(a, shape)
    return a if isinstance(a, Array) else checked
