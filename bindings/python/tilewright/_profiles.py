"""`queue.profiles`: making a queue run a template with exactly the given parameters."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any, TypeAlias

from . import templates
from ._core import Queue, UserTemplate
from ._dtypes import DType, DTypeLike, as_dtype
from .templates import Template

Key: TypeAlias = "tuple[type[Template] | UserTemplate | str, DTypeLike]"

#: Those of the users' templates that any queue has had an override for.
_USERS_NAMES: set[str] = set()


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


class Overrides(MutableMapping[Key, Any]):
    """A queue's overrides, by template and dtype.

    A built-in template is named by its class, and takes a `profile`. A user's is named by itself,
    or by its name once the context knows it, and takes a dict of parameters, with an optional
    "variant".
    """

    def __init__(self, queue: Queue) -> None:
        self._queue = queue

    def __getitem__(self, key: Key) -> Any:
        found = self._queue._get_override(*self._names(key))
        if found is None:
            raise KeyError(key)
        variant, parameters = found
        if not isinstance(key[0], type):
            return {"variant": variant, **parameters}
        return Profile(key[0](variant=variant, **parameters), key[1], self._queue)

    def __setitem__(self, key: Key, value: Profile | Mapping[str, Any]) -> None:
        name, dtype = self._names(key)
        if not isinstance(key[0], type):
            if not isinstance(value, Mapping):
                raise TypeError(f"expected a dict of parameters, not {type(value).__name__}")
            parameters = {
                each: templates._value(value[each]) for each in value.keys() - {"variant"}
            }
            self._queue._set_override(name, dtype, value.get("variant", ""), parameters)
            _USERS_NAMES.add(name)
            return
        if not isinstance(value, Profile):
            raise TypeError(f"expected a profile, not {type(value).__name__}")
        chosen = value.template
        if (chosen.name, value.dtype.name) != (name, dtype):
            raise ValueError(
                f"a profile of {chosen.name} for {value.dtype} cannot serve {name} for {dtype}"
            )
        self._queue._set_override(name, dtype, chosen.variant, chosen.parameters)

    def __delitem__(self, key: Key) -> None:
        if key not in self:
            raise KeyError(key)
        self._queue._clear_override(*self._names(key))

    def __iter__(self) -> Iterator[Key]:
        classes = [each for name, each in templates._CLASSES.items() if each.name == name]
        known: list[type[Template] | str] = [*classes, *sorted(_USERS_NAMES)]
        keys: list[Key] = []
        for each in known:
            with contextlib.suppress(ValueError):  # Another context's template.
                keys += [(each, dtype) for dtype in DType if (each, dtype) in self]
        return iter(keys)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _names(self, key: Any) -> tuple[str, str]:
        match key:
            case (type() as template, dtype) if issubclass(template, Template) and template.name:
                return template.name, as_dtype(dtype).name
            case (UserTemplate() as template, dtype):
                template._add_to(self._queue.context)
                return template.name, as_dtype(dtype).name
            case (str() as name, dtype) if name not in templates._CLASSES:
                return name, as_dtype(dtype).name
        raise TypeError(
            f"the key must be one template's class, or a user's template, and a dtype, not {key!r}"
        )


Queue.profiles = property(Overrides)  # type: ignore[assignment,method-assign]
