"""Times the Python package: its cost above the C++ call, and large operations beside a peer.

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
# Computes an array from others, given their module: tilewright, numpy or torch.
Operation = Callable[..., Any]
Peer = tuple[str, Callable[[int], None]]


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
    }


def fused_expression(_: Any, a: Any, b: Any, c: Any) -> Any:
    return a * b + b * c - a * c


def running_sums(module: Any, x: Any) -> Any:
    return module.cumsum(x, 0, dtype=x.dtype)


def numpy_peer(operation: Operation, operands: list[Any]) -> Peer:
    def run(count: int) -> None:
        for _ in range(count):
            operation(np, *operands)

    return f"NumPy {np.__version__}", run


def torch_peer(operation: Operation, operands: list[Any], expected: Any) -> Peer | None:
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
    verify("PyTorch", operation(torch, *tensors).cpu().numpy(), expected)

    def run(count: int) -> None:
        for _ in range(count):
            operation(torch, *tensors)
        torch.cuda.synchronize(gpus[0])

    return f"PyTorch {torch.__version__} eager", run


def measure_speedup(name: str, operation: Operation, operands: list[Any], rounds: int) -> Result:
    context = tw.default_context()
    arrays = [tw.array(each) for each in operands]
    expected = operation(np, *operands)
    verify(name, operation(tw, *arrays).numpy(), expected)

    def run(count: int) -> None:
        for _ in range(count):
            tw.evaluate(operation(tw, *arrays))
        context.synchronize()

    if context.device.is_gpu:
        calls, peer = 50, torch_peer(operation, operands, expected)
    else:
        calls, peer = 3, numpy_peer(operation, operands)
    if peer is None:
        (ours,) = map(statistics.median, race(rounds, calls, run))
        return {"name": name, "tilewright_us": ours, "peer": None}
    ours, theirs = map(statistics.median, race(rounds, calls, run, peer[1]))
    return {
        "name": name,
        "tilewright_us": ours,
        "peer": peer[0],
        "peer_us": theirs,
        "speedup": theirs / ours,
    }


def measure_fusion(rounds: int) -> Result:
    power = 26 if tw.default_context().device.is_gpu else 24
    random = np.random.default_rng(0)
    operands = [random.random(2**power, dtype=np.float32) for _ in range(3)]
    name = f"a*b + b*c - a*c at 2^{power}"
    return measure_speedup(name, fused_expression, operands, rounds)


def measure_scan(dtype: str, rounds: int) -> Result:
    power = 26 if tw.default_context().device.is_gpu else 24
    # Small whole numbers, whose sums are exact in any order.
    values = np.random.default_rng(0).integers(-8, 9, 2**power, dtype=np.int32).astype(dtype)
    return measure_speedup(f"{dtype} cumsum at 2^{power}", running_sums, [values], rounds)


def describe(result: Result) -> str:
    line = f"{result['name']}: {result['tilewright_us']:.1f} us"
    if result["peer"] is None:
        return f"{line}; no peer, since PyTorch is missing or lacks this device"
    if "speedup" in result:
        figure = f"{result['speedup']:.2f}x"
    else:
        figure = f"{result['overhead_us']:+.2f} us"
    return f"{line}; {result['peer']}: {result['peer_us']:.1f} us; {figure}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9, help="timed rounds (default: 9)")
    parser.add_argument("--json", action="store_true", help="print JSON in place of text")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")

    device = tw.default_context().device.name
    results = [measure_overhead(options.rounds), measure_fusion(options.rounds)]
    results += [measure_scan(dtype, options.rounds) for dtype in ("int32", "float32")]
    if options.json:
        print(json.dumps({"device": device, "results": results}, indent=2))
    else:
        print(f"device: {device}", *map(describe, results), sep="\n")


if __name__ == "__main__":
    main()
