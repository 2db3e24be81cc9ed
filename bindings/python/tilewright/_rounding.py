"""Host data on its way to bfloat16, which NumPy can reach only through float32."""

from __future__ import annotations

from typing import Any

import numpy as np


def without_false_ties(obj: Any) -> Any:
    """Numbers that round to bfloat16 through float32 as those of `obj` would directly.

    Wider ones are cut short to float32, with the last bit set where digits were lost.
    """
    host = np.asarray(obj)
    if host.dtype.kind not in "iuf" or np.can_cast(host.dtype, np.float32):
        return obj
    # A long double holds every 64-bit integer.
    exact = host if host.dtype.kind == "f" else host.astype(np.longdouble)
    nearest = exact.astype(np.float32)
    cut = nearest.view(np.uint32) - (abs(nearest) > abs(exact))
    return np.asarray(cut | (nearest != exact)).view(np.float32)
