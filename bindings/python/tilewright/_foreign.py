"""Operands of other libraries' types, which get their turn as they would beside NumPy's arrays."""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np

from . import _core
from ._core import Array
from ._host import is_masked_array
from ._proxy import Proxy

# By the name of the ufunc: the method of the right operand that computes it.
_REFLECTED = {
    "add": "__radd__",
    "subtract": "__rsub__",
    "multiply": "__rmul__",
    "divide": "__rtruediv__",
    "floor_divide": "__rfloordiv__",
    "remainder": "__rmod__",
    "divmod": "__rdivmod__",
    "pow": "__rpow__",
    "matmul": "__rmatmul__",
    "bitwise_and": "__rand__",
    "bitwise_or": "__ror__",
    "bitwise_xor": "__rxor__",
    "left_shift": "__rlshift__",
    "right_shift": "__rrshift__",
    "less": "__gt__",
    "less_equal": "__ge__",
    "equal": "__eq__",
    "not_equal": "__ne__",
    "greater": "__lt__",
    "greater_equal": "__le__",
}
_NUMPYS_HANDLER = np.ndarray.__array_ufunc__


def _handler(obj: Any) -> Any:
    return getattr(type(obj), "__array_ufunc__", _NUMPYS_HANDLER)


def handles_ufuncs(obj: Any) -> bool:
    """Whether its type, which is neither ours nor NumPy's, implements `__array_ufunc__`."""
    return _handler(obj) not in (None, _NUMPYS_HANDLER) and not isinstance(obj, (Array, Proxy))


def is_foreign(obj: Any) -> bool:
    """Whether an operator must ask it first, rather than take it for plain numbers."""
    if type(obj) is np.ndarray or isinstance(obj, (Array, np.generic, Proxy)):
        return False
    if _handler(obj) is not _NUMPYS_HANDLER:
        return True
    if isinstance(obj, np.ndarray):
        return not is_masked_array(obj)
    return not isinstance(obj, (list, tuple, range, numbers.Number))


def _reflects(obj: Any, name: str) -> bool:
    """Whether its type has a reflected operator other than that of `object` or `ndarray`."""
    own = (each for each in type(obj).__mro__ if each not in (object, np.ndarray))
    return any(_REFLECTED[name] in vars(each) for each in own)


def operate(name: str, left: Any, right: Any) -> Any:
    """An operator on an Array and a foreign object. One on the left has declined already."""
    other = right if isinstance(left, Array) else left
    if other is right and _reflects(other, name):
        result = getattr(other, _REFLECTED[name])(left)
        if result is not NotImplemented:
            return result
    if handles_ufuncs(other) or isinstance(other, np.ndarray):
        return getattr(np, name)(left, right)
    return _core._functions.matmul(left, right, None) if name == "matmul" else NotImplemented


def operate_in_place(name: str, target: Array, other: Any) -> Any:
    """The same in place. After NotImplemented, Python tries the operator that makes a new value."""
    if handles_ufuncs(other):
        return getattr(np, name)(target, other, out=(target,))
    is_numpys = isinstance(other, np.ndarray)
    if not is_numpys and _reflects(other, name):
        return NotImplemented
    if is_numpys or name == "matmul":
        update = getattr(target, _REFLECTED[name].replace("__r", "__i"))
        return update(np.asarray(other))
    return NotImplemented
