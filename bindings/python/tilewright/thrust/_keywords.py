"""ThrustRTC's keywords, as second names for parameters."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# For each of our parameters, what ThrustRTC calls it in one function or another.
_THEIR_NAMES = {
    "a": ("nparr", "vec1"),
    "b": ("vec2",),
    "binary": ("binary_op",),
    "body": ("code_body",),
    "captures": ("arg_map",),
    "equal": ("binary_pred",),
    "in1": ("vec_in1",),
    "in2": ("vec_in2",),
    "indices": ("vec_index",),
    "init": ("value_init",),
    "keys": ("vec_key", "key_in"),
    "keys_out": ("key_out",),
    "list": ("lst",),
    "map": ("vec_map",),
    "n": ("size",),
    "op": ("binary_op",),
    "out": ("vec_out",),
    "parameter_names": ("functor_params",),
    "start": ("value_init", "dvobj_init"),
    "stencil": ("vec_stencil",),
    "step": ("value_step",),
    "type": ("elem_cls",),
    "unary": ("unary_op",),
    "v": ("vec", "vec_in", "vec_value"),
    "value": ("dvobj",),
    "values": ("vec_value", "value_in"),
    "values_out": ("value_out",),
}


def thrust_keywords(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Lets a function take ThrustRTC's keywords beside its own."""
    parameters = inspect.signature(function).parameters
    ours = {theirs: name for name in parameters for theirs in _THEIR_NAMES.get(name, ())}

    @functools.wraps(function)
    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        for theirs in [name for name in kwargs if name in ours]:
            if ours[theirs] in kwargs:
                raise TypeError(
                    f"{function.__qualname__}: give {theirs} or {ours[theirs]}, not both"
                )
            kwargs[ours[theirs]] = kwargs.pop(theirs)
        return function(*args, **kwargs)

    return call
