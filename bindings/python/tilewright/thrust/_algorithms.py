"""The algorithms. Lengths that differ raise ValueError, and inputs may overlap the output.

In reductions and scans, a binary functor need only be associative.
"""

from __future__ import annotations

from typing import Any

from .. import _core
from .._core import _Functor, _Scalar
from ._functors import EqualTo, Functor, Less, Plus, functor
from ._keywords import thrust_keywords
from ._scalars import Number
from ._vectors import Vector, vector


def _number(value: Number, meets: Vector) -> _Scalar:
    return _Scalar(value, meets.dtype)


def _optional_number(value: Number | None, meets: Vector) -> _Scalar | None:
    return None if value is None else _number(value, meets)


def _or_plus(op: Functor | None) -> _Functor:
    return functor(Plus() if op is None else op)


def _or_less(comp: Functor | None) -> _Functor:
    return functor(Less() if comp is None else comp)


def _or_equal(pred: Functor | None) -> _Functor:
    return functor(EqualTo() if pred is None else pred)


@thrust_keywords
def Sequence(v: Vector, start: Number | None = 0, step: Number | None = 1) -> None:
    """`v[i] = start + i * step`."""
    first, stride = 0 if start is None else start, 1 if step is None else step
    _core._sequence(vector(v), _number(first, v), _number(stride, v))


@thrust_keywords
def Fill(v: Vector, value: Number) -> None:
    """`v[i] = value`."""
    _core._fill(vector(v), _number(value, v))


@thrust_keywords
def Copy(vec_in: Vector, out: Vector) -> None:
    """`out[i] = vec_in[i]`."""
    _core._copy(vector(vec_in), vector(out))


@thrust_keywords
def Tabulate(v: Vector, op: Functor) -> None:
    """`v[i] = op(i)`, as in Thrust. ThrustRTC's `op(v[i])` is `Transform(v, v, op)`."""
    _core._tabulate(vector(v), functor(op))


@thrust_keywords
def Transform(vec_in: Vector, out: Vector, op: Functor) -> None:
    """`out[i] = op(vec_in[i])`."""
    _core._transform(vector(vec_in), vector(out), functor(op))


@thrust_keywords
def Transform_Binary(in1: Vector, in2: Vector, out: Vector, op: Functor) -> None:
    """`out[i] = op(in1[i], in2[i])`."""
    _core._transform_binary(vector(in1), vector(in2), vector(out), functor(op))


@thrust_keywords
def Transform_If(vec_in: Vector, out: Vector, op: Functor, pred: Functor) -> None:
    """`Transform`, only where `pred(vec_in[i])` holds."""
    _core._transform_if(vector(vec_in), vector(out), functor(op), functor(pred))


@thrust_keywords
def Transform_If_Stencil(
    vec_in: Vector, stencil: Vector, out: Vector, op: Functor, pred: Functor
) -> None:
    """`Transform`, only where `pred(stencil[i])` holds."""
    _core._transform_if_stencil(
        vector(vec_in), vector(stencil), vector(out), functor(op), functor(pred)
    )


@thrust_keywords
def Transform_Binary_If_Stencil(
    in1: Vector, in2: Vector, stencil: Vector, out: Vector, op: Functor, pred: Functor
) -> None:
    """`Transform_Binary`, only where `pred(stencil[i])` holds."""
    _core._transform_binary_if_stencil(
        vector(in1), vector(in2), vector(stencil), vector(out), functor(op), functor(pred)
    )


@thrust_keywords
def Gather(map: Vector, vec_in: Vector, out: Vector) -> None:
    """`out[i] = vec_in[map[i]]`."""
    _core._gather(vector(map), vector(vec_in), vector(out))


@thrust_keywords
def Scatter(vec_in: Vector, map: Vector, out: Vector) -> None:
    """`out[map[i]] = vec_in[i]`."""
    _core._scatter(vector(vec_in), vector(map), vector(out))


@thrust_keywords
def Copy_If(vec_in: Vector, out: Vector, pred: Functor) -> int:
    """Copies the elements for which `pred` holds to the start of `out`, and returns their count."""
    return _core._copy_if(vector(vec_in), vector(out), functor(pred))


@thrust_keywords
def Reduce(v: Vector, init: Number | None = None, op: Functor | None = None) -> Any:
    """`init op v[0] op v[1] ...`, as a Python number; by default, the sum."""
    return _core._reduce(vector(v), _optional_number(init, v), _or_plus(op)).value


@thrust_keywords
def Transform_Reduce(v: Vector, unary: Functor, init: Number, binary: Functor) -> Any:
    """`Reduce` of `unary(v[i])`."""
    return _core._transform_reduce(
        vector(v), functor(unary), _number(init, v), functor(binary)
    ).value


@thrust_keywords
def Inner_Product(a: Vector, b: Vector, init: Number) -> Any:
    """`init + a[0] * b[0] + a[1] * b[1] ...`, as a Python number."""
    return _core._inner_product(vector(a), vector(b), _number(init, a)).value


@thrust_keywords
def Count_If(v: Vector, pred: Functor) -> int:
    """How many elements `pred` holds for."""
    return _core._count_if(vector(v), functor(pred))


@thrust_keywords
def Inclusive_Scan(vec_in: Vector, out: Vector, op: Functor | None = None) -> None:
    """`out[i] = vec_in[0] op ... op vec_in[i]`; by default, running sums."""
    _core._inclusive_scan(vector(vec_in), vector(out), _or_plus(op))


@thrust_keywords
def Exclusive_Scan(
    vec_in: Vector, out: Vector, init: Number | None = None, op: Functor | None = None
) -> None:
    """`out[i] = init op vec_in[0] op ... op vec_in[i - 1]`; by default, running sums from 0."""
    _core._exclusive_scan(vector(vec_in), vector(out), _optional_number(init, out), _or_plus(op))


@thrust_keywords
def Transform_Inclusive_Scan(vec_in: Vector, out: Vector, unary: Functor, binary: Functor) -> None:
    """`Inclusive_Scan` of `unary(vec_in[i])`."""
    _core._transform_inclusive_scan(vector(vec_in), vector(out), functor(unary), functor(binary))


@thrust_keywords
def Transform_Exclusive_Scan(
    vec_in: Vector, out: Vector, unary: Functor, init: Number, binary: Functor
) -> None:
    """`Exclusive_Scan` of `unary(vec_in[i])`. `init` is not transformed."""
    _core._transform_exclusive_scan(
        vector(vec_in), vector(out), functor(unary), _number(init, out), functor(binary)
    )


@thrust_keywords
def Inclusive_Scan_By_Key(
    keys: Vector,
    values: Vector,
    out: Vector,
    equal: Functor | None = None,
    op: Functor | None = None,
) -> None:
    """`Inclusive_Scan` of each run of values whose keys are equal."""
    _core._inclusive_scan_by_key(
        vector(keys), vector(values), vector(out), _or_equal(equal), _or_plus(op)
    )


@thrust_keywords
def Exclusive_Scan_By_Key(
    keys: Vector,
    values: Vector,
    out: Vector,
    init: Number | None = None,
    equal: Functor | None = None,
    op: Functor | None = None,
) -> None:
    """`Exclusive_Scan` of each run of values whose keys are equal."""
    _core._exclusive_scan_by_key(
        vector(keys),
        vector(values),
        vector(out),
        _optional_number(init, out),
        _or_equal(equal),
        _or_plus(op),
    )


@thrust_keywords
def Reduce_By_Key(
    keys: Vector,
    values: Vector,
    keys_out: Vector,
    values_out: Vector,
    equal: Functor | None = None,
    op: Functor | None = None,
) -> int:
    """Writes the first key and the total of each run of equal keys, and returns their count."""
    return _core._reduce_by_key(
        vector(keys),
        vector(values),
        vector(keys_out),
        vector(values_out),
        _or_equal(equal),
        _or_plus(op),
    )


@thrust_keywords
def Unique(v: Vector, equal: Functor | None = None) -> int:
    """Moves the first of each run of equal elements to the start, and returns their count."""
    return _core._unique(vector(v), _or_equal(equal))


@thrust_keywords
def Remove_If(v: Vector, pred: Functor) -> int:
    """Moves the elements for which `pred` fails to the start, and returns their count."""
    return _core._remove_if(vector(v), functor(pred))


@thrust_keywords
def Sort(v: Vector, comp: Functor | None = None) -> None:
    """Sorts in place. `comp(a, b)` says whether `a` goes first. Equal elements keep their order."""
    _core._stable_sort(vector(v), _or_less(comp))


@thrust_keywords
def Sort_By_Key(keys: Vector, values: Vector, comp: Functor | None = None) -> None:
    """`Sort` of the keys, whose values move with them."""
    _core._stable_sort_by_key(vector(keys), vector(values), _or_less(comp))


@thrust_keywords
def Lower_Bound_V(v: Vector, values: Vector, result: Vector, comp: Functor | None = None) -> None:
    """`result[i]` is the first index of the sorted `v` at which `values[i]` could be put."""
    _core._lower_bound(vector(v), vector(values), vector(result), _or_less(comp))


@thrust_keywords
def Upper_Bound_V(v: Vector, values: Vector, result: Vector, comp: Functor | None = None) -> None:
    """`result[i]` is the last index of the sorted `v` at which `values[i]` could be put."""
    _core._upper_bound(vector(v), vector(values), vector(result), _or_less(comp))


@thrust_keywords
def Min_Element(v: Vector, comp: Functor | None = None) -> int:
    """The index of the first least element."""
    return _core._min_element(vector(v), _or_less(comp))


@thrust_keywords
def Max_Element(v: Vector, comp: Functor | None = None) -> int:
    """The index of the first greatest element."""
    return _core._max_element(vector(v), _or_less(comp))
