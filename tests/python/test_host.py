"""Arrays among NumPy's and Python's objects."""

import ast
import pickle
from pathlib import Path

import numpy as np
import pytest

import tilewright as tw
from support import DTYPES, assert_same, ramp, run_script


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_any_layout_goes_there_and_back(dtype):
    host, _ = ramp(3, 4, 5, dtype=dtype)
    swapped, repeated = host.astype(dtype.newbyteorder()), np.broadcast_to(host[0], (2, 4, 5))
    for view in (host.T, host[::-1, ::2], host[0, 0, 0], host[:0], swapped, repeated):
        assert_same(tw.array(view), np.asarray(view, dtype))
        assert_same(pickle.loads(pickle.dumps(tw.array(view))), np.asarray(view, dtype))


def test_any_nonzero_byte_of_a_mask_is_true():
    mask = np.uint8([255, 0, 2]).view(bool)
    assert int(tw.array(mask).sum()) == mask.sum() == 2


def test_dtypes():
    assert tw.float32 == np.float32 == np.dtype(tw.float32) == tw.ones(1, "f4").dtype == "float32"
    assert tw.float32 != tw.int32
    assert pickle.loads(pickle.dumps(tw.bool)) is tw.bool
    assert [tw.array(each).dtype for each in ([[0.5, 1]], 1, [True], [])] == [
        tw.float32,
        tw.int64,
        tw.bool,
        tw.float32,
    ]
    if tw.default_device().has_float64:
        assert tw.array([np.zeros(2)]).dtype is tw.float64
        assert (tw.zeros(1, float) + [0.1]).item() == 0.1  # noqa: RUF005


def test_bfloat16_without_ml_dtypes():
    output = run_script("""
        import pickle, sys
        sys.modules["ml_dtypes"] = None
        import tilewright as tw
        a = pickle.loads(pickle.dumps(tw.array([1, 1.01], "bfloat16")))
        print(a.dtype, a.numpy().dtype, a.tolist())
    """)
    assert output == "bfloat16 float32 [1.0, 1.0078125]\n"


def test_numpy_operands_and_functions_stay_on_the_device():
    host, a = ramp(4, 4)
    assert_same(host + a, host + host)
    assert_same(a + host, host + host)
    assert_same(np.float32(2) * a, 2 * host)
    assert_same(host @ a, host @ host)
    assert_same(np.maximum(a, 0), np.maximum(host, 0))
    assert_same(np.sum(a), host.sum())


def test_numpy_computes_what_has_no_counterpart():
    host, a = ramp(4, 4)
    np.testing.assert_array_equal(np.add.accumulate(a), np.add.accumulate(host))
    total = host.copy()
    total += a
    np.add(a, a, out=a)
    assert_same(a, total)


def test_protocols():
    a = tw.array([3, 1, 2])
    assert (len(a), [int(each) for each in a], 2 in a, "x" in a) == (3, [3, 1, 2], True, False)
    assert (bool(a[0]), f"{a[1]:.1f}", "abc"[a[2]]) == (True, "1.0", "c")
    assert ([int(each) for each in reversed(a)], round(a[0], -1), round(a[2])) == ([2, 1, 3], 0, 2)
    assert (a == None) is False  # noqa: E711


@pytest.mark.parametrize("shape", [(), (0, 3), (2, 3), (40, 3, 50)])
def test_printing(shape):
    host, a = ramp(*shape)
    assert str(a) == str(host)


def test_repr():
    assert repr(tw.array([[1, 2], [3, 4]], "int8")) == "Array([[1, 2],\n       [3, 4]], dtype=int8)"


def test_the_stub_names_all_that_is_there():
    def names(body):
        targets = (getattr(node, "target", getattr(node, "targets", [None])[0]) for node in body)
        return {getattr(node, "name", "") for node in body} | {each.id for each in targets if each}

    def public(found):
        return {name for name in found if name and not name.startswith("_")}

    stub = ast.parse(Path(tw.__file__).with_name("_core.pyi").read_text()).body
    assert public(names(stub)) == public(dir(tw._core))
    for node in stub:
        if isinstance(node, ast.ClassDef) and public([node.name]):
            assert public(names(node.body)) == public(dir(getattr(tw, node.name)))
