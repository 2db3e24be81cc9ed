"""Element types, and their counterparts in NumPy."""

from __future__ import annotations

import enum
import functools
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt


class DType(enum.Enum):
    """The type of an array's elements. It equals NumPy's dtype of that name, and the name."""

    bool_ = "bool"
    int8 = "int8"
    int16 = "int16"
    int32 = "int32"
    int64 = "int64"
    uint8 = "uint8"
    uint16 = "uint16"
    uint32 = "uint32"
    uint64 = "uint64"
    float16 = "float16"
    bfloat16 = "bfloat16"
    float32 = "float32"
    float64 = "float64"

    @property
    def name(self) -> str:
        """NumPy's name."""
        return self._value_

    @property
    def itemsize(self) -> int:
        """Bytes per element."""
        return 2 if self is DType.bfloat16 else self.dtype.itemsize

    @property
    def kind(self) -> str:
        """NumPy's letter: b, i, u or f."""
        return "f" if self is DType.bfloat16 else self.dtype.kind

    @property
    def dtype(self) -> np.dtype[Any]:
        """NumPy's dtype; through this attribute NumPy accepts ours. bfloat16 needs ml_dtypes."""
        found = numpy_dtype(self)
        if found is None:
            raise TypeError("NumPy has no bfloat16 unless ml_dtypes is installed")
        return found

    def __eq__(self, other: object) -> bool:
        try:
            return other is not None and self is as_dtype(other)
        except (TypeError, ValueError):
            return NotImplemented

    def __hash__(self) -> int:
        return hash(self._value_)

    def __str__(self) -> str:
        return self._value_

    def __repr__(self) -> str:
        return f"tilewright.{self._value_}"


DTypeLike: TypeAlias = "DType | npt.DTypeLike"

_BY_NAME = {each.value: each for each in DType}
_BY_CODE = {np.dtype(name).str[1:]: each for name, each in _BY_NAME.items() if name != "bfloat16"}


def as_dtype(dtype: Any) -> DType:
    """The dtype that a name, a NumPy dtype or a Python type stands for. Raises TypeError."""
    if isinstance(dtype, DType):
        return dtype
    if isinstance(dtype, str) and dtype in _BY_NAME:
        return _BY_NAME[dtype]
    known = np.dtype(dtype)
    found = _BY_CODE.get(known.str[1:]) or _BY_NAME.get(known.name)
    if found is None:
        raise TypeError(f"dtype {known} is not supported; choose from {', '.join(_BY_NAME)}")
    return found


@functools.cache
def numpy_dtype(dtype: DType) -> np.dtype[Any] | None:
    """None for bfloat16 if ml_dtypes is not installed."""
    if dtype is DType.bfloat16:
        try:
            import ml_dtypes  # noqa: F401 (importing it teaches NumPy the name)
        except ImportError:
            return None
    return np.dtype(dtype.name)
