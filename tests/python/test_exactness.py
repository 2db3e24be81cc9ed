"""Python's and NumPy's numbers arrive with no detour through float32."""

import operator

import numpy as np
import pytest

import tilewright as tw
from support import assert_same

COMPARISONS = [operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt]


def test_a_range_of_integers_from_floats():
    assert tw.arange(2e7, dtype=tw.int64)[-3:].tolist() == [19_999_997, 19_999_998, 19_999_999]
    start = np.float32(2**24)
    assert tw.arange(start, 2**24 + 2, dtype=tw.int32).tolist() == [2**24, 2**24 + 1]


@pytest.mark.parametrize("number", [1.7e9, 1.7e9 + 0.5, np.float32(1.7e9), np.float64(1.7e9 + 1)])
def test_integers_compare_exactly_with_a_float(number):
    host = np.arange(1_699_999_999, 1_700_000_003)
    device = tw.array(host)
    for compare in COMPARISONS:
        assert_same(compare(device, number), compare(host, number))
        assert_same(compare(number, device), compare(number, host))


@pytest.mark.parametrize(
    ("values", "nearest"),
    [
        ([1 + 2**-8 + 2**-40, 1 + 2**-8, -1 - 3 * 2**-8 + 2**-40], [1.0078125, 1, -1.0078125]),
        (np.array([1 + 2**-8 + 2**-40, 1e300, -np.inf]), [1.0078125, np.inf, -np.inf]),
        (np.array([2**30 + 2**22 + 1], np.int32), [2**30 + 2**23]),
        ([-(2**62) - 2**54 - 1], [-(2**62) - 2**55]),
        (np.array([2**63 + 2**55 + 1], np.uint64), [2**63 + 2**56]),
    ],
)
def test_host_data_is_rounded_once_to_bfloat16(values, nearest):
    assert tw.array(values, tw.bfloat16).tolist() == nearest
    assert tw.array(values[0], tw.bfloat16).item() == nearest[0]
    target = tw.zeros(len(values), tw.bfloat16)
    target[:] = values
    assert target.tolist() == nearest
    target[:] = values[0]
    assert target[-1].item() == nearest[0]


def test_a_negative_power_of_an_integer():
    with pytest.raises(ValueError, match="negative power -2"):
        (tw.array([2]) ** tw.array([-2])).tolist()
    assert (tw.array([2]) ** tw.array([2])).tolist() == [4]
