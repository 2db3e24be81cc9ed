"""Sorting and what is built on it, against NumPy and against plain loops."""

import itertools

import numpy as np
import pytest

import tilewright as tw
import tilewright.thrust as trtc
from support import assert_same, drawn


def test_the_order_of_nan_and_of_zeros():
    keys = tw.array(np.array([-np.nan, 0, -0.0, -np.inf, np.nan], np.float32))
    assert tw.argsort(keys).tolist() == [3, 1, 2, 0, 4]
    assert tw.argsort(keys, descending=True).tolist() == [0, 4, 1, 2, 3]
    assert np.signbit(tw.sort(keys).numpy()).tolist() == [True, False, True, True, False]


@pytest.mark.parametrize(("dtype", "axis"), [("int8", 0), ("float16", 1), ("uint64", None)])
def test_any_axis(dtype, axis):
    host = drawn(600 * 7 * 3)[0].reshape(600, 7, 3).astype(dtype)
    array = tw.array(host)
    assert_same(tw.argsort(array, axis), np.argsort(host, axis, kind="stable"))
    array.sort(axis or 0)
    assert_same(array, np.sort(host, axis or 0))


def test_top_k_and_median():
    host = drawn(6 * 301, dtype=np.float32)[0].reshape(6, 301)
    host[2, 5] = np.nan
    values, indices = tw.top_k(host, 3)
    assert_same(values, np.sort(host)[:, :-4:-1])
    assert_same(tw.take_along_axis(host, indices), values.numpy())
    assert_same(tw.median(host, 1, keepdims=True), np.median(host, 1, keepdims=True))
    assert_same(tw.median(host[3:5]), np.median(host[3:5]))


def test_unique():
    host = drawn(2000, 0, 300, np.float32)[0].reshape(40, 50)
    host[3, :2] = np.nan
    for ours, theirs in zip(
        tw.unique(host, True, True, True), np.unique(host, True, True, True), strict=True
    ):
        assert_same(ours, theirs)
    assert_same(
        tw.unique_counts(host).counts, np.unique(host, return_counts=True, equal_nan=False)[1]
    )
    assert tw.unique(tw.empty(0)).shape == (0,)


@pytest.mark.parametrize("side", ["left", "right"])
def test_searchsorted(side):
    for length in (0, 1, 2, 7, 1000):
        host = np.sort(np.append(drawn(length, -9, 9)[0], [np.nan] * (length // 7)).astype("f4"))
        values = np.array([*range(-10, 11), np.nan], np.float32).reshape(2, 11)
        assert_same(tw.searchsorted(host, values, side), np.searchsorted(host, values, side))


@pytest.mark.parametrize("bins", [5, 700])
def test_bincount(bins):
    host, array = drawn(5000, 0, bins)
    weights = drawn(5000, dtype=np.float32)[0]
    assert_same(tw.bincount(array, minlength=bins + 2), np.bincount(host, minlength=bins + 2))
    assert_same(tw.bincount(array, weights), np.bincount(host, weights).astype(np.float32))


def test_a_long_bin_does_not_lose_its_weights():
    total = tw.bincount(tw.full(1 << 21, 40), tw.full(1 << 21, 0.1))[40]
    assert float(total) == pytest.approx(0.1 * (1 << 21), rel=1e-5)


@pytest.mark.parametrize("options", [{}, {"bins": 50, "range": (-1, 1)}, {"bins": [-2, 0, 0.5]}])
def test_histogram(options):
    host = np.random.default_rng(1).standard_normal((100, 30), np.float32)
    counts, edges = tw.histogram(host, **options)
    np.testing.assert_allclose(edges.numpy(), np.histogram(host, **options)[1], atol=1e-6)
    assert_same(counts, np.histogram(host, edges.numpy())[0])
    density = tw.histogram(host, density=True, **options)[0].numpy()
    np.testing.assert_allclose(density, np.histogram(host, edges.numpy(), density=True)[0], 1e-5)


def test_thrust_sorts_and_searches_by_a_functor():
    host, keys = drawn(3000, 0, 5000)
    values, found = tw.arange(3000), tw.empty(3000, tw.int32)
    by_digit = trtc.Functor({"base": 10}, ["a", "b"], "return a % base < b % base;")
    assert trtc.Min_Element(keys, by_digit) == np.argmin(host % 10)
    assert trtc.Max_Element(vec=keys) == np.argmax(host)
    trtc.Sort_By_Key(keys, trtc.DVReverse(values), by_digit)
    order = np.argsort(host % 10, kind="stable")
    assert_same(values, np.arange(3000)[::-1][order][::-1])
    trtc.Upper_Bound_V(keys, trtc.DVCounter(0), found, by_digit)
    assert (
        found.tolist() == np.searchsorted(host[order] % 10, np.arange(3000) % 10, "right").tolist()
    )
    trtc.Sort(keys, trtc.Greater())
    trtc.Lower_Bound_V(trtc.DVReverse(keys), tw.array(host), found)
    assert found.tolist() == np.searchsorted(np.sort(host), host).tolist()


def test_thrust_segments():
    (keys, on_device), (values, terms) = drawn(500, 0, 2), drawn(500)
    runs = [
        [v for _, v in run]
        for _, run in itertools.groupby(zip(keys, values, strict=True), lambda p: p[0])
    ]
    firsts = [key for key, _ in itertools.groupby(keys)]
    keys_out, out = tw.empty_like(terms), tw.empty_like(terms)
    trtc.Exclusive_Scan_By_Key(on_device, terms, out, value_init=5)
    assert out.tolist() == [each for run in runs for each in np.cumsum([5, *run[:-1]])]
    last = trtc.Functor({}, ["a", "b"], "return b;")
    count = trtc.Reduce_By_Key(on_device, terms, keys_out, out, trtc.EqualTo(), last)
    assert (keys_out[:count].tolist(), out[:count].tolist()) == (firsts, [run[-1] for run in runs])
    with pytest.raises(ValueError, match=f"{count} segments do not fit an output of length 3"):
        trtc.Reduce_By_Key(on_device, terms, keys_out[:3], out)
    assert on_device[: trtc.Unique(on_device)].tolist() == firsts
    is_odd = trtc.Functor({}, ["x"], "return x & 1;")
    assert_same(terms[: trtc.Remove_If(terms, is_odd)], values[values % 2 == 0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: tw.top_k(x, 4), "from 0 to the axis' 3 elements, not 4"),
        (lambda x: tw.sort_by_key(x, x[1:]), r"do not match values of shape \(2,\)"),
        (lambda x: tw.sort(x, 1), "axis 1"),
        (lambda x: tw.searchsorted(x[None], x), r"shape \(1, 3\) is not that of a vector"),
        (lambda x: tw.bincount(x - 1), "from 0 to 2\\^40, not -1 to 1"),
        (lambda x: tw.histogram(x, [2, 1]), "rising"),
        (lambda x: tw.histogram(x, range=(0, np.inf)), "no finite range"),
        (lambda x: trtc.Min_Element(x[:0]), "empty"),
        (lambda x: trtc.Sort_By_Key(x, x[:2]), "lengths differ"),
    ],
)
def test_errors(call, message):
    with pytest.raises(ValueError, match=message):
        call(tw.arange(3))
