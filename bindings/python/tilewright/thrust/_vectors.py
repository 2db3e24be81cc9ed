"""Vectors in memory, and what the virtual ones have in common."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from .. import _core
from .._core import Array, Context, _Scalar, _Vector
from .._creation import zeros
from .._dtypes import DType, DTypeLike
from .._host import array, asarray, checked_range
from .._proxy import Proxy
from ._keywords import thrust_keywords
from ._scalars import c_name, element_type

Vector: TypeAlias = "Array | VirtualVector"


class Size(int):
    """A length that is read as NumPy's `v.size`, or as ThrustRTC's `v.size()`."""

    def __call__(self) -> int:
        return int(self)


class DVVector(Array):
    """An array of one dimension, with ThrustRTC's methods beside its own."""

    def __init__(self, elements: Array) -> None:
        if elements.ndim != 1:
            raise ValueError(f"a vector has one dimension, not shape {elements.shape}")
        super().__init__(elements)

    @property
    def size(self) -> Size:
        return Size(len(self))

    def name_elem_cls(self) -> str:
        """The C name of the elements' type."""
        return c_name(self.dtype)

    def range(self, begin: int = 0, end: int = -1) -> DVVector:
        """A view of the elements from `begin` to before `end`; -1 means all the rest."""
        return DVVector(self[checked_range(begin, end, len(self))])


class VirtualVector(Proxy):
    """A vector that takes no memory. Each use reads the arrays under it afresh.

    It has an array's operators and methods, which act on the elements as they are then.
    """

    def __init__(self, handle: _Vector) -> None:
        self._handle = handle

    @property
    def dtype(self) -> DType:
        return self._handle.dtype

    @property
    def size(self) -> Size:
        """-1 if it matches any length."""
        return Size(-1 if self._handle.size is None else self._handle.size)

    def name_elem_cls(self) -> str:
        """The C name of the elements' type."""
        return c_name(self.dtype)

    def range(self, begin: int = 0, end: int = -1) -> VirtualVector:
        """A view of the elements from `begin` to before `end`; -1 means all the rest."""
        part = checked_range(begin, end, self._handle.size)
        size = None if part.stop is None else part.stop - part.start
        positions = _core._counter(_Scalar(np.int64(part.start)), size)
        return VirtualVector(_core._permuted(self._handle, positions))

    def to_host(self, begin: int = 0, end: int = -1) -> npt.NDArray[Any]:
        """Waits, and copies the elements of `range(begin, end)` into a NumPy array."""
        return (self if (begin, end) == (0, -1) else self.range(begin, end))._resolve(None).numpy()

    def _resolve(self, beside: Array | None) -> Array:
        if beside is None:
            return self._handle.array()
        takes_length = self._handle.size is None and beside.ndim > 0
        return self._handle.array(beside.shape[-1] if takes_length else None, beside.context)

    def _update(self, value: Any) -> VirtualVector:
        result = asarray(value)
        if result.dtype.kind == "f" and self.dtype.kind != "f":
            raise TypeError(f"a result of {result.dtype} cannot be stored in {self.dtype}")
        _core._copy(vector(result), self._handle)
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(Array, name):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        if self._handle.size is None:
            raise AttributeError(f"a vector that matches any length has no {name}; give it one")
        return getattr(self._resolve(None), name)

    def __getitem__(self, key: Any) -> Array:
        elements = self._resolve(None)[key]
        # Never a view: only some virtual vectors could give one.
        return elements.astype(elements.dtype)

    def __len__(self) -> int:
        if self._handle.size is None:
            raise TypeError("a vector that matches any length has no len()")
        return self._handle.size

    def __iter__(self) -> Iterator[Array]:
        return iter(self._resolve(None))

    def __bool__(self) -> bool:
        return bool(self._resolve(None))

    def __repr__(self) -> str:
        size = "any length" if self._handle.size is None else self._handle.size
        return f"<{type(self).__name__} of {self.name_elem_cls()}, {size}>"


def vector(v: Vector) -> _Vector:
    """The library's handle to an argument that must be a vector."""
    if isinstance(v, VirtualVector):
        return v._handle
    if not isinstance(v, Array):
        # A copy of host data would lose what is written to it.
        raise TypeError(f"expected a device vector or a virtual vector, not {type(v).__name__}")
    return _Vector(v)


@thrust_keywords
def device_vector(type: DTypeLike, n: int, *, context: Context | None = None) -> DVVector:
    """A vector of `n` zeros."""
    return DVVector(zeros(operator.index(n), element_type(type), context))


@thrust_keywords
def device_vector_from_list(
    list: Iterable[Any], type: DTypeLike, *, context: Context | None = None
) -> DVVector:
    """A vector of these numbers."""
    return DVVector(array([*list], element_type(type), context))


@thrust_keywords
def device_vector_from_numpy(a: npt.ArrayLike, *, context: Context | None = None) -> DVVector:
    """A copy of a NumPy array of one dimension, with its dtype."""
    return DVVector(array(a, context=context))
