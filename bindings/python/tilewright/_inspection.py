"""The array API's questions about dtypes and devices."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arguments import Operand, Place, to_context
from ._core import Array, Context, _functions, default_context, devices
from ._dtypes import DType, DTypeLike, as_dtype
from ._host import asarray

__all__ = [
    "__array_namespace_info__",
    "astype",
    "can_cast",
    "finfo",
    "iinfo",
    "isdtype",
    "result_type",
]

# The standard's kinds of dtype, by NumPy's letters.
_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "",
    "numeric": "iuf",
}
# The bits of each float's fraction and of its exponent.
_FLOAT_BITS = {
    DType.float16: (10, 5),
    DType.bfloat16: (7, 8),
    DType.float32: (23, 8),
    DType.float64: (52, 11),
}


@dataclass(frozen=True)
class FloatInfo:
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType

    @property
    def tiny(self) -> float:
        return self.smallest_normal


@dataclass(frozen=True)
class IntegerInfo:
    bits: int
    max: int
    min: int
    dtype: DType


def _dtype_of(obj: Any) -> DType:
    return as_dtype(obj.dtype if isinstance(obj, (Array, np.ndarray, np.generic)) else obj)


def astype(
    x: Operand, dtype: DTypeLike, *, copy: bool = True, device: Place | None = None
) -> Array:
    """The elements converted, as a new array. With `copy=False`, it may be `x` itself."""
    if copy and device is None:
        return _functions.astype(x, dtype)
    return asarray(x, dtype, device=device, copy=copy or None)


def can_cast(from_: DTypeLike | Array, to: DTypeLike, /) -> bool:
    """Whether `to` has every value of the other dtype, by NumPy's rule."""
    return bool(np.can_cast(_dtype_of(from_).dtype, as_dtype(to).dtype))


def result_type(*arrays_and_dtypes: Any) -> DType:
    """The dtype of their sum. Python's numbers count only if they are of a higher kind."""
    weak_dtypes = {bool: DType.bool_, int: DType.int64, float: DType.float32}
    weak = [weak_dtypes[type(each)] for each in arrays_and_dtypes if type(each) in weak_dtypes]
    strong = [_dtype_of(each) for each in arrays_and_dtypes if type(each) not in weak_dtypes]
    if not arrays_and_dtypes:
        raise ValueError("result_type takes at least one array or dtype")
    promoted = [
        functools.reduce(_functions.promote_types, each, DType.bool_) for each in (strong, weak)
    ]
    return max(promoted, key=lambda dtype: {"b": 0, "f": 2}.get(dtype.kind, 1))


def isdtype(dtype: DTypeLike, kind: Any) -> bool:
    """Whether it is a dtype, of a kind such as "integral", or any of a tuple of those."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if not isinstance(kind, str):
        return as_dtype(dtype) is as_dtype(kind)
    if kind not in _KINDS:
        raise ValueError(f"the kind must be one of {', '.join(_KINDS)}, not {kind!r}")
    return as_dtype(dtype).kind in _KINDS[kind]


def finfo(type: DTypeLike | Array, /) -> FloatInfo:
    """The limits of a floating dtype."""
    dtype = _dtype_of(type)
    if dtype not in _FLOAT_BITS:
        raise ValueError(f"finfo: {dtype} is no floating dtype")
    fraction, exponent = _FLOAT_BITS[dtype]
    eps, bias = 2.0**-fraction, 2 ** (exponent - 1) - 1
    largest = (2 - eps) * 2.0**bias
    return FloatInfo(8 * dtype.itemsize, eps, largest, -largest, 2.0 ** (1 - bias), dtype)


def iinfo(type: DTypeLike | Array, /) -> IntegerInfo:
    """The limits of an integer dtype."""
    dtype = _dtype_of(type)
    limits = np.iinfo(dtype.dtype)
    return IntegerInfo(limits.bits, limits.max, limits.min, dtype)


class __array_namespace_info__:
    """What the library and its devices offer. The standard's device is a `Context` here."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 8}

    def default_device(self) -> Context:
        return default_context()

    def devices(self) -> list[Context]:
        return [to_context(None, each) for each in devices()]

    def default_dtypes(self, *, device: Place | None = None) -> dict[str, DType | None]:
        return {
            "real floating": DType.float32,
            "complex floating": None,
            "integral": DType.int64,
            "indexing": DType.int64,
        }

    def dtypes(self, *, device: Place | None = None, kind: Any = None) -> dict[str, DType]:
        """Those of the standard, which has no 16-bit floats."""
        left_out = {DType.float16, DType.bfloat16}
        if not to_context(None, device).device.has_float64:
            left_out.add(DType.float64)
        return {
            each.name: each
            for each in DType
            if each not in left_out and (kind is None or isdtype(each, kind))
        }
