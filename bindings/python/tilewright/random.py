"""Random numbers, as NumPy's `Generator` gives them, from Philox 4x32-10.

They are pending arrays, which fuse like any elementwise work. A statement draws its pending numbers
anew at each `enqueue`; to keep them, `evaluate` them before `assign`.
"""

from __future__ import annotations

import numbers
import operator
from typing import Any

import numpy as np

from ._arguments import Dims, Operand, Place, into, to_context
from ._core import Array, Context, _functions
from ._dtypes import DType, DTypeLike
from ._host import asarray

__all__ = ["Generator", "default_rng"]


def _shape(size: Dims | None, out: Array | None = None) -> Dims:
    return size if size is not None else () if out is None else out.shape


def _real(dtype: DTypeLike | None, out: Array | None) -> DTypeLike:
    return dtype if dtype is not None else getattr(out, "dtype", DType.float32)


class Generator:
    """Floats are float32 unless a dtype or a parameter says otherwise. No size means shape ()."""

    def __init__(
        self, seed: Any = None, context: Context | None = None, *, device: Place | None = None
    ) -> None:
        if seed is not None and not (isinstance(seed, numbers.Integral) and 0 <= int(seed) < 2**64):
            sequence = (
                seed if isinstance(seed, np.random.SeedSequence) else np.random.SeedSequence(seed)
            )
            seed = sequence.generate_state(1, np.uint64)[0]
        self._context = to_context(context, device)
        self._state: Any = _functions.RandomGenerator(
            None if seed is None else int(seed), self._context
        )

    def __getstate__(self) -> tuple[int]:
        return (self._state.state,)

    def __setstate__(self, state: tuple[int]) -> None:
        """A pickled generator loads into the default context."""
        Generator.__init__(self, 0)
        (self._state.state,) = state

    def __deepcopy__(self, memo: Any) -> Generator:
        twin = Generator(0, self._context)
        twin._state.state = self._state.state
        return twin

    def _operand(self, value: Operand | None) -> Operand | None:
        is_host_data = isinstance(value, (list, tuple, range, np.ndarray))
        return asarray(value, context=self._context) if is_host_data else value

    def random(
        self, size: Dims | None = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> Array:
        """From 0 up to, and short of, 1."""
        return into(out, _functions.random(self._state, _shape(size, out), _real(dtype, out)))

    def standard_normal(
        self, size: Dims | None = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> Array:
        """With a mean of 0 and a standard deviation of 1."""
        return into(
            out, _functions.standard_normal(self._state, _shape(size, out), _real(dtype, out))
        )

    def uniform(
        self,
        low: Operand = 0.0,
        high: Operand = 1.0,
        size: Dims | None = None,
        *,
        dtype: DTypeLike | None = None,
    ) -> Array:
        """From `low` to `high`, which may be arrays."""
        return _functions.uniform(self._state, self._operand(low), self._operand(high), size, dtype)

    def normal(
        self,
        loc: Operand = 0.0,
        scale: Operand = 1.0,
        size: Dims | None = None,
        *,
        dtype: DTypeLike | None = None,
    ) -> Array:
        """With the mean `loc` and the standard deviation `scale`, which may be arrays."""
        return _functions.normal(self._state, self._operand(loc), self._operand(scale), size, dtype)

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Dims | None = None,
        dtype: DTypeLike = DType.int64,
        endpoint: bool = False,
    ) -> Array:
        """From `low` up to `high`, or from 0 up to `low`. Only an `endpoint` is itself drawn."""
        first, bound = map(operator.index, (0, low) if high is None else (low, high))
        # 2**64 is a bound of uint64, and no 64-bit number.
        if bound == 2**64 and not endpoint:
            bound, endpoint = bound - 1, True
        return _functions.integers(self._state, first, bound, _shape(size), dtype, endpoint)

    def choice(
        self,
        a: Any,
        size: Dims | None = None,
        replace: bool = True,
        p: Operand | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Array:
        """Parts of `a` along an axis, or numbers below it, with the probabilities `p`."""
        arguments = _shape(size), replace, self._operand(p)
        if np.ndim(a) == 0:
            return _functions.choice(self._state, a, *arguments)
        return _functions.choose_from(self._state, self._operand(a), *arguments, axis)

    def permutation(self, x: Any, axis: int = 0) -> Array:
        """The parts of `x` along an axis, or the numbers below it, in a random order."""
        if np.ndim(x) == 0:
            return _functions.permutation(self._state, x)
        return _functions.permute(self._state, self._operand(x), axis)

    def shuffle(self, x: Array, axis: int = 0) -> None:
        """`permutation`, in place."""
        if not isinstance(x, Array):
            raise TypeError(f"shuffle takes a Tilewright array, not {type(x).__name__}")
        _functions.shuffle(self._state, x, axis)


def default_rng(
    seed: Any = None, context: Context | None = None, *, device: Place | None = None
) -> Generator:
    """A generator. A seed gives the same `random` and `integers` on every device and profile."""
    return seed if isinstance(seed, Generator) else Generator(seed, context, device=device)
