"""A class for each kernel template, made from the library's own declarations.

An object of one is a choice of parameters: `gemm_nn(item_m=8, item_n=4)`. Close relatives share a
base class, such as `gemm` and `reduce_2d`.
"""

from __future__ import annotations

import operator
from typing import Any, ClassVar, NamedTuple

from . import _core

FETCH_FROM_LOCAL = 0
FETCH_FROM_GLOBAL_STRIDED = 1
FETCH_FROM_GLOBAL_CONTIGUOUS = 2


class Parameter(NamedTuple):
    """One parameter of a variant."""

    name: str
    meaning: str
    default: int
    minimum: int
    maximum: int


class Template:
    """One way to run a template: a variant and its parameters.

    Give the parameters by name, where those left out take their defaults, or in ISAAC's order.
    An invalid set raises ValueError, which names the broken constraint.
    """

    name: ClassVar[str] = ""
    #: The names of the sizes that parameters are chosen by.
    sizes: ClassVar[tuple[str, ...]] = ()
    variants: ClassVar[dict[str, tuple[Parameter, ...]]] = {}

    def __init__(self, *positional: int, variant: str = "", **named: int) -> None:
        if not self.name:
            choices = ", ".join(each.__name__ for each in type(self).__subclasses__())
            raise TypeError(f"{type(self).__name__} is a base class; choose from {choices}")
        if positional and (named or variant):
            raise TypeError(f"{self.name}: give the parameters by name or by position, not both")
        if positional:
            chosen = _core._positional_candidate(self.name, [_value(each) for each in positional])
        else:
            values = {name: _value(each) for name, each in named.items()}
            chosen = _core._named_candidate(self.name, variant, values)
        self.variant, self.parameters = chosen

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        values = "".join(f", {name}={value}" for name, value in self.parameters.items())
        return f"{self.name}(variant={self.variant!r}{values})"


def _value(number: Any) -> int:
    if abs(operator.index(number)) >= 2**63:
        raise ValueError(f"the parameter value {number} is out of range")
    return int(number)


def _declare_classes() -> dict[str, type[Template]]:
    classes: dict[str, type[Template]] = {}
    for name, family, sizes, variants in _core._templates():
        if family != name and family not in classes:
            classes[family] = type(family, (Template,), {"__module__": __name__})
        members = {
            "__module__": __name__,
            "name": name,
            "sizes": tuple(sizes),
            "variants": {
                variant: tuple(Parameter(*each) for each in parameters)
                for variant, parameters in variants.items()
            },
        }
        classes[name] = type(name, (classes.get(family, Template),), members)
    return classes | {alias: classes[name] for alias, name in _core._template_aliases().items()}


_CLASSES = _declare_classes()
globals().update(_CLASSES)


def __getattr__(name: str) -> type[Template]:
    """Tells type checkers what the classes made above are."""
    raise AttributeError(f"there is no template {name!r}; choose from {', '.join(_CLASSES)}")
