"""Each mistake raises what a NumPy user expects, and names the shapes or values."""

import re

import numpy as np
import pytest
from numpy.exceptions import AxisError

import tilewright as tw

CASES = [
    ("a + v", ValueError, "(3, 4) and (5,)"),
    ("a @ a", ValueError, "(3, 4) and (3, 4)"),
    ("a @ 2", ValueError, "(3, 4) and ()"),
    ("a @= tw.empty((4, 2))", ValueError, "(3, 2)"),
    ("a[0] += a", ValueError, "(3, 4)"),
    ("a[0] = v", ValueError, "(5,)"),
    ("a[0] = 'x'", ValueError, "'x'"),
    ("a[a > 0] = v", ValueError, "(5,)"),
    ("del a[0]", ValueError, "deleted"),
    ("a[::0]", ValueError, "zero"),
    ("a.reshape(5, -1)", ValueError, "(5, -1)"),
    ("a[:0].max()", ValueError, "(0, 4)"),
    ("bool(a)", ValueError, "(3, 4)"),
    ("n ** -1", ValueError, "-1"),
    ("tw.empty(-1)", ValueError, "-1"),
    ("tw.empty([1] * 9)", ValueError, "8"),
    ("tw.empty((2**40, 2**40))", (ValueError, MemoryError), str(2**40)),
    ("tw.empty(10**30)", ValueError, "int"),
    ("tw.array([[1], [1, 2]])", ValueError, "shape"),
    ("tw.broadcast_to(v, (2, 5))[...] = 0", ValueError, "broadcast"),
    ("tw.join(0, a, a.T)", ValueError, "(3, 4) and (4, 3)"),
    ("tw.join(0)", ValueError, "at least one"),
    ("tw.join(0, v, elsewhere())", ValueError, "contexts"),
    ("v + elsewhere()", ValueError, "contexts"),
    ("tw.specify_shape(a, [None, 5])", ValueError, "(None, 5)"),
    ("tw.dot(v, v, precision='fast')", ValueError, "fast"),
    ("tw.arange(0, 1, 0)", ValueError, "zero"),
    ("np.asarray(a, copy=False)", ValueError, "copy"),
    ("a.context.load_profile_json('{')", ValueError, ""),
    ("tw.templates.gemm_nn(3, 8, 16, 8, 1, 8, 1, 8, 8, 8)", ValueError, "gemm_nn"),
    ("tw.templates.gemm_nn(colour=1)", ValueError, "colour"),
    ("a.sum(2)", AxisError, "2"),
    ("a[3]", IndexError, "index 3"),
    ("a[0, 0, 0]", IndexError, "(3, 4)"),
    ("a[10**30]", IndexError, "int"),
    ("a[0.5]", IndexError, "float"),
    ("a[[0.5]]", IndexError, "list"),
    ("a[v > 0]", IndexError, "(5,)"),
    ("a[a]", IndexError, "float32"),
    ("a[v > 0] = 0", IndexError, "(5,)"),
    ("n + 300", OverflowError, "300"),
    ("n + 2**70", OverflowError, str(2**70)),
    ("n[0] = 300", OverflowError, "300"),
    ("tw.array([2**70])", OverflowError, str(2**70)),
    ("n += 0.5", TypeError, "int8"),
    ("a & a", TypeError, "float32"),
    ("a + 'x'", TypeError, "str"),
    ("a + 1j", TypeError, "complex"),
    ("tw.exp(None)", TypeError, "object"),
    ("tw.empty(2, 'complex64')", TypeError, "complex64"),
    ("tw.empty(2.5)", TypeError, "float"),
    ("tw.evaluate(a, 1)", TypeError, "Array"),
    ("float(a)", TypeError, "(3, 4)"),
    ("iter(a[0, 0])", TypeError, "()"),
    ("hash(a)", TypeError, "unhashable"),
    ("-tw.Array.__new__(tw.Array)", TypeError, "initialized"),
    ("tw.templates.gemm()", TypeError, "gemm_nn"),
    ("tw.empty(2**50)", MemoryError, ""),
    ("tw.driver.default.device = 99", RuntimeError, "99"),
    ("a[0] = None", TypeError, "None"),
]


@pytest.mark.parametrize(("source", "error", "text"), CASES, ids=[case[0] for case in CASES])
def test_mistake(source, error, text):
    names = {"tw": tw, "np": np, "a": tw.ones((3, 4)), "v": tw.ones(5), "n": tw.empty(2, tw.int8)}
    names["elsewhere"] = lambda: tw.empty(5, context=tw.Context(tw.default_device()))
    with pytest.raises(error, match=re.escape(text) or None):
        exec(source, names)
    assert names["a"].tolist() == [[1] * 4] * 3
