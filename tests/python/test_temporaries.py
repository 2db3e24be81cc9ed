"""A right-hand side fuses into a write if nothing else can reach it, and never otherwise."""

import functools
import operator
import sys

import numpy as np
import pytest

import tilewright as tw
from support import assert_same, launches, ramp


@pytest.mark.skipif(sys.version_info < (3, 11), reason="temporaries are not recognized")
def test_temporaries_fuse():
    (a, A), (v, x), (w, y), (_, C) = ramp(8, 8), ramp(8), ramp(8), ramp(8, 8)
    for _ in range(20):  # The interpreter specializes instructions that run often.
        y[:] = w
        with launches(1):
            y += 2 * y
        with launches(1):
            y += A @ x
        with launches(1):
            C[:] = A @ A
        with launches(1):
            C[...] = A @ A
    assert_same(y, 3 * w + a @ v)
    assert_same(C, a @ a)


def test_a_named_operand_keeps_its_value():
    w, y = ramp(8)
    held = 2 * y
    y += held
    assert_same(held, 2 * w)
    held = 2 * y
    y[:] = held
    assert_same(held, 6 * w)


def test_an_operand_that_a_container_lends_keeps_its_value():
    w, y = ramp(8)
    pair = (y, 2 * y)
    operator.iadd(*pair)
    assert_same(pair[1], 2 * w)

    call = functools.partial(operator.setitem, y, slice(None), 2 * y)
    call()
    assert_same(call.args[2], 6 * w)

    targets, values = np.empty(1, object), np.empty(1, object)
    targets[0], values[0] = y, 2 * y
    targets += values
    assert_same(values[0], 12 * w)


def test_an_expression_means_the_values_that_it_was_built_from():
    host, a = ramp(8)
    doubled, first, view = a * 2, a[0], a[0, ...]
    assert doubled.is_pending
    a[:] = 9
    assert (float(first), float(view)) == (host[0], 9)
    doubled[1] = 0
    assert_same(doubled, np.where(np.arange(8) == 1, 0, host * 2))


def test_a_statement_reads_afresh():
    host, x = ramp(8)
    statement = tw.assign(x, x * 2)
    assert_same(x, host)
    for _ in range(3):
        result, events = tw.enqueue(statement)
    assert len(events) == 1
    assert_same(result, host * 8)


def test_a_long_loop_runs_in_bounded_memory():
    total, before = tw.zeros(1000), tw.default_context().statistics().bytes_in_use
    for _ in range(300):
        total = total + tw.ones(1000)
        assert tw.default_context().statistics().bytes_in_use - before < 100 * 4000
    assert_same(total, np.full(1000, 300, np.float32))
