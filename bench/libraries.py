"""Tilewright and its peers behind one interface, and how their calls are timed."""

from __future__ import annotations

import argparse
import statistics
import sys
import time
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

import tilewright as tw

# A float32 product of this size holds a GPU's queue for longer than a round takes to enqueue.
BLOCKER_SIZE = 6144
ROUND_SECONDS = 0.01
LEAST_WAIT_SECONDS = 2e-4
MAX_CALLS = 40


class Library(Protocol):
    name: str
    module: Any

    def upload(self, values: Any, dtype: str) -> Any: ...

    def download(self, array: Any) -> Any:
        """As float32."""

    def hold_queue(self) -> Callable[[], None]:
        """Enqueues a blocker, on a GPU. The function that it returns waits for its end."""

    def synchronize(self) -> None: ...


class Tilewright:
    name = "Tilewright"
    module: Any = tw

    def __init__(self) -> None:
        self.context = tw.default_context()
        self.factor = tw.zeros((BLOCKER_SIZE,) * 2) if self.context.device.is_gpu else None

    def upload(self, values: Any, dtype: str) -> Any:
        array = tw.array(values).astype(getattr(tw, dtype))
        tw.evaluate(array)
        return array

    def download(self, array: Any) -> Any:
        return array.astype(tw.float32).numpy()

    def hold_queue(self) -> Callable[[], None]:
        if self.factor is None:
            return self.synchronize
        return tw.enqueue(self.factor @ self.factor)[1][-1].wait

    def synchronize(self) -> None:
        self.context.synchronize()


class Numpy:
    name = f"NumPy {np.__version__}"
    module: Any = np

    def upload(self, values: Any, dtype: str) -> Any:
        return values.astype(dtype)

    def download(self, array: Any) -> Any:
        return array.astype(np.float32)

    def hold_queue(self) -> Callable[[], None]:
        return self.synchronize

    def synchronize(self) -> None:
        """NumPy's calls have ended when they return."""


class Torch:
    """On the GPU that Tilewright runs on."""

    def __init__(self) -> None:
        import torch

        wanted = tw.default_context().device.name
        names = [torch.cuda.get_device_name(at) for at in range(torch.cuda.device_count())]
        if wanted not in names:
            sys.exit(f"PyTorch does not have the device {wanted}")
        torch.set_grad_enabled(False)
        torch.backends.cudnn.benchmark, torch.backends.cudnn.allow_tf32 = True, False
        torch.cuda.set_device(names.index(wanted))
        self.name, self.module = f"PyTorch {torch.__version__}", torch
        self.device = f"cuda:{names.index(wanted)}"
        self.factor = torch.zeros((BLOCKER_SIZE,) * 2, device=self.device)

    def upload(self, values: Any, dtype: str) -> Any:
        return self.module.from_numpy(values).to(self.device).to(getattr(self.module, dtype))

    def download(self, array: Any) -> Any:
        return array.float().cpu().numpy()

    def hold_queue(self) -> Callable[[], None]:
        self.module.mm(self.factor, self.factor)
        event = self.module.cuda.Event()
        event.record()
        wait: Callable[[], None] = event.synchronize
        return wait

    def synchronize(self) -> None:
        self.module.cuda.synchronize()


class Side(NamedTuple):
    library: Library
    call: Callable[[], Any]

    def time(self, calls: int) -> float:
        """Seconds for a call. On a GPU the clock starts when all wait behind the blocker."""
        await_blocker = self.library.hold_queue()
        start = time.perf_counter()
        for _ in range(calls):
            self.call()
        if tw.default_context().device.is_gpu:
            enqueued = time.perf_counter()
            await_blocker()
            start = time.perf_counter()
            if start - enqueued < LEAST_WAIT_SECONDS:
                # The blocker ended too soon, so the device had a head start.
                if calls == 1:
                    raise RuntimeError(f"a call of {self.library.name} waits for the device")
                self.library.synchronize()
                return self.time(calls // 2)
        self.library.synchronize()
        return (time.perf_counter() - start) / calls


def race(sides: Mapping[str, Side], rounds: int) -> dict[str, float]:
    """Microseconds for a call of each side: the median of rounds in which they take turns."""
    for side in [*sides.values()] * 2:
        side.call()
        side.library.synchronize()
    calls = {
        name: min(int(ROUND_SECONDS / side.time(1)) + 1, MAX_CALLS) for name, side in sides.items()
    }
    times: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(rounds):
        for name, side in sides.items():
            times[name].append(side.time(calls[name]))
    return {name: 1e6 * statistics.median(each) for name, each in times.items()}


def parse_sections(parser: argparse.ArgumentParser, known: Collection[str]) -> argparse.Namespace:
    """Reads the command line, with the `sections` and `rounds` that such benchmarks share."""
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(known)} (default: all)")
    parser.add_argument("--rounds", type=int, default=5, help="timed rounds (default: 5)")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if unknown := set(options.sections) - set(known):
        parser.error(f"there is no section '{unknown.pop()}'")
    return options
