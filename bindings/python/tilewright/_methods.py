"""Array's methods that are also functions, and its attributes in NumPy and the array API."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

from . import _elementwise, _inspection, _manipulation, _products, _reductions, _searching
from ._arguments import Dims, Operand, Place
from ._core import Array, _functions
from ._host import asarray


def _hidden_from_numpy(function: Callable[..., Any]) -> Callable[..., Any]:
    """`np.clip(a)` and its kin call the method of their name, yet must give NumPy's own arrays."""

    @functools.wraps(function)
    def method(self: Array, *arguments: Any, **options: Any) -> Any:
        if sys._getframe(1).f_globals.get("__name__", "").startswith("numpy."):
            return getattr(self.numpy(), function.__name__)(*arguments, **options)
        return function(self, *arguments, **options)

    return method


def reshape(self: Array, *shape: Dims) -> Array:
    """A view where the strides allow one, else a copy. One extent may be -1."""
    return _functions.reshape(self, shape[0] if len(shape) == 1 else shape)


def transpose(self: Array, *axes: Dims | None) -> Array:
    """A view with the axes in this order; by default, reversed."""
    return _functions.transpose(self, axes[0] if len(axes) == 1 else axes or None)


def sort(self: Array, axis: int = -1, kind: str | None = None, *, stable: bool = True) -> None:
    """Sorts in place."""
    _functions.store(self, _searching.sort(self, axis))


def fill(self: Array, value: Operand) -> None:
    """Sets every element."""
    self[...] = value


def to_device(self: Array, device: Place, /, *, stream: None = None) -> Array:
    """The array itself if it is in that context; else a copy there."""
    if stream is not None:
        raise ValueError("to_device takes no stream")
    return asarray(self, device=device)


_ATTRIBUTES = {
    "device": property(lambda self: self.context, doc="The context."),
    "mT": property(_manipulation.matrix_transpose),
    "itemsize": property(lambda self: self.dtype.itemsize, doc="The bytes of an element."),
    "nbytes": property(lambda self: self.size * self.itemsize, doc="The bytes of all elements."),
    "strides": property(
        lambda self: tuple(each * self.itemsize for each in self._strides), doc="In bytes."
    ),
}
_METHODS: list[Callable[..., Any]] = [
    reshape, transpose, sort, fill, to_device, _inspection.astype, _manipulation.flatten,
    _manipulation.ravel, _manipulation.diagonal, _products.dot, _products.trace, _reductions.sum,
    _reductions.prod, _reductions.mean, _reductions.norm, _reductions.any, _reductions.all,
    _reductions.max, _reductions.min, _reductions.argmax, _reductions.argmin, _reductions.cumsum,
]  # fmt: skip
_HIDDEN_METHODS: list[Callable[..., Any]] = [
    _elementwise.clip, _elementwise.round, _manipulation.repeat, _manipulation.squeeze,
    _manipulation.swapaxes, _reductions.cumprod, _reductions.std, _reductions.var,
    _searching.argsort, _searching.nonzero, _searching.searchsorted, _searching.take,
]  # fmt: skip
_METHODS += map(_hidden_from_numpy, _HIDDEN_METHODS)

for _name, _member in (_ATTRIBUTES | {each.__name__: each for each in _METHODS}).items():
    setattr(Array, _name, _member)
