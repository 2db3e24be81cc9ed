"""Copies between the host and the device."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
import numpy.typing as npt

from ._arguments import Place, to_context
from ._core import Array, Context, _functions
from ._dtypes import DType, DTypeLike, as_dtype, numpy_dtype
from ._proxy import resolve
from ._rounding import without_false_ties


def array(
    obj: Any,
    dtype: DTypeLike | None = None,
    context: Context | None = None,
    *,
    device: Place | None = None,
) -> Array:
    """A new array with the values of a number, nested lists, a NumPy array or another array.

    Python's floats become float32; NumPy's arrays and scalars keep their dtype.
    """
    obj = resolve(obj)
    wanted = None if dtype is None else as_dtype(dtype)
    context = context if device is None else to_context(context, device)
    if isinstance(obj, Array):
        wanted = wanted or obj.dtype
        if context is None or context == obj.context:
            return obj.astype(wanted).copy()

    refuse_masked(obj)
    if wanted is DType.bfloat16:
        obj = without_false_ties(obj)
        if numpy_dtype(wanted) is None:
            return array(obj, DType.float32, context).astype(wanted).copy()
    if wanted is None:
        obj, wanted = _with_natural_dtype(obj)
    host = np.asarray(obj, dtype=wanted.dtype, order="C")
    if wanted is DType.bool_:
        # NumPy takes any nonzero byte for True, as in Pillow's masks, but kernels expect 1.
        host = np.asarray(host.view(np.uint8) != 0)
    result = _functions.empty(host.shape, wanted, to_context(context))
    result._write(_bytes_of(host))
    return result


def asarray(
    obj: Any,
    dtype: DTypeLike | None = None,
    context: Context | None = None,
    *,
    device: Place | None = None,
    copy: bool | None = None,
) -> Array:
    """`obj` itself if it is an array of this dtype and context; else as `array`.

    `copy=True` asks for a new array, and `copy=False` raises ValueError in place of making one.
    """
    obj = resolve(obj)
    context = context if device is None else to_context(context, device)
    is_there = isinstance(obj, Array) and context in (None, obj.context)
    result: Array = obj
    if is_there and not copy and (dtype is None or obj.dtype is as_dtype(dtype)):
        return result
    if copy is False:
        raise ValueError("asarray: this takes a copy, and copy is False")
    return (
        result.astype(obj.dtype if dtype is None else dtype)
        if is_there
        else array(obj, dtype, context)
    )


def is_masked_array(obj: Any) -> bool:
    # In this order, since naming np.ma imports it.
    is_subclass = isinstance(obj, np.ndarray) and type(obj) is not np.ndarray
    return is_subclass and isinstance(obj, np.ma.MaskedArray)


def refuse_masked(obj: Any) -> None:
    """A masked array stands for its data only while it hides none of them."""
    if is_masked_array(obj) and obj.mask.any():
        raise TypeError(
            "an array on a device has no mask, and this one has masked elements; "
            "pass its .filled(value) or its .data"
        )


def to_numpy(source: Array) -> npt.NDArray[Any]:
    """Waits, and copies the elements into a new NumPy array.

    Without ml_dtypes, bfloat16 comes back as float32, which holds it exactly.
    """
    dtype = numpy_dtype(source.dtype)
    if dtype is None:
        return to_numpy(source.astype(DType.float32))
    host = np.empty(source.shape, dtype)
    source._read(_bytes_of(host))
    return host


def to_host(source: Array, begin: int = 0, end: int = -1) -> npt.NDArray[Any]:
    """ThrustRTC's `numpy()`: the elements from `begin` to before `end`; -1 means all the rest."""
    whole = (begin, end) == (0, -1)
    return to_numpy(source if whole else source[checked_range(begin, end, len(source))])


def checked_range(begin: int, end: int, size: int | None) -> slice:
    """ThrustRTC's bounds as a slice. With no `size`, only a given `end` bounds it."""
    start, stop = operator.index(begin), size if end == -1 else operator.index(end)
    bounds = [each for each in (0, start, stop, size) if each is not None]
    if bounds != sorted(bounds):
        length = "" if size is None else f" of {size} elements"
        raise IndexError(f"the range from {begin} to {end} does not lie in a vector{length}")
    return slice(start, stop)


def _bytes_of(host: npt.NDArray[Any]) -> npt.NDArray[np.uint8]:
    return host.reshape(-1).view(np.uint8)


def _with_natural_dtype(obj: Any) -> tuple[npt.NDArray[Any], DType]:
    host = np.asarray(obj)
    if host.dtype == object and host.size > 0 and all(type(each) is int for each in host.flat):
        raise OverflowError(f"{max(host.flat, key=abs)} is out of range for int64 and uint64")
    dtype = as_dtype(host.dtype)
    return host, DType.float32 if dtype is DType.float64 and not _has_float64(obj) else dtype


def _has_float64(obj: Any) -> bool:
    """Whether float64 was asked for: Python's own floats do not ask."""
    if isinstance(obj, (list, tuple)):
        return any(_has_float64(each) for each in obj if type(each) is not float)
    return type(obj) is not float and bool(np.asarray(obj).dtype.str[1:] == "f8")
