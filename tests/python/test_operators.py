"""Every elementwise function on every dtype, against NumPy on edge values."""

import functools
import math
from collections import defaultdict

import numpy as np
import pytest

import tilewright as tw
from support import DTYPES, assert_same, narrowed

FUNCTIONS = tw._core._functions.arities
# What OpenCL lets a device compute less than exactly.
INEXACT = {"cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "erf", "pow", "hypot"}
INEXACT |= {name for name in FUNCTIONS if any(each in name for each in ("sin", "cos", "tan"))}
INEXACT -= {"isinf"}
PER_KERNEL = 16


def edge_values(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind == "f":
        info = np.finfo(dtype)
        sizes = [0, info.tiny, 0.1, 0.5, 1, 1.5, 2, 2.5, 7, 100, info.max, np.inf]
        return np.array([*sizes, *(-each for each in sizes), -0.0, np.nan], dtype)
    info = np.iinfo(dtype)
    values = [0, 1, 2, 3, 7, info.bits - 1, info.bits, 100, info.max - 1, info.max]
    return np.array(values + ([-1, -2, -7, info.min + 1, info.min] if info.min else []), dtype)


def evaluate_together(results, rows):
    """Each result on the host. Those of one dtype share a kernel, as stretches of one vector."""
    groups = defaultdict(list)
    for name, result in results.items():
        groups[result.dtype].append(name)
    values = {}
    for names in groups.values():
        for start in range(0, len(names), PER_KERNEL):
            some = names[start : start + PER_KERNEL]
            chosen = results[some[0]]
            for row, name in enumerate(some[1:], 1):
                chosen = tw.where(rows == row, results[name], chosen)
            values |= zip(some, chosen.numpy().reshape(PER_KERNEL, -1), strict=False)
    return values


@functools.cache
def narrow_context():
    """Wide vectors take a CPU's compiler many times longer, so only float32 keeps them."""
    context = tw.Context(tw.default_device())
    (step,) = tw.explain(tw.empty(4096, context=context) + 1)
    template = tw.templates.elementwise_1d
    narrow = template(variant=step.variant, **step.parameters | {"vector_width": 2})
    for dtype in DTYPES:
        context.queue.profiles[template, dtype] = tw.profile(narrow, dtype)
    return context


def on_device(*operands):
    context = None if operands[0].dtype == np.float32 else narrow_context()
    rows = np.repeat(np.arange(PER_KERNEL, dtype=np.uint8), operands[0].size)
    tiled = (np.tile(each, PER_KERNEL) for each in operands)
    return [tw.array(each, context=context) for each in (rows, *tiled)]


def numpy_result(name, operands):
    """The values, and where they are defined."""
    a, b = operands[0], operands[-1]
    defined = np.ones(a.shape, bool)
    if name == "erf":
        return np.vectorize(math.erf)(a.astype(float)).astype(narrowed(np.sin(a).dtype, a)), defined
    if name == "pow" and a.dtype.kind == "i":
        return np.pow(a, np.maximum(b, 0)), defined
    if name == "reciprocal" and a.dtype.kind != "f":
        defined = a != 0
    function = getattr(np, name)
    expected = function(*operands)
    if narrowed(expected.dtype, a) != expected.dtype:
        expected = function(*(each.astype(np.float32) for each in operands))
    return expected, defined


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_function(dtype):
    host = [each.ravel() for each in np.meshgrid(edge_values(dtype), edge_values(dtype))]
    rows, *device = on_device(*host)
    expected, results = {}, {}
    for name, arity in FUNCTIONS.items():
        try:
            expected[name] = numpy_result(name, host[:arity])
        except TypeError:
            with pytest.raises(TypeError, match=name):
                getattr(tw, name)(*device[:arity])
            continue
        operands = device[:arity]
        if name == "pow" and dtype.kind == "i":  # A negative exponent is an error.
            operands[1] = tw.maximum(operands[1], 0)
        result = getattr(tw, name)(*operands)
        assert result.dtype == expected[name][0].dtype, name
        # On integers these are a conversion and the float's own function; one stands for all.
        if dtype.kind == "f" or name not in INEXACT or name == "pow":
            results[name] = result

    faults = []
    for name, actual in evaluate_together(results, rows).items():
        wanted, defined = expected[name]
        right = actual == wanted
        if wanted.dtype.kind == "f":
            if name in INEXACT:
                info = np.finfo(wanted.dtype)
                ulps = 2 if wanted.dtype == np.float16 else 16
                right = np.isclose(actual, wanted, ulps * info.eps, info.tiny)
            if name not in ("maximum", "minimum"):  # Between 0 and -0, NumPy picks either.
                right &= np.signbit(actual) == np.signbit(wanted)
            right |= np.isnan(actual) & np.isnan(wanted)
        faults += [
            f"{name}({host[0][at]}, {host[1][at]}) is {actual[at]}, not {wanted[at]}"
            for at in np.flatnonzero(defined & ~right)[:3]
        ]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("target", DTYPES, ids=str)
def test_every_conversion(target):
    sources = {}
    for dtype in DTYPES:
        values = np.resize(edge_values(dtype), 32)
        if dtype.kind == "f" and target.kind in "iu":  # Out of range, the result is undefined.
            values = np.where(
                (values <= 100) & (values >= (-100 if target.kind == "i" else 0)), values, 0
            )
        sources[dtype] = values
    rows, *device = on_device(*sources.values())
    results = {dtype: each.astype(target) for dtype, each in zip(sources, device, strict=True)}
    for dtype, actual in evaluate_together(results, rows).items():
        np.testing.assert_array_equal(actual, sources[dtype].astype(target), str(dtype))


def test_promotion():
    scalars = [True, 3, 0.5, *(dtype.type(1) for dtype in DTYPES)]
    for a in (np.ones(2, dtype) for dtype in DTYPES):
        for b in (np.ones(2, dtype) for dtype in DTYPES):
            assert (tw.array(a) + tw.array(b)).dtype == narrowed((a + b).dtype, a, b)
        for b in scalars:
            assert (tw.array(a) * b).dtype == narrowed((a * b).dtype, a, b), (a, b)
            assert (b * tw.array(a)).dtype == narrowed((b * a).dtype, a, b), (b, a)


def test_operators_are_the_functions():
    def formula(a, b):
        result = (a + b) * (2 - a) // 3 + 50 % b + (a << 1 ^ b >> 1 | 1 & ~a) + abs(-a) ** 3 + +b
        return result + (a < b) + 2 * (a <= 1) + 4 * (b < 3) + (a >= b) + (a == 1) + (a != b)

    a, b = np.arange(-4, 5), np.arange(1, 10)
    assert_same(formula(tw.array(a), tw.array(b)), formula(a, b))


def test_integers_compare_exactly():
    signed, unsigned = np.array([-1, 2**62 + 1, 5]), np.array([2**64 - 1, 2**62, 5], np.uint64)
    assert_same(tw.array(signed) < tw.array(unsigned), signed < unsigned)
    assert_same(tw.array([1, 255], tw.uint8) > -1, [True, True])


def test_bfloat16_rounds_after_each_operator():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    a, b = np.random.default_rng(0).standard_normal((2, 500)).astype(bfloat16)
    x, y = tw.array(a), tw.array(b)
    assert (x * y + x / y - y).numpy().tobytes() == (a * b + a / b - b).tobytes()


def test_tensor_operations():
    a, b = tw.array([[1.0, -2.0, 3.0], [4.0, 5.0, -6.0]]), tw.array([1.0, 2.0, 4.0])
    assert (a + b).tolist() == [[2, 0, 7], [5, 7, -2]]
    assert ((a - b) * b / 2).tolist() == [[0, -4, -2], [1.5, 3, -20]]
    assert tw.clamp(tw.pow(a, 2), 2, 20).tolist() == [[2, 4, 9], [16, 20, 20]]
    assert (a < b).astype(tw.float32).tolist() == [[0, 1, 1], [0, 0, 1]]
    assert b.clip(max=2).tolist() == [1, 2, 2]
    assert "double" not in tw.explain(b * 0.5)[0].source


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int64", "uint64"])
def test_clip_passes_over_a_bound_that_no_element_can_reach(dtype):
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    a = tw.array(np.array([least, 7, most], dtype))
    assert a.clip(least - 1, 9).tolist() == [least, 7, 9]
    assert a.clip(3, most + 1).tolist() == [3, 7, most]
    assert a.clip(-(10**30), 10**30).dtype == a.dtype
    with pytest.raises(OverflowError, match=str(most + 1)):
        a.clip(min=most + 1)
