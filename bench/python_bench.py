"""Times the Python package: its cost above the C++ call, and a fused expression beside a peer.

The peer is PyTorch's eager mode on a GPU, and NumPy on a CPU. Times are medians over rounds in
which the two sides take turns. The exit code is 1 only if a result is wrong.
"""

from __future__ import annotations

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import tilewright as tw

Result = dict[str, Any]
MAX_OVERHEAD_US = 5.0


def race(rounds: int, calls: int, *sides: Callable[[int], None]) -> list[list[float]]:
    """For each side and round, microseconds per call. A side makes n calls and waits for them."""
    times: list[list[float]] = [[] for _ in sides]
    for side in sides:
        side(calls)
    for turn in range(rounds):
        for at in range(len(sides))[:: 1 if turn % 2 else -1]:
            start = time.perf_counter()
            sides[at](calls)
            times[at].append((time.perf_counter() - start) / calls * 1e6)
    return times


def verify(name: str, actual: Any, expected: Any) -> None:
    if not np.array_equal(actual, expected):
        sys.exit(f"{name}: wrong result")


def measure_overhead(rounds: int) -> Result:
    x, y = tw.ones(256), tw.zeros(256)
    calls, made = 500, 0

    def in_python(count: int) -> None:
        nonlocal made
        target = y
        for _ in range(count):
            target += 2.0 * x
        y.context.synchronize()
        made += count

    def in_cpp(count: int) -> None:
        nonlocal made
        tw._core._repeat_update(y, 2.0, x, count)
        y.context.synchronize()
        made += count

    python, cpp = race(5 * rounds, calls, in_python, in_cpp)
    verify("y += 2 * x", y.numpy(), np.full(256, min(2 * made, 2**25)))
    overhead = statistics.median(a - b for a, b in zip(python, cpp, strict=True))
    return {
        "name": "y += 2 * x at 256",
        "tilewright_us": statistics.median(python),
        "peer": "C++",
        "peer_us": statistics.median(cpp),
        "overhead_us": overhead,
        "target": f"<= {MAX_OVERHEAD_US:g} us",
        "met": overhead <= MAX_OVERHEAD_US,
    }


def expression(a: Any, b: Any, c: Any) -> Any:
    return a * b + b * c - a * c


def numpy_peer(operands: list[Any]) -> tuple[str, Callable[[int], None]]:
    def run(count: int) -> None:
        for _ in range(count):
            expression(*operands)

    return f"NumPy {np.__version__}", run


def torch_peer(operands: list[Any]) -> tuple[str, Callable[[int], None]] | None:
    """None unless PyTorch has the device that Tilewright runs on."""
    try:
        import torch
    except ImportError:
        return None
    name = tw.default_context().device.name
    gpus = [at for at in range(torch.cuda.device_count()) if torch.cuda.get_device_name(at) == name]
    if not gpus:
        return None
    tensors = [torch.from_numpy(each).cuda(gpus[0]) for each in operands]
    verify("PyTorch", expression(*tensors).cpu().numpy(), expression(*operands))

    def run(count: int) -> None:
        for _ in range(count):
            expression(*tensors)
        torch.cuda.synchronize(gpus[0])

    return f"PyTorch {torch.__version__} eager", run


def measure_fusion(rounds: int) -> Result:
    context = tw.default_context()
    power, calls, target = (26, 50, 3.0) if context.device.is_gpu else (24, 3, 2.0)
    random = np.random.default_rng(0)
    operands = [random.random(2**power, dtype=np.float32) for _ in range(3)]
    arrays = [tw.array(each) for each in operands]
    verify("the fused expression", expression(*arrays).numpy(), expression(*operands))

    def fused(count: int) -> None:
        for _ in range(count):
            tw.evaluate(expression(*arrays))
        context.synchronize()

    result: Result = {"name": f"a*b + b*c - a*c at 2^{power}", "target": f">= {target:g}x"}
    peer = torch_peer(operands) if context.device.is_gpu else numpy_peer(operands)
    if peer is None:
        (ours,) = map(statistics.median, race(rounds, calls, fused))
        return result | {"tilewright_us": ours, "peer": None, "met": None}
    ours, theirs = map(statistics.median, race(rounds, calls, fused, peer[1]))
    return result | {
        "tilewright_us": ours,
        "peer": peer[0],
        "peer_us": theirs,
        "speedup": theirs / ours,
        "met": theirs / ours >= target,
    }


def describe(result: Result) -> str:
    line = f"{result['name']}: {result['tilewright_us']:.1f} us"
    if result["peer"] is None:
        return f"{line}; no peer, since PyTorch is missing or lacks this device"
    if "speedup" in result:
        figure = f"{result['speedup']:.2f}x"
    else:
        figure = f"{result['overhead_us']:+.2f} us"
    verdict = "met" if result["met"] else "missed"
    return (
        f"{line}; {result['peer']}: {result['peer_us']:.1f} us; "
        f"{figure} (target {result['target']}: {verdict})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9, help="timed rounds (default: 9)")
    parser.add_argument("--json", action="store_true", help="print JSON in place of text")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")

    device = tw.default_context().device.name
    results = [measure_overhead(options.rounds), measure_fusion(options.rounds)]
    if options.json:
        print(json.dumps({"device": device, "results": results}, indent=2))
    else:
        print(f"device: {device}", *map(describe, results), sep="\n")


if __name__ == "__main__":
    main()
