"""The same call on NumPy and on Tilewright gives the same result."""

import numpy as np
import pytest

import tilewright as tw
from support import assert_same, launches, ramp, run_script

CALLS = [
    "xp.flip(xp.moveaxis(xp.expand_dims(x, (0, -1)), (1, 2), (-1, 0)), (0, 2)).squeeze(1)",
    "x.swapaxes(0, 2).mT.flatten()",
    "xp.diagonal(x, 1, 2, 0)",
    "xp.trace(x, -1)",
    "windows(x, (2, 3), (0, 2))",
    "xp.hstack([*xp.array_split(x, 3, 1)[::-1], xp.split(x, [1, 3], 1)[1]])",
    "xp.vstack(xp.unstack(x[0], axis=1))",
    "xp.roll(x, (7, -1), (2, 0))",
    "xp.tile(x[0], (2, 1, 2))",
    "xp.repeat(xp.repeat(x, 2, 1), xp.asarray([0, 2, 1]), 0)",
    "xp.pad(x[0], ((1, 0), (2, 3)), constant_values=9)",
    *(f"xp.pad(x[0, 0], (11, 2), '{mode}')" for mode in ("edge", "reflect", "symmetric", "wrap")),
    "xp.tril(x, 1) - xp.triu(x, -2)",
    "xp.stack(xp.meshgrid(x[0, 0], x[0, :, 0]))",
    "xp.linspace(-1, 2, 7, dtype=xp.float32)",
    "xp.diff(x, 2, 1, append=x[:, :1])",
    "xp.cumulative_prod(x, axis=0, include_initial=True)",
    "xp.round(x / 8, 2)",
    "xp.nextafter(x, 0)",
    "xp.isclose(x / x[0], 1, atol=0.5)",
    "xp.tensordot(x, x[:2], ((2, 1), (2, 1)))",
    "xp.vecdot(x, x[0], axis=-2)",
    "xp.linalg.cross(x, x[:, ::-1], axis=-3)",
    "xp.linalg.matrix_power(x[:, :, :4], 5)",
    "xp.linalg.norm(x, -xp.inf, (2, 0), True)",
    "xp.einsum('bij,bkj,kl->lbi', x, x, x[0])",
    "xp.einsum('...ii,j', x[:, :, :4], x[0, 0])",
    "xp.einsum('ij,ij->i', x[0], x[1, :1])",
]


@pytest.mark.parametrize("call", CALLS)
def test_calls(call):
    host, array = ramp(3, 4, 5)
    expected = eval(
        call, {"xp": np, "x": host, "windows": np.lib.stride_tricks.sliding_window_view}
    )
    assert_same(eval(call, {"xp": tw, "x": array, "windows": tw.sliding_window_view}), expected)


def test_comparisons_and_attributes():
    host, array = ramp(3, 4)
    assert tw.allclose(array, host + 1e-9)
    assert not tw.array_equal(array, host[:2])
    assert tw.array_equal([np.nan], [np.nan], equal_nan=True)
    assert (array.T.strides, array.nbytes) == (host.T.strides, host.nbytes)
    edges = np.array([-np.inf, 1000, np.inf], np.float32)
    np.testing.assert_allclose(
        tw.logaddexp(edges, edges[:, None]).numpy(), np.logaddexp(edges, edges[:, None])
    )


@pytest.mark.parametrize("dtype", ["int8", "int32", "int64", "uint64"])
def test_integers_round_exactly(dtype):
    limits = np.iinfo(dtype)
    host = np.random.default_rng(0).integers(limits.min // 2, limits.max // 2, 99, dtype)
    host[:4] = np.array([5, 15, 25, 50 if limits.min == 0 else -35])
    for decimals in (-1, -2, -7, -18, -30):
        assert tw.round(tw.array(host), decimals).numpy().tolist() == [
            round(each, decimals) for each in host.tolist()
        ]


def test_logaddexp_keeps_integers_whole_beside_float64():
    if not tw.default_device().has_float64:
        pytest.skip("no float64")
    assert tw.logaddexp(tw.zeros(1, tw.float64), tw.array([2**24 + 1])).item() == 2**24 + 1


def test_out_is_written_in_the_same_launch():
    host, array = ramp(4, 4)
    with launches(1):
        assert tw.multiply(array, 2, out=array) is array
    out = tw.empty(4)
    assert array.sum(0, out=out) is out
    assert_same(out, 2 * host.sum(0))
    with pytest.raises(ValueError, match=r"shape \(\) does not fit an out of \(4,\)"):
        tw.sum(array, out=out)
    with pytest.raises(TypeError, match="float32 cannot be stored in an out of int32"):
        tw.exp(out, out=tw.empty(4, tw.int32))


@pytest.mark.parametrize(
    "call",
    [
        "np.where(x > 0, x, x)", "np.dot(x, x)", "np.concatenate([x, x])", "np.clip(x, 0, 1)",
        "np.argsort(x)", "np.take(x, [1])", "np.round(x)", "np.squeeze(x)", "np.std(x)",
        "np.nonzero(x)[0]", "np.repeat(x, 2)", "np.reshape(x, -1)", "np.logaddexp(x, x)",
    ],
)  # fmt: skip
def test_numpys_functions_give_host_arrays_and_are_counted(call):
    host, array = ramp(6)
    before = tw.default_context().statistics()
    result = eval(call, {"np": np, "x": array})
    after = tw.default_context().statistics()
    assert isinstance(result, (np.ndarray, np.generic))
    np.testing.assert_array_equal(result, eval(call, {"np": np, "x": host}))
    assert after.copies_to_host > before.copies_to_host
    assert after.bytes_to_host - before.bytes_to_host >= host.nbytes


def test_copies_to_the_host_are_logged(capfd):
    array = ramp(6)[1]
    tw.set_logging(True)
    try:
        assert isinstance(np.sum(array), tw.Array)
        np.concatenate([array])
    finally:
        tw.set_logging(False)
    assert capfd.readouterr().err.count("copy to the host: float32 (6,), 24 bytes") == 1


@pytest.mark.parametrize("call", [tw.sum, tw.exp, tw.zeros, tw.sort, tw.Array.reshape])
def test_an_unknown_keyword_gets_a_short_error(call):
    with pytest.raises(TypeError, match=r"^\w+\(\) got an unexpected keyword argument 'order'$"):
        call(tw.empty(3), order="C")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("tw.einsum('ij,j', x, x[:, 0])", "both the extents 3 and 2"),
        ("tw.einsum('i', x)", "'i' does not match an operand of 2 dimensions"),
        ("tw.einsum('ij->k', x)", "'k' is repeated or belongs to no operand"),
        ("tw.pad(x, 1, 'mean')", "not 'mean'"),
        ("tw.split(x, 2, 1)", "2 parts do not divide a length of 3"),
        ("tw.sliding_window_view(x, (3, 1))", r"window of shape \(3, 1\) does not fit"),
        ("tw.squeeze(x, 0)", "does not have the extent 1"),
        ("tw.linalg.matrix_norm(x, ord=2)", "need a factorization"),
    ],
)
def test_errors(call, message):
    with pytest.raises(ValueError, match=message):
        eval(call, {"tw": tw, "x": tw.empty((2, 3))})


def test_a_star_import_leaves_pythons_own_names():
    source = "import random\nfrom tilewright import *\nprint(round(2.6), random.__name__, sort)"
    assert run_script(source).startswith("3 random <function sort")


@pytest.mark.parametrize(
    "call",
    [
        "xp.searchsorted(stamps, 1.7e9 + 50)",
        "xp.histogram(stamps, [1.7e9, 1.7e9 + 50, 1.7e9 + 100])[0]",
        "xp.histogram(stamps[:11] - 1_690_000_000, 4)[0]",
        "xp.isclose(stamps, 1.7e9 + 50, 0, 0.5)",
        "xp.diff(xp.asarray([1, 2], xp.uint8), prepend=5)",
        "xp.einsum('i,j->', xp.full(256, 512, xp.float16), xp.full(2, 2**-10, xp.float16))",
        "xp.sum(xp.full(3, 60000, xp.float16), out=xp.zeros((), xp.float32))",
        "xp.take(stamps, [])",
    ],
)
def test_no_digit_is_lost_on_the_way(call):
    if not tw.default_device().has_float64:
        pytest.skip("the device lacks float64")
    ours, theirs = (
        eval(call, {"xp": xp, "stamps": xp.arange(100) + 1_700_000_000}).tolist() for xp in (tw, np)
    )
    assert ours == theirs
