"""The distributions of `tilewright.random`. The bits are tested in runtime/random_test.cpp."""

import copy
import pickle

import numpy as np
import pytest
from scipy import stats

import tilewright as tw
from support import launches

COUNT = 100_000
# The seeds are fixed, so no run fails by chance.
LEAST_P = 1e-4


@pytest.fixture
def rng():
    return tw.random.default_rng(2024)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_floats(rng, dtype):
    if dtype == "float64" and not tw.default_device().has_float64:
        pytest.skip("the device has no float64")
    uniform, normal = rng.uniform(2, 5, COUNT, dtype=dtype), rng.normal(1, 3, COUNT, dtype=dtype)
    assert uniform.dtype == normal.dtype == dtype
    assert stats.kstest(uniform.numpy(), stats.uniform(2, 3).cdf).pvalue > LEAST_P
    assert stats.kstest(normal.numpy(), stats.norm(1, 3).cdf).pvalue > LEAST_P
    assert abs(np.corrcoef(uniform.numpy(), normal.numpy())[0, 1]) < 0.02


def test_narrow_floats_stay_below_one(rng):
    drawn = rng.random(COUNT, tw.bfloat16).astype(tw.float32).numpy()
    assert (drawn.min(), drawn.max()) == (0, 255 / 256)


def test_integers(rng):
    small = rng.integers(-3, 4, COUNT, tw.int8).numpy()
    assert stats.chisquare(np.bincount(small + 3, minlength=7)).pvalue > LEAST_P
    assert (small.min(), small.max()) == (-3, 3)
    # A product or a remainder of just 64 bits would favour a third of these.
    huge = rng.integers(3 << 62, size=COUNT, dtype=tw.uint64).numpy()
    for third in (huge % 3, huge >> 62):
        assert stats.chisquare(np.bincount(third.astype(int))).pvalue > LEAST_P
    assert rng.integers(2**64, size=99, dtype=tw.uint64).numpy().max() > 1 << 63


def test_orders_and_choices(rng):
    rows = tw.arange(2000).reshape(1000, 2)
    rng.shuffle(rows)
    firsts = rows.numpy()[:, 0]
    assert sorted(rows.tolist()) == np.arange(2000).reshape(1000, 2).tolist()
    assert stats.spearmanr(firsts, np.arange(1000)).pvalue > LEAST_P
    p = np.array([0.5, 0, 0.125, 0.375])
    counts = np.bincount(rng.choice(4, COUNT, p=p).numpy())
    assert counts[1] == 0
    assert stats.chisquare(counts[p > 0], COUNT * p[p > 0]).pvalue > LEAST_P
    assert sorted(rng.choice([5, 6, 7, 8], 3, replace=False, p=p).tolist()) == [5, 7, 8]
    assert len(set(rng.choice(1000, 500, replace=False).tolist())) == 500


def test_parameters_broadcast(rng):
    drawn = rng.normal([0, 100], [[0], [1]])
    assert drawn.shape == (2, 2)
    assert drawn[0].tolist() == [0, 100]
    assert rng.random().shape == ()


def test_an_estimate_stores_no_sample(rng):
    x, y = rng.random(1 << 22), rng.random(1 << 22)
    estimate = 4 * (x * x + y * y < 1).mean()
    (step,) = tw.explain(estimate)
    before = tw.default_context().statistics().bytes_in_use
    with launches(step.launches):
        assert float(estimate) == pytest.approx(np.pi, abs=0.005)
    assert tw.default_context().statistics().bytes_in_use - before < 1 << 20


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rng: rng.integers(5, 5), "from 5 to 5 is empty"),
        (lambda rng: rng.integers(300, dtype=tw.uint8), "leaves uint8"),
        (lambda rng: rng.normal(0, -1), "scale is negative"),
        (lambda rng: rng.uniform([0, 1], 2, 3), r"\(2,\) do not broadcast to the size \(3,\)"),
        (lambda rng: rng.choice(3, 4, replace=False), "cannot take 4 of 3"),
        (lambda rng: rng.choice(2, p=[0.5, 0.6]), "must sum to 1"),
        (lambda rng: tw.random.default_rng(-1), "non-negative"),
    ],
)
def test_errors(rng, call, message):
    with pytest.raises(ValueError, match=message):
        call(rng)


def test_a_statement_reads_random_weights_once_they_are_written(rng):
    weights, y = 0.5 * rng.normal(size=2), tw.zeros(2)
    forward = tw.assign(y, weights * 1)
    weights[:] = 7
    tw.enqueue(forward)
    assert y.tolist() == [7, 7]


@pytest.mark.parametrize("save", [copy.deepcopy, lambda rng: pickle.loads(pickle.dumps(rng))])
def test_a_saved_generator_goes_on_alike(rng, save):
    rng.random(3)
    twin = save(rng)
    assert rng.random(4).tolist() == twin.random(4).tolist()
