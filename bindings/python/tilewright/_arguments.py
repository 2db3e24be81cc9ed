"""The kinds of argument that the array functions share."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy.typing as npt

from ._core import Array, Context, Device, _functions, default_context

Operand: TypeAlias = Array | npt.ArrayLike
Dims: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
# What the array API calls a device.
Place: TypeAlias = Context | Device

_RISING_KINDS = "buif"


@functools.cache
def _context_on(device: Device) -> Context:
    return Context(device)


def to_context(context: Context | None, device: Place | None = None) -> Context:
    """The context that a function's `context` or `device` names; with neither, the default."""
    place = context if device is None else device
    if context is not None and device is not None and context != device:
        raise ValueError("give a context or a device, not both")
    if isinstance(place, Context):
        return place
    if place is not None and not isinstance(place, Device):
        raise TypeError(f"expected a Context or a Device, not {type(place).__name__}")
    default = default_context()
    return default if place is None or place == default.device else _context_on(place)


def into(out: Any, result: Array, broadcasts: bool = False) -> Array:
    """The result, or else `out`, once the result is written to it by NumPy's rules.

    The caller must have no further use for `result`.
    """
    if out is None:
        return result
    target = out[0] if isinstance(out, tuple) and len(out) == 1 else out
    if not isinstance(target, Array):
        raise TypeError(f"out must be a Tilewright array, not {type(target).__name__}")
    if result.ndim > target.ndim or (result.shape != target.shape and not broadcasts):
        raise ValueError(f"a result of shape {result.shape} does not fit an out of {target.shape}")
    if _RISING_KINDS.index(result.dtype.kind) > _RISING_KINDS.index(target.dtype.kind):
        raise TypeError(f"a result of {result.dtype} cannot be stored in an out of {target.dtype}")
    _functions.store(target, result)
    return target
