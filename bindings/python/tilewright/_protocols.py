"""The methods by which Array takes part in Python's and NumPy's protocols.

Operators and indexing, where speed matters, are in the extension module.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy.typing as npt

from . import _dlpack, _foreign, _host, _printing, _ufuncs
from ._core import Array
from ._creation import empty
from ._dtypes import as_dtype

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _method(*names: str) -> Callable[[_Function], _Function]:
    def attach(function: _Function) -> _Function:
        for name in names:
            setattr(Array, name, function)
        return function

    return attach


_method("numpy")(_host.to_numpy)
_method("to_host")(_host.to_host)
_method("__str__")(_printing.to_str)
_method("__repr__")(_printing.to_repr)
_method("__array_ufunc__")(_ufuncs.apply_ufunc)
_method("__dlpack__")(_dlpack.to_capsule)
_method("__dlpack_device__")(_dlpack.find_device)


@_method("__array_namespace__")
def _namespace(self: Array, /, *, api_version: str | None = None) -> Any:
    from . import array_api

    if api_version not in (None, "2021.12", "2022.12", "2023.12", array_api.__array_api_version__):
        raise ValueError(f"the array API is offered up to 2024.12, not in version {api_version}")
    return array_api


@_method("__array__")
def _to_ndarray(self: Array, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
    if copy is False:
        raise ValueError("an array on a device cannot become a NumPy array without a copy")
    return self.numpy() if dtype is None else self.numpy().astype(dtype, copy=False)


@_method("tolist")
def _to_list(self: Array) -> Any:
    """The elements as nested lists of Python numbers."""
    return self.numpy().tolist()


@_method("__bool__")
def _to_bool(self: Array) -> bool:
    if self.size != 1:
        raise ValueError(
            f"the truth value of an array of shape {self.shape} is ambiguous; use any or all"
        )
    return bool(self.item())


def _number(self: Array) -> Any:
    if self.size != 1:
        raise TypeError(f"an array of shape {self.shape} cannot be converted to a Python number")
    return self.item()


@_method("__float__")
def _to_float(self: Array) -> float:
    return float(_number(self))


@_method("__complex__")
def _to_complex(self: Array) -> complex:
    return complex(_number(self))


@_method("__int__")
def _to_int(self: Array) -> int:
    return int(_number(self))


@_method("__round__")
def _round(self: Array, digits: int | None = None) -> Any:
    return round(_number(self), digits)


@_method("__index__")
def _to_index(self: Array) -> int:
    if self.ndim != 0 or self.dtype.kind not in "iu":
        raise TypeError(f"an array of {self.dtype} and shape {self.shape} is not an integer")
    return int(self)


@_method("__format__")
def _format(self: Array, specification: str) -> str:
    return format(_number(self), specification) if specification else str(self)


@_method("__len__")
def _length(self: Array) -> int:
    if self.ndim == 0:
        raise TypeError("an array of shape () has no length")
    return self.shape[0]


@_method("__iter__")
def _iterate(self: Array) -> Iterator[Array]:
    return (self[at] for at in range(len(self)))


@_method("__reversed__")
def _iterate_backward(self: Array) -> Iterator[Array]:
    return (self[at] for at in reversed(range(len(self))))


@_method("__contains__")
def _contains(self: Array, value: Any) -> bool:
    matches = self == value
    return isinstance(matches, Array) and bool(matches.any())


@_method("__divmod__")
def _divmod(self: Array, other: Any) -> Any:
    if _foreign.is_foreign(other):
        result = _foreign.operate("divmod", self, other)
        if result is not NotImplemented:
            return result
    return self // other, self % other


@_method("__rdivmod__")
def _reflected_divmod(self: Array, other: Any) -> tuple[Array, Array]:
    return other // self, other % self


@_method("__copy__", "__deepcopy__")
def _copy(self: Array, memo: object = None) -> Array:
    return self.copy()


@_method("__reduce__")
def _pickle(self: Array) -> tuple[Any, ...]:
    # As raw bytes, so that bfloat16 needs ml_dtypes at neither end.
    data = bytearray(self.size * self.dtype.itemsize)
    self._read(data)
    return unpickle, (self.shape, self.dtype.name, data)


def unpickle(shape: tuple[int, ...], dtype: str, data: bytearray) -> Array:
    """Pickles name this function, so it keeps its name and place."""
    result = empty(shape, as_dtype(dtype))
    result._write(data)
    return result
