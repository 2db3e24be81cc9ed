"""concatenate, stack and diag of a vector, against NumPy."""

import numpy as np
import pytest

import tilewright as tw
from support import assert_same, launches, ramp


@pytest.mark.parametrize("seed", range(8))
def test_random_joins_agree_with_numpy(seed):
    random = np.random.default_rng(seed)
    host, device = ramp(60, 60, dtype=[np.float32, np.int16][seed % 2])
    if seed % 4 == 3:
        host, device = host * 2, device * 2
    shape = [int(each) for each in random.integers(1, 18, 2)]
    axis = int(random.integers(2))
    step = int(random.choice([1, 1, 2, -1]))
    places = []
    for _ in range(int(random.integers(3, 9))):
        if seed >= 4 and random.random() < 0.3:
            shape[axis] = int(random.integers(0, 18))
        row, column = (int(each) for each in random.integers(20, 24, 2))
        places.append(np.s_[row : row + shape[0], column : column + shape[1] * step : step])

    def joined(library, source):
        parts = [source[place] for place in places]
        return library.concatenate(parts, axis) if seed >= 4 else library.stack(parts, seed % 3)

    assert_same(joined(tw, device), joined(np, host))
    assert_same(joined(tw, device).T[::-1] + 1, joined(np, host).T[::-1] + 1)
    assert_same(joined(tw, device).max(axis), joined(np, host).max(axis))


def test_parts_of_several_dtypes_are_promoted():
    hosts, devices = zip(
        *(ramp(5, dtype=each) for each in [np.int8] * 3 + [np.float32]), strict=True
    )
    assert_same(tw.concatenate(devices), np.concatenate(hosts))


@pytest.mark.parametrize("k", [0, 2, -3])
@pytest.mark.parametrize("length", [0, 19])
def test_diag_agrees_with_numpy(length, k):
    host, device = ramp(length)
    assert_same(tw.diag(device, k), np.diag(host, k))


def test_diag_keeps_infinities_on_the_diagonal():
    host = np.array([np.inf, np.nan, -0.0], np.float32)
    assert_same(tw.diag(tw.array(host)), np.diag(host))


def test_a_statement_joins_its_parts_afresh():
    a, b = tw.ones(2), tw.ones(3)
    statement = tw.assign(tw.empty(5), tw.concatenate([a, b]) * 2)
    a[:] = 5
    assert_same(tw.enqueue(statement)[0], np.array([10, 10, 2, 2, 2], np.float32))


def test_joining_launches_nothing_until_the_result_is_needed():
    host, device = ramp(60)
    with launches(0):
        windows = tw.stack([device[at : at + 8] for at in range(49)])
    with launches(1):
        tw.evaluate(windows)
    assert_same(windows, np.stack([host[at : at + 8] for at in range(49)]))


def test_a_product_may_have_eight_axes():
    (a, device_a), (b, device_b) = ramp(2, 2, 2, 2, 3), ramp(2, 2, 2, 3, 2)
    assert_same(tw.dot(device_a, device_b), np.dot(a, b))
    (a, device_a), (b, device_b) = ramp(2, 1, 2, 1, 2, 1, 2, 3), ramp(2, 1, 2, 1, 2, 3, 2)
    assert_same(device_a @ device_b, a @ b)
