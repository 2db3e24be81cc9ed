"""Sharing devices, contexts, queues, events and arrays with PyOpenCL, with no copies.

PyOpenCL's wheel has an ICD loader of its own. Handles pass between loaders, since each handle
carries its driver's table of functions.
"""

from __future__ import annotations

from typing import Any

from . import _core
from ._core import Array, Context, Device, Event, Queue
from ._dtypes import as_dtype

# Allocations from PyOpenCL's pools that our arrays show. Retaining the OpenCL buffer is not enough:
# the pool hands it out again as soon as the Python object goes.
_pooled: dict[int, Any] = {}


def from_pyopencl(obj: Any, context: Context | None = None) -> Any:
    """Our view of a PyOpenCL device, context, queue, event or array.

    A queue joins `context`, or else is the default queue of a context of its own. An array belongs
    to `context`, or else to its queue's. Work that PyOpenCL has enqueued on it comes first.
    """
    import pyopencl as cl
    import pyopencl.array

    if isinstance(obj, cl.Device):
        return _core._adopt_device(obj.int_ptr)
    if isinstance(obj, cl.Context):
        return _core._adopt_context(obj.int_ptr)
    if isinstance(obj, cl.CommandQueue):
        return _core._adopt_queue(obj.int_ptr, context)
    if isinstance(obj, cl.Event):
        return _core._adopt_event(obj.int_ptr)
    if isinstance(obj, pyopencl.array.Array):
        return _adopt_array(obj, context)
    raise TypeError(f"from_pyopencl: a {type(obj).__name__} cannot be shared")


def to_pyopencl(obj: Device | Context | Queue | Event | Array) -> Any:
    """PyOpenCL's view of a device, context, queue, event or array.

    An array is evaluated, as are the expressions that read it, and comes with its context's default
    queue. Later writes by PyOpenCL are not seen: evaluate what reads the array before each.
    """
    import pyopencl as cl
    import pyopencl.array

    kinds = {Device: cl.Device, Context: cl.Context, Queue: cl.CommandQueue, Event: cl.Event}
    if type(obj) in kinds and not isinstance(obj, Array):
        return kinds[type(obj)].from_int_ptr(obj.int_ptr)
    if not isinstance(obj, Array):
        raise TypeError(f"to_pyopencl: a {type(obj).__name__} cannot be shared")

    queue, dtype = to_pyopencl(obj.context.queue), obj.dtype.dtype
    if obj.size == 0:
        return pyopencl.array.Array(queue, obj.shape, dtype)
    buffer = cl.Buffer.from_int_ptr(obj._native())
    strides = tuple(stride * dtype.itemsize for stride in obj._strides)
    shared = pyopencl.array.Array(
        queue, obj.shape, dtype, data=buffer, offset=obj._offset * dtype.itemsize, strides=strides
    )
    # PyOpenCL orders work by events, which is what an out-of-order queue needs.
    shared.add_event(cl.enqueue_marker(queue))
    return shared


def _adopt_array(source: Any, context: Context | None) -> Array:
    import pyopencl as cl

    dtype = as_dtype(source.dtype)
    if not source.dtype.isnative:
        raise TypeError(f"from_pyopencl: dtype {source.dtype} is not in the host's byte order")
    if context is None:
        has_queue = source.queue is not None
        context = (
            from_pyopencl(source.queue).context if has_queue else from_pyopencl(source.context)
        )
    if source.size == 0:
        return _core._functions.empty(source.shape, dtype, context)
    if not isinstance(source.base_data, cl.MemoryObjectHolder):
        raise TypeError(f"from_pyopencl: a {type(source.base_data).__name__} is not a buffer")
    if any(step % dtype.itemsize for step in (*source.strides, source.offset)):
        raise ValueError(
            f"from_pyopencl: strides {source.strides} and offset {source.offset} "
            f"are not whole elements of {dtype}"
        )

    source.finish()
    if source.queue is not None and source.queue.int_ptr != context.queue.int_ptr:
        source.queue.finish()
    strides = [stride // dtype.itemsize for stride in source.strides]
    offset = source.offset // dtype.itemsize
    result = _core._adopt(source.base_data.int_ptr, source.shape, dtype, context, strides, offset)
    _keep_from_pool(source.base_data)
    return result


def _keep_from_pool(buffer: Any) -> None:
    import pyopencl as cl

    for address, kept in list(_pooled.items()):
        if kept.get_info(cl.mem_info.REFERENCE_COUNT) == 1:
            _pooled.pop(address, None)
    if not isinstance(buffer, cl.MemoryObject):
        _pooled[buffer.int_ptr] = buffer
