"""The elementwise functions of one or two operands, under NumPy's names and the array API's."""

import typing as _typing

from . import _arguments, _core
from ._arguments import Operand as _Operand
from ._core import Array as _Array


class _Unary(_typing.Protocol):
    def __call__(self, x: _Operand, /, out: _Array | None = None) -> _Array: ...


class _Binary(_typing.Protocol):
    def __call__(self, x1: _Operand, x2: _Operand, /, out: _Array | None = None) -> _Array: ...


def _describe(function: _typing.Any, name: str) -> None:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"The lazy elementwise `{name}`."


def _unary(name: str) -> _Unary:
    apply = getattr(_core._functions, name)

    def function(x: _Operand, /, out: _Array | None = None) -> _Array:
        result: _Array = apply(x)
        return result if out is None else _arguments.into(out, result, broadcasts=True)

    _describe(function, name)
    return function


def _binary(name: str) -> _Binary:
    apply = getattr(_core._functions, name)

    def function(x1: _Operand, x2: _Operand, /, out: _Array | None = None) -> _Array:
        result: _Array = apply(x1, x2)
        return result if out is None else _arguments.into(out, result, broadcasts=True)

    _describe(function, name)
    return function


negative = _unary("negative")
positive = _unary("positive")
abs = absolute = _unary("abs")
sign = _unary("sign")
square = _unary("square")
reciprocal = _unary("reciprocal")
sqrt = _unary("sqrt")
cbrt = _unary("cbrt")
exp = _unary("exp")
exp2 = _unary("exp2")
expm1 = _unary("expm1")
log = _unary("log")
log2 = _unary("log2")
log10 = _unary("log10")
log1p = _unary("log1p")
sin = _unary("sin")
cos = _unary("cos")
tan = _unary("tan")
arcsin = asin = _unary("arcsin")
arccos = acos = _unary("arccos")
arctan = atan = _unary("arctan")
sinh = _unary("sinh")
cosh = _unary("cosh")
tanh = _unary("tanh")
arcsinh = asinh = _unary("arcsinh")
arccosh = acosh = _unary("arccosh")
arctanh = atanh = _unary("arctanh")
erf = _unary("erf")
floor = _unary("floor")
ceil = _unary("ceil")
trunc = _unary("trunc")
rint = _unary("rint")
isnan = _unary("isnan")
isinf = _unary("isinf")
isfinite = _unary("isfinite")
signbit = _unary("signbit")
logical_not = _unary("logical_not")
invert = bitwise_invert = _unary("invert")

add = _binary("add")
subtract = _binary("subtract")
multiply = _binary("multiply")
divide = true_divide = _binary("divide")
floor_divide = _binary("floor_divide")
remainder = mod = _binary("remainder")
fmod = _binary("fmod")
pow = power = _binary("pow")
maximum = _binary("maximum")
minimum = _binary("minimum")
arctan2 = atan2 = _binary("arctan2")
hypot = _binary("hypot")
copysign = _binary("copysign")
logaddexp = _binary("logaddexp")
nextafter = _binary("nextafter")
equal = _binary("equal")
not_equal = _binary("not_equal")
less = _binary("less")
less_equal = _binary("less_equal")
greater = _binary("greater")
greater_equal = _binary("greater_equal")
logical_and = _binary("logical_and")
logical_or = _binary("logical_or")
logical_xor = _binary("logical_xor")
bitwise_and = _binary("bitwise_and")
bitwise_or = _binary("bitwise_or")
bitwise_xor = _binary("bitwise_xor")
left_shift = bitwise_left_shift = _binary("left_shift")
right_shift = bitwise_right_shift = _binary("right_shift")
