"""Times the layers of neural networks beside a peer.

On a GPU the figures are device times, and the peer is PyTorch's fastest way. On a CPU they are wall
times, and the peer is NumPy or oneDNN. The exit code is 1 only if a result differs from the peer's.
"""

from __future__ import annotations

import argparse
import json
import math
import statistics
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from case import Case, Prepared, Work
from layer_cases import convolution, depthwise, pooling, quantized
from libraries import Library, Numpy, Side, Tilewright, Torch, parse_sections, race
from nn_cases import adam, attention, decoding, narrow, portable, rows

import tilewright as tw

Row = dict[str, Any]
SECTIONS = {
    each.__name__: each
    for each in (
        *(rows, adam, narrow, attention, decoding, portable),
        *(convolution, depthwise, pooling, quantized),
    )
}
# Results are compared at so many places.
SAMPLES = 2**16


@cache
def noise() -> Any:
    """A prime count of numbers, so that no two rows of an array that repeats them are alike."""
    return np.random.default_rng(0).standard_normal(1_000_003, dtype=np.float32)


def operands(library: Library, case: Case, work: Work) -> list[Any]:
    """The same for every library, which repeats the noise for itself."""
    arrays = []
    for at, shape in enumerate(case.shapes):
        size, period = math.prod(shape), len(noise())
        values = library.upload(np.roll(noise(), 1009 * at), case.dtype)
        zero = library.upload(np.zeros(1, np.float32), case.dtype)
        repeats = library.module.broadcast_to(values, (size // period + 1, period))
        arrays.append((repeats.reshape(-1)[:size] + zero).reshape(shape))
    if isinstance(work, Prepared):
        arrays = work.prepare(library.module, *arrays)
    if library.module is tw:
        tw.evaluate(*arrays)
    return arrays


def side_of(library: Library, case: Case, work: Work, compiled: Work | None = None) -> Side:
    sets = cycle([operands(library, case, work) for _ in range(case.copies)])
    module, function = library.module, compiled or work

    def call() -> Any:
        result = function(module, *next(sets))
        if module is tw:
            tw.evaluate(result)
        return result

    return Side(library, call)


def peer_sides(peer: Library, case: Case, compiles: bool) -> dict[str, Side]:
    sides = {name: side_of(peer, case, work) for name, work in case.theirs.items()}
    if compiles and (work := case.theirs.get("eager")):
        peer.module.compiler.reset()
        sides["compiled"] = side_of(peer, case, work, peer.module.compile(work, dynamic=False))
    return sides


def sample(side: Side) -> Any:
    result = side.call().reshape(-1)
    return side.library.download(result[:: len(result) // SAMPLES | 1])


def verify(case: Case, sides: dict[str, Side]) -> None:
    ours, *others = map(sample, sides.values())
    tolerance = 1e-3 if case.dtype == "float32" else 5e-2
    for theirs in others:
        if not np.all(np.abs(ours - theirs) <= tolerance * (np.abs(theirs) + theirs.std())):
            sys.exit(f"{case.name}: the results differ by up to {np.abs(ours - theirs).max()}")


def measure(case: Case, ours: Tilewright, peer: Library, options: argparse.Namespace) -> Row:
    sides = {"ours": side_of(ours, case, case.ours)}
    if case.unfused:
        sides["unfused"] = side_of(ours, case, case.unfused)
    sides |= peer_sides(peer, case, isinstance(peer, Torch) and not options.eager)
    verify(case, sides)
    launches = ours.context.statistics().launches
    sides["ours"].call()
    row: Row = {"name": case.name, "group": case.group, "dtype": case.dtype}
    row["launches"] = ours.context.statistics().launches - launches

    if case.traffic:
        copy = Case("", "", case.dtype, [(case.traffic // 2,)], lambda _, x: x.copy())
        sides["copy"] = side_of(ours, copy, copy.ours)
    times = race(sides, options.rounds)
    row["us"] = times.pop("ours")
    if case.traffic:
        row["share_of_copy"] = times.pop("copy") / row["us"]
    if case.flops:
        row["tflops"] = case.flops / row["us"] / 1e6
    row["peer"] = min(times, key=times.__getitem__)
    return row | {"peer_us": times, "speed_over_peer": times[row["peer"]] / row["us"]}


def describe(row: Row) -> str:
    line = (
        f"{row['name']:<48}{row['dtype']:<10}{row['us']:>9.1f} us in {row['launches']}"
        f"{row['speed_over_peer']:>7.2f} of {row['peer']:<12}"
    )
    if "share_of_copy" in row:
        line += f"{row['share_of_copy']:>5.2f} of a copy"
    if "tflops" in row:
        line += f"{row['tflops']:>8.3g} TFLOP/s"
    return line


def summarize(results: Sequence[Row]) -> None:
    groups = defaultdict(list)
    for row in results:
        groups[f"{row['group']}, {row['dtype']}"].append(row)
    print("\ngeometric means, and the least in brackets")
    for name, members in groups.items():
        line = f"{name:<48}"
        for key, label in (("speed_over_peer", "the peer"), ("share_of_copy", "a copy")):
            if ratios := [row[key] for row in members if key in row]:
                line += f"  {statistics.geometric_mean(ratios):.2f} ({min(ratios):.2f}) of {label}"
        print(line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--match", default="", help="only cases with this in 'NAME DTYPE'")
    parser.add_argument("--eager", action="store_true", help="leave out torch.compile")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the rows there")
    options = parse_sections(parser, SECTIONS)

    ours = Tilewright()
    device = ours.context.device
    peer: Library = Torch() if device.is_gpu else Numpy()
    print(f"{device.name}, beside {peer.name}")
    results = []
    for section in options.sections or SECTIONS:
        for case in SECTIONS[section](device.is_gpu):
            if options.match in f"{case.name} {case.dtype}":
                results.append(measure(case, ours, peer, options))
                print(describe(results[-1]), flush=True)
                if case.traffic or case.unfused:
                    # Else these large arrays would crowd the pool, and later calls would allocate.
                    ours.context.clear_caches()
    summarize(results)
    if options.json:
        report = {"device": device.name, "peer": peer.name, "rows": results}
        options.json.write_text(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
