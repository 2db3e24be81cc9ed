"""DLPack. Other libraries' elements come and go by a copy on the host."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._arguments import Place
from ._core import Array, devices
from ._host import asarray

# DLPack's types of device.
_CPU, _OPENCL = 1, 4


def find_device(self: Array, /) -> tuple[int, int]:
    """OpenCL, and the device's index."""
    return _OPENCL, devices().index(self.context.device)


def to_capsule(
    self: Array,
    /,
    *,
    stream: None = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> Any:
    """A capsule with a copy of the elements on the host."""
    if copy is False or dl_device not in (None, (_CPU, 0), find_device(self)):
        raise BufferError("an array is exported only as a copy on the host")
    # NumPy 2.0 knows no versions.
    options: dict[str, Any] = {} if max_version is None else {"max_version": max_version}
    return self.numpy().__dlpack__(stream=stream, **options)


def from_dlpack(x: Any, /, *, device: Place | None = None, copy: bool | None = None) -> Array:
    """The elements of any array that DLPack can export. Only Tilewright's own need no copy."""
    if not isinstance(x, Array):
        on_host = x.__dlpack_device__()[0] == _CPU
        x = np.from_dlpack(x) if on_host else np.from_dlpack(x, device="cpu")
    return asarray(x, device=device, copy=copy)
