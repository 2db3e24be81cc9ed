"""The less common kinds of argument, which the extension module hands over to be read."""

from __future__ import annotations

import contextlib
import numbers
import operator
from typing import Any, TypeAlias

import numpy as np

from ._core import Array
from ._dtypes import DType
from ._dtypes import as_dtype as as_dtype
from ._foreign import is_foreign as is_foreign
from ._foreign import operate as operate
from ._foreign import operate_in_place as operate_in_place
from ._host import array, refuse_masked
from ._proxy import resolve

# A Python number, with its dtype if it is strong.
Number: TypeAlias = tuple[bool | int | float, DType | None]


def scalar(obj: Any) -> Number:
    """A number that is not exactly one of Python's."""
    obj = resolve(obj)
    if isinstance(obj, (np.generic, np.ndarray, Array)) and obj.ndim == 0:
        refuse_masked(obj)
        dtype = as_dtype(obj.dtype)
        return (float(obj) if dtype.kind == "f" else obj.item()), dtype
    if isinstance(obj, numbers.Integral):
        return int(obj), None
    if isinstance(obj, numbers.Real):
        return float(obj), None
    raise TypeError(f"expected a real number, not {type(obj).__name__}")


def array_beside(obj: Any, beside: Array | None) -> Array:
    """Host data in the context of the array that it meets."""
    obj = resolve(obj, beside)
    if isinstance(obj, Array):
        return obj
    if beside is None:
        return array(obj)
    # Python's floats would lose digits on their way through float32.
    exact = beside.dtype is DType.float64 and np.asarray(obj).dtype == np.float64
    return array(obj, DType.float64 if exact else None, beside.context)


def compared_with(obj: Any, beside: Array) -> Array:
    """`array_beside`, but Python's floats keep their digits beside integers too."""
    obj = resolve(obj, beside)
    if isinstance(obj, Array) or beside.dtype.kind == "f" or not beside.context.device.has_float64:
        return array_beside(obj, beside)
    return array_beside(np.asanyarray(obj), beside)


def operand(obj: Any, beside: Array | None) -> Array | Number | None:
    """An operator's other operand; None for a type that may know better what to do."""
    if is_foreign(obj):
        return None
    obj = resolve(obj, beside)
    return scalar(obj) if _is_number(obj) else array_beside(obj, beside)


def stored(obj: Any, target: Array) -> Array | Number:
    """The value of `target[...] = obj`."""
    if obj is None:
        raise TypeError("None cannot be stored in an array")
    obj = resolve(obj, target)
    if isinstance(obj, Array):
        return obj
    return scalar(obj) if _is_number(obj) else array(obj, target.dtype, target.context)


def expression(obj: Any) -> Array:
    """What `enqueue` or `explain` is given, if not a statement or an array."""
    resolved = resolve(obj)
    if not isinstance(resolved, Array):
        raise TypeError(f"expected an array or a statement, not {type(obj).__name__}")
    return resolved


def selector(obj: Any, indexed: Array) -> int | Array:
    """An index that is none of Python's basic ones."""
    obj = resolve(obj, indexed)
    if not isinstance(obj, (bool, np.bool_)):
        with contextlib.suppress(TypeError):
            return operator.index(obj)
    if isinstance(obj, Array):
        return obj
    if isinstance(obj, (np.ndarray, np.bool_, bool, list, tuple, range)):
        host = np.asarray(obj)
        is_empty_list = host.size == 0 and not isinstance(obj, np.ndarray)
        if is_empty_list or host.dtype.kind in "biu":
            return array(obj, DType.int64 if is_empty_list else None, indexed.context)
    raise IndexError(
        "only integers, slices, ..., None and arrays of integers or bools are valid indices, "
        f"not this {type(obj).__name__}"
    )


def _is_number(obj: Any) -> bool:
    return isinstance(obj, (np.generic, numbers.Number)) or (
        isinstance(obj, np.ndarray) and obj.ndim == 0
    )
