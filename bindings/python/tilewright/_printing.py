"""Arrays as text, laid out by NumPy and under its print options."""

from __future__ import annotations

from typing import Any

import numpy as np
import numpy.typing as npt

from ._core import Array
from ._dtypes import DType


def to_str(array: Array) -> str:
    return str(_fetch(array)) if array.ndim == 0 else _lay_out(array, " ", "")


def to_repr(array: Array) -> str:
    hidden = array.size == 0 or array.size > np.get_printoptions()["threshold"]
    shape = f", shape={array.shape}" if hidden else ""
    return f"Array({_lay_out(array, ', ', 'Array(')}{shape}, dtype={array.dtype})"


def _lay_out(array: Array, separator: str, prefix: str) -> str:
    options = np.get_printoptions()
    if array.size <= options["threshold"]:
        return np.array2string(_fetch(array), separator=separator, prefix=prefix)
    corners = _corners(array, options["edgeitems"], 0)
    return np.array2string(corners, separator=separator, prefix=prefix, threshold=0)


def _corners(array: Array, edge: int, axis: int) -> npt.NDArray[Any]:
    """Only what gets printed, and one element to stand for the gap in each long axis."""
    if axis == array.ndim:
        return _fetch(array)
    extent = array.shape[axis]
    if extent <= 2 * edge:
        return _corners(array, edge, axis + 1)
    before = (slice(None),) * axis
    ends = (slice(edge + 1), slice(extent - edge, None))
    return np.concatenate([_corners(array[(*before, end)], edge, axis + 1) for end in ends], axis)


def _fetch(array: Array) -> npt.NDArray[Any]:
    host = array.numpy()
    return host.astype(np.float32) if array.dtype is DType.bfloat16 else host
