"""ThrustRTC's algorithms, functors and virtual vectors, on Tilewright's arrays."""

from .. import _core
from ._algorithms import Copy as Copy
from ._algorithms import Copy_If as Copy_If
from ._algorithms import Count_If as Count_If
from ._algorithms import Exclusive_Scan as Exclusive_Scan
from ._algorithms import Exclusive_Scan_By_Key as Exclusive_Scan_By_Key
from ._algorithms import Fill as Fill
from ._algorithms import Gather as Gather
from ._algorithms import Inclusive_Scan as Inclusive_Scan
from ._algorithms import Inclusive_Scan_By_Key as Inclusive_Scan_By_Key
from ._algorithms import Inner_Product as Inner_Product
from ._algorithms import Lower_Bound_V as Lower_Bound_V
from ._algorithms import Max_Element as Max_Element
from ._algorithms import Min_Element as Min_Element
from ._algorithms import Reduce as Reduce
from ._algorithms import Reduce_By_Key as Reduce_By_Key
from ._algorithms import Remove_If as Remove_If
from ._algorithms import Scatter as Scatter
from ._algorithms import Sequence as Sequence
from ._algorithms import Sort as Sort
from ._algorithms import Sort_By_Key as Sort_By_Key
from ._algorithms import Tabulate as Tabulate
from ._algorithms import Transform as Transform
from ._algorithms import Transform_Binary as Transform_Binary
from ._algorithms import Transform_Binary_If_Stencil as Transform_Binary_If_Stencil
from ._algorithms import Transform_Exclusive_Scan as Transform_Exclusive_Scan
from ._algorithms import Transform_If as Transform_If
from ._algorithms import Transform_If_Stencil as Transform_If_Stencil
from ._algorithms import Transform_Inclusive_Scan as Transform_Inclusive_Scan
from ._algorithms import Transform_Reduce as Transform_Reduce
from ._algorithms import Unique as Unique
from ._algorithms import Upper_Bound_V as Upper_Bound_V
from ._functors import Divides as Divides
from ._functors import EqualTo as EqualTo
from ._functors import Functor as Functor
from ._functors import Greater as Greater
from ._functors import GreaterEqual as GreaterEqual
from ._functors import Identity as Identity
from ._functors import Less as Less
from ._functors import LessEqual as LessEqual
from ._functors import Maximum as Maximum
from ._functors import Minimum as Minimum
from ._functors import Minus as Minus
from ._functors import Modulus as Modulus
from ._functors import Multiplies as Multiplies
from ._functors import Negate as Negate
from ._functors import NotEqualTo as NotEqualTo
from ._functors import Plus as Plus
from ._scalars import DVBool as DVBool
from ._scalars import DVDouble as DVDouble
from ._scalars import DVFloat as DVFloat
from ._scalars import DVInt8 as DVInt8
from ._scalars import DVInt16 as DVInt16
from ._scalars import DVInt32 as DVInt32
from ._scalars import DVInt64 as DVInt64
from ._scalars import DVScalar as DVScalar
from ._scalars import DVUInt8 as DVUInt8
from ._scalars import DVUInt16 as DVUInt16
from ._scalars import DVUInt32 as DVUInt32
from ._scalars import DVUInt64 as DVUInt64
from ._vectors import DVVector as DVVector
from ._vectors import VirtualVector as VirtualVector
from ._vectors import device_vector as device_vector
from ._vectors import device_vector_from_list as device_vector_from_list
from ._vectors import device_vector_from_numpy as device_vector_from_numpy
from ._virtual import DVConstant as DVConstant
from ._virtual import DVCounter as DVCounter
from ._virtual import DVDiscard as DVDiscard
from ._virtual import DVPermutation as DVPermutation
from ._virtual import DVReverse as DVReverse
from ._virtual import DVTransform as DVTransform


def Set_Verbose(verbose: bool = True) -> None:
    """Prints a line on standard error for each compile and launch, as TILEWRIGHT_LOG=1 does."""
    _core.set_logging(bool(verbose))
