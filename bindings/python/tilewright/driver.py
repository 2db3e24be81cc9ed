"""Platforms, devices and queues under ISAAC's names."""

from __future__ import annotations

from ._core import Context, Device, default_context, devices, find_device, set_default_context
from ._core import enqueue as enqueue
from ._core import platforms as _platforms

#: OpenCL's CL_QUEUE_PROFILING_ENABLE.
PROFILING_ENABLE = 2

get_platforms = _platforms


class Defaults:
    """Changing either setting replaces the default context. Existing arrays keep theirs."""

    def __init__(self) -> None:
        self._queue_properties = 0

    @property
    def device(self) -> int:
        """The default device's index. A Device, or part of a name, can be assigned too."""
        return devices().index(default_context().device)

    @device.setter
    def device(self, choice: int | str | Device) -> None:
        chosen = choice if isinstance(choice, Device) else find_device(str(choice))
        if chosen != default_context().device:
            set_default_context(context(chosen))

    @property
    def queue_properties(self) -> int:
        """0 or PROFILING_ENABLE, for the default context and for those that `context` makes."""
        return self._queue_properties

    @queue_properties.setter
    def queue_properties(self, properties: int) -> None:
        if properties not in (0, PROFILING_ENABLE):
            raise ValueError(f"queue_properties must be 0 or PROFILING_ENABLE, not {properties!r}")
        if properties != self._queue_properties:
            self._queue_properties = properties
            set_default_context(context(default_context().device))


default = Defaults()


def context(device: Device) -> Context:
    """A new context, whose queue has `default.queue_properties`."""
    return Context(device, profiling=default.queue_properties == PROFILING_ENABLE)
