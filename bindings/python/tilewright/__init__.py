"""Array expressions, with NumPy's names and results, fused into tuned OpenCL kernels."""

import math as _math
import typing as _typing

from . import _core, _methods, _protocols  # noqa: F401 (importing the last two completes Array)
from . import driver as driver
from . import linalg as linalg
from . import nn as nn
from . import random as random
from . import templates as templates
from ._core import *  # noqa: F403
from ._creation import *  # noqa: F403
from ._dlpack import from_dlpack as from_dlpack
from ._dtypes import DType as DType
from ._elementwise import *  # noqa: F403
from ._host import array as array
from ._host import asarray as asarray
from ._inspection import *  # noqa: F403
from ._manipulation import *  # noqa: F403
from ._operators import *  # noqa: F403
from ._products import *  # noqa: F403
from ._profiles import Profile as Profile
from ._pyopencl import from_pyopencl as from_pyopencl
from ._pyopencl import to_pyopencl as to_pyopencl
from ._reductions import *  # noqa: F403
from ._searching import *  # noqa: F403
from ._user_templates import make_template as make_template
from ._user_templates import tune as tune

__version__ = _core.__version__
__array_api_version__ = "2024.12"

bool = bool_ = DType.bool_
int8 = DType.int8
int16 = DType.int16
int32 = DType.int32
int64 = DType.int64
uint8 = DType.uint8
uint16 = DType.uint16
uint32 = DType.uint32
uint64 = DType.uint64
float16 = DType.float16
bfloat16 = DType.bfloat16
float32 = DType.float32
float64 = DType.float64

newaxis = None
e, inf, nan, pi = _math.e, _math.inf, _math.nan, _math.pi

# ISAAC's names.
profile = Profile
reduce_1d = dot  # noqa: F405

if not _typing.TYPE_CHECKING:
    # `from tilewright import *` leaves a program Python's own `random` and `round`.
    __all__ = [name for name in dir() if name[0] != "_" and name not in ("random", "round")]
