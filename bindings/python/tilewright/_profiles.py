"""`queue.profiles`: making a queue run a template with exactly the given parameters."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from typing import Any, TypeAlias

from . import templates
from ._core import Queue
from ._dtypes import DType, DTypeLike, as_dtype
from .templates import Template

Key: TypeAlias = "tuple[type[Template], DTypeLike]"


class Profile:
    """A template's parameters for one dtype, to be stored in `queue.profiles`."""

    def __init__(self, template: Template, dtype: DTypeLike, queue: Queue | None = None) -> None:
        if not isinstance(template, Template):
            raise TypeError(f"a profile takes a template's parameters, not {template!r}")
        self.template = template
        self.dtype = as_dtype(dtype)
        self.queue = queue

    def __repr__(self) -> str:
        return f"profile({self.template!r}, {self.dtype!r})"


class Overrides(MutableMapping[Key, Profile]):
    """A queue's overrides, by template class and dtype."""

    def __init__(self, queue: Queue) -> None:
        self._queue = queue

    def __getitem__(self, key: Key) -> Profile:
        found = self._queue._get_override(*_names(key))
        if found is None:
            raise KeyError(key)
        variant, parameters = found
        return Profile(key[0](variant=variant, **parameters), key[1], self._queue)

    def __setitem__(self, key: Key, profile: Profile) -> None:
        name, dtype = _names(key)
        if not isinstance(profile, Profile):
            raise TypeError(f"expected a profile, not {type(profile).__name__}")
        chosen = profile.template
        if (chosen.name, profile.dtype.name) != (name, dtype):
            raise ValueError(
                f"a profile of {chosen.name} for {profile.dtype} cannot serve {name} for {dtype}"
            )
        self._queue._set_override(name, dtype, chosen.variant, chosen.parameters)

    def __delitem__(self, key: Key) -> None:
        if key not in self:
            raise KeyError(key)
        self._queue._clear_override(*_names(key))

    def __iter__(self) -> Iterator[Key]:
        classes = [each for name, each in templates._CLASSES.items() if each.name == name]
        return iter([(each, dtype) for each in classes for dtype in DType if (each, dtype) in self])

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _names(key: Any) -> tuple[str, str]:
    match key:
        case (type() as template, dtype) if issubclass(template, Template) and template.name:
            return template.name, as_dtype(dtype).name
    raise TypeError(f"the key must be one template's class and a dtype, not {key!r}")


Queue.profiles = property(Overrides)  # type: ignore[assignment,method-assign]
