"""NumPy's ufuncs on our arrays: `np.exp(a)` and `ndarray + a` stay on the device."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._core import Array, _functions
from ._foreign import handles_ufuncs
from ._products import matmul

# Some ufuncs go by two names, so they are looked up as objects.
_COUNTERPARTS = {np.matmul: matmul} | {
    getattr(np, name): getattr(_functions, name) for name in _functions.arities if hasattr(np, name)
}


def apply_ufunc(_: Array, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
    """What has no counterpart here is computed by NumPy, on copies."""
    others = [each for each in (*inputs, *options.get("out", ())) if handles_ufuncs(each)]
    # Returning NotImplemented would end in TypeError with a type that knows only NumPy's arrays, as
    # pandas' do. If it declines ours here, it gets the copies below.
    for other in others:
        result = other.__array_ufunc__(ufunc, method, *inputs, **options)
        if result is not NotImplemented:
            return result
    if method == "__call__" and not others and not options and ufunc in _COUNTERPARTS:
        return _COUNTERPARTS[ufunc](*inputs)
    if method == "at" and isinstance(inputs[0], Array):
        return NotImplemented
    outputs = options.pop("out", ())
    options = {name: _on_host(value) for name, value in options.items()}
    if not outputs:
        return getattr(ufunc, method)(*map(_on_host, inputs), **options)

    copies = tuple(map(_on_host, outputs))
    result = getattr(ufunc, method)(*map(_on_host, inputs), out=copies, **options)
    for output, copy in zip(outputs, copies, strict=True):
        if isinstance(output, Array):
            output[...] = copy
    return outputs[0] if len(outputs) == 1 else result


def _on_host(value: Any) -> Any:
    return value.numpy() if isinstance(value, Array) else value
