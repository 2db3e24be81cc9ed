"""The namespace of the Python array API standard: `tilewright`, but where a name there differs."""

from __future__ import annotations

from . import *  # noqa: F403
from . import __array_api_version__ as __array_api_version__
from . import __array_namespace_info__ as __array_namespace_info__
from . import _arguments, _core, _host
from . import round as round


def clip(  # type: ignore[no-redef]
    x: _arguments.Operand,
    /,
    min: _arguments.Operand | None = None,
    max: _arguments.Operand | None = None,
) -> _core.Array:
    """`tilewright.clip`, in the dtype of `x` and not in the one that the bounds promote it to."""
    array = _host.asarray(x)
    return _core._functions.clip(array, min, max).astype(array.dtype, copy=False)
