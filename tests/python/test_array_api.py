"""The array API standard, and libraries that are written against it."""

import einops.array_api
import numpy as np
import pytest

import tilewright as tw
from support import assert_same, ramp, run_script


def test_the_namespace_differs_only_in_clip():
    xp = tw.empty(1).__array_namespace__(api_version="2024.12")
    assert xp is tw.array_api
    assert {name for name in tw.__all__ if getattr(xp, name) is not getattr(tw, name)} == {"clip"}
    small, wide = tw.zeros(2, tw.int8), tw.ones(2, tw.int32)
    assert (xp.clip(small, wide).dtype, tw.clip(small, wide).dtype) == (tw.int8, tw.int32)


def test_dtypes():
    for name in ("float16", "float32", "float64"):
        ours, theirs = tw.finfo(name), np.finfo(name)
        assert (ours.eps, ours.min, ours.tiny) == (theirs.eps, theirs.min, theirs.tiny)
    assert tw.iinfo(tw.empty(1, tw.int8)).min == -128
    assert tw.result_type(tw.uint8, tw.empty(1, tw.int8), 300) is tw.int16
    assert tw.result_type(tw.int8, 0.5) is tw.float32
    assert tw.isdtype(tw.uint8, ("real floating", "integral"))
    assert not tw.can_cast(tw.int32, tw.float32)
    assert list(tw.__array_namespace_info__().dtypes(kind="bool")) == ["bool"]


def test_a_device_is_a_context():
    other = tw.Context(tw.default_device())
    array = tw.arange(3, device=other)
    assert tw.zeros_like(array).device == other
    assert array.to_device(other) is array
    assert array.to_device(tw.default_device()).device == tw.default_context()
    assert tw.default_context() in tw.__array_namespace_info__().devices()


def test_copy_arguments():
    array = tw.zeros((2, 3))
    tw.asarray(array, copy=True)[...] = 1
    tw.reshape(array, -1, copy=False)[0] = 5
    assert array.tolist() == [[5, 0, 0], [0, 0, 0]]
    with pytest.raises(ValueError, match="allow no view"):
        tw.reshape(array.T, -1, copy=False)
    with pytest.raises(ValueError, match="copy is False"):
        tw.asarray([1], copy=False)


def test_dlpack():
    host, array = ramp(2, 3)
    np.testing.assert_array_equal(np.from_dlpack(array.T), host.T)
    assert_same(tw.from_dlpack(host), host)
    assert tw.from_dlpack(array) is array
    with pytest.raises(BufferError, match="only as a copy"):
        array.__dlpack__(copy=False)


def test_einops():
    host, array = ramp(2, 4, 6, 3)
    pattern, sizes = "b (h p) (w q) c -> b c (w h)", {"p": 2, "q": 3}
    assert_same(
        einops.array_api.reduce(array, pattern, "max", **sizes),
        einops.reduce(host, pattern, "max", **sizes),
    )
    pattern = "b h w c -> (c b) w h"
    assert_same(einops.array_api.rearrange(array, pattern), einops.rearrange(host, pattern))


def test_scipy_and_scikit_learn():
    """In a process of its own, since SciPy reads its setting once."""
    source = """
        import os
        os.environ["SCIPY_ARRAY_API"] = "1"
        import numpy as np, sklearn, tilewright as tw
        from scipy import integrate, special, stats
        from sklearn import metrics, preprocessing

        sklearn.set_config(array_api_dispatch=True)
        host = np.random.default_rng(0).random((20, 3), np.float32)
        for call in (
            lambda x: special.softmax(x, axis=1),
            lambda x: integrate.trapezoid(x, axis=0),
            lambda x: stats.variation(x),
            lambda x: preprocessing.MinMaxScaler().fit_transform(x),
            lambda x: metrics.pairwise.cosine_similarity(x),
            lambda x: metrics.r2_score(x, x * x, multioutput="raw_values"),
        ):
            result = call(tw.array(host))
            np.testing.assert_allclose(result.numpy(), call(host), rtol=1e-4, atol=1e-6)
            print("same")
    """
    assert run_script(source).split() == ["same"] * 6
