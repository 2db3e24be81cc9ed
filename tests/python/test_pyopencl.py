"""Sharing with PyOpenCL, both ways."""

import numpy as np
import pytest

import tilewright as tw
from support import assert_same, ramp

cl = pytest.importorskip("pyopencl")
cl_array = pytest.importorskip("pyopencl.array")
cl_tools = pytest.importorskip("pyopencl.tools")


@pytest.fixture(scope="module")
def queue():
    return cl.CommandQueue(cl.Context([tw.to_pyopencl(tw.default_device())]))


def test_their_arrays(queue):
    host, _ = ramp(4, 6)
    theirs = cl_array.to_device(queue, host)
    view = tw.from_pyopencl(theirs[1:, ::2])
    assert view.context.queue == tw.from_pyopencl(queue)
    view += tw.from_pyopencl(theirs)[0, :3]
    host[1:, ::2] += host[0, :3]
    np.testing.assert_array_equal(theirs.get(), host)


def test_our_arrays():
    host, ours = ramp(4, 6)
    earlier = ours + 1
    theirs = tw.to_pyopencl(ours[2])
    theirs.set(np.zeros(6, np.float32))
    assert_same(earlier, host + 1)
    host[2] = 0
    assert_same(ours, host)
    assert tw.from_pyopencl(theirs).context == ours.context
    np.testing.assert_array_equal(tw.to_pyopencl((ours + 1).T).get(), host.T + 1)


def test_contexts_queues_and_events(queue):
    context = tw.from_pyopencl(queue.context)
    assert tw.to_pyopencl(context) == queue.context
    joined = tw.from_pyopencl(cl.CommandQueue(queue.context), context)
    marker = tw.from_pyopencl(cl.enqueue_marker(queue))
    result, events = tw.enqueue(tw.array([1.0], context=context) + 1, joined, [marker])
    tw.to_pyopencl(events[0]).wait()
    assert result.item() == 2


def test_a_pool_does_not_take_back_what_we_show(queue):
    pool = cl_tools.MemoryPool(cl_tools.ImmediateAllocator(queue))
    host, _ = ramp(64)
    ours = tw.from_pyopencl(cl_array.to_device(queue, host, allocator=pool))
    cl_array.to_device(queue, 0 * host, allocator=pool)
    assert_same(ours, host)


def test_what_cannot_be_shared(queue):
    with pytest.raises(TypeError, match="complex64"):
        tw.from_pyopencl(cl_array.empty(queue, 2, np.complex64))
    with pytest.raises(ValueError, match="context"):
        tw.from_pyopencl(cl_array.empty(queue, 2, np.float32), tw.default_context())
    with pytest.raises(TypeError, match="list"):
        tw.to_pyopencl([])
