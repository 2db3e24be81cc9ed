"""The differences from NumPy that python.md lists, and what a statement reads afresh."""

import numpy as np
import pytest

import tilewright as tw
from support import assert_same, ramp


@pytest.mark.parametrize(
    ("view", "part"),
    [
        (lambda a: a[:, 0].ravel(), np.s_[:, 0]),
        (lambda a: tw.broadcast_to(a[1], (5, 3))[4], np.s_[1]),
        (tw.diag, np.diag_indices(3)),
    ],
    ids=["ravel", "broadcast_to", "diag"],
)
def test_views_that_write_the_original(view, part):
    host, a = ramp(3, 3)
    view(a)[...] = host[part] = 99
    assert_same(a, host)


def test_a_new_array_is_row_major():
    host, a = ramp(2, 3)
    total, expected = a.T + 1, np.ascontiguousarray(host.T + 1)
    total.reshape(-1)[1] = expected.reshape(-1)[1] = 99
    assert_same(total, expected)


def test_what_numpy_refuses_or_rounds_otherwise():
    assert float(tw.array([[2.5]])) == 2.5
    assert tw.arange(0, 2, 0.5, tw.int32).tolist() == [0, 0, 1, 1]
    with np.errstate(all="raise"):
        assert (tw.array([1.0]) / 0).item() == np.inf


@pytest.mark.parametrize(
    "make",
    [tw.Array.copy, tw.array, tw.diag, lambda a: tw.concatenate([a, a]), lambda a: tw.stack([a])],
    ids=["copy", "array", "diag", "concatenate", "stack"],
)
def test_a_statement_sees_writes_to_a_new_array_that_it_reads(make):
    made = make(ramp(3)[1])
    statement = tw.assign(tw.empty_like(made), made * 2)
    made[...] = 5
    assert_same(tw.enqueue(statement)[0], np.full(made.shape, 10, np.float32))
