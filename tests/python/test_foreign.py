"""Operands of other libraries' types."""

import array
import operator

import numpy as np
import pytest

import tilewright as tw
from support import assert_same, ramp

ARITHMETIC = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.divide,
    "floordiv": np.floor_divide,
    "mod": np.remainder,
    "pow": np.power,
    "matmul": np.matmul,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "lshift": np.left_shift,
    "rshift": np.right_shift,
}
MIRRORED = {"lt": "gt", "le": "ge", "eq": "eq", "ne": "ne", "gt": "lt", "ge": "le"}
REFLECTED = {name: f"r{name}" for name in (*ARITHMETIC, "divmod")} | MIRRORED


def operation(name):
    return divmod if name == "divmod" else getattr(operator, f"__{name}__")


def instance(base, **members):
    kind = type("Foreign", (base,), members)
    return np.ones(3).view(kind) if base is np.ndarray else kind()


@pytest.mark.parametrize("base", [object, np.ndarray, list, float])
def test_a_reflected_operator_gets_its_turn(base):
    a = tw.array([1, 2, 3])
    for name, reflected in REFLECTED.items():
        members = {f"__{reflected}__": lambda _, left, name=name: (name, left is a)}
        # Lists and numbers must say that they are no plain data, as they must to NumPy.
        if base in (list, float):
            members["__array_ufunc__"] = None
        obj = instance(base, **members)
        assert operation(name)(a, obj) == (name, True)
        if name in ARITHMETIC and base is not np.ndarray:
            assert operation(f"i{name}")(a, obj) == (name, True)


@pytest.mark.parametrize("base", [object, np.ndarray])
def test_array_ufunc_gets_its_turn(base):
    a = tw.array([1, 2, 3])

    def handler(self, ufunc, method, *inputs, out=()):
        return ufunc, method, [each is a for each in (*inputs, *out)]

    obj = instance(base, __array_ufunc__=handler)
    for name, ufunc in ARITHMETIC.items():
        assert ufunc(a, obj) == operation(name)(a, obj) == (ufunc, "__call__", [True, False])
        assert operation(name)(obj, a) == (ufunc, "__call__", [False, True])
        assert operation(f"i{name}")(a, obj) == (ufunc, "__call__", [True, False, True])
    assert (a < obj) == (np.less, "__call__", [True, False])
    assert divmod(a, obj) == (np.divmod, "__call__", [True, False])
    assert np.add.outer(a, obj) == (np.add, "outer", [True, False])
    assert np.exp(a, out=obj) == (np.exp, "__call__", [True, False])


def test_an_update_goes_to_array_ufunc_before_a_reflected_operator():
    a = tw.array([1, 2, 3])

    def handler(self, ufunc, method, *inputs, out):
        return out[0] is a

    assert operation("iadd")(a, instance(object, __array_ufunc__=handler, __radd__=None)) is True


def test_a_type_that_knows_only_numpys_arrays_gets_copies():
    class Metres(np.ndarray):
        def __array_ufunc__(self, ufunc, method, *inputs):
            plain = [np.asarray(each) if each is self else each for each in inputs]
            result = super().__array_ufunc__(ufunc, method, *plain)
            return result if result is NotImplemented else result.view(Metres)

    host, a = ramp(3)
    for result in (a * host.view(Metres), np.multiply(a, host.view(Metres))):
        assert type(result) is Metres
        assert result.tolist() == (host * host).tolist()


def test_a_type_that_declines_is_refused():
    a = tw.array([1, 2, 3])
    for obj in (object(), instance(object, __array_ufunc__=lambda *_, **__: NotImplemented)):
        for call in (operator.add, operator.iadd, operator.matmul, operator.imatmul, divmod):
            with pytest.raises(TypeError):
                call(a, obj)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_a_matrix_multiplies_as_it_does_in_numpy():
    host, a = ramp(3, 3)
    np.testing.assert_array_equal(a * np.matrix(host), host @ host)


def test_what_has_no_arithmetic_of_its_own_is_data(tmp_path):
    host, a = ramp(3, 3)
    mapped = np.memmap(tmp_path / "data", host.dtype, "w+", shape=host.shape)
    mapped[...] = host
    for other in (mapped, np.ma.array(host), np.ma.array(host, mask=False)):
        assert_same(a - other, host - host)
        assert_same(a < other, host < host)
        assert_same(a @ other, host @ host)
        target = handle = tw.array(host)
        target += other
        assert target is handle
        assert_same(target, host + host)
    assert_same(a @ array.array("f", host[0]), host @ host[0])


@pytest.mark.parametrize(
    "masked", [np.ma.array(np.float32([1, 2, 3]), mask=[0, 1, 0]), np.ma.masked], ids=["1d", "0d"]
)
def test_masked_elements_are_refused(masked):
    a = tw.ones(3)
    for call in (
        operator.add,
        operator.imul,
        operator.lt,
        operator.matmul,
        np.maximum,
        tw.dot,
        tw.clip,
        lambda a, m: tw.where(a > 0, m, a),
        lambda a, m: tw.concatenate([a, m]),
        lambda a, m: operator.setitem(a, ..., m),
        lambda a, m: operator.setitem(a, a > 0, m),
        lambda _, m: tw.array(m, "bfloat16"),
        lambda _, m: tw.sum(m),
    ):
        with pytest.raises(TypeError, match="masked elements"):
            call(a, masked)


def test_a_masked_array_on_the_left_keeps_its_mask():
    assert (np.ma.array([1, 2], mask=[0, 1]) + tw.array([10, 20])).tolist() == [11, None]
