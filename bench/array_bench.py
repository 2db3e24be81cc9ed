"""Times sorting, random numbers and two NumPy programs beside their peers.

On a GPU the figures are device times, beside CUB and PyTorch's eager mode. On a CPU they are wall
times, beside std::sort and NumPy. The exit code is 1 only if a result differs from the peer's.
"""

from __future__ import annotations

import argparse
import ctypes
import runpy
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from libraries import Library, Numpy, Side, Tilewright, Torch, parse_sections, race

import tilewright as tw

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
# The build folder, which holds the package's folder and the peers' modules.
BUILD = Path(tw.__file__).parents[2]


class TimedPair(NamedTuple):
    name: str
    peer_name: str
    # Ours gives all its results. The last is compared with what theirs gives.
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    tolerance: float = 0


def random_words(*shape: int) -> Any:
    return np.random.default_rng(len(shape)).integers(2**32, size=shape, dtype=np.uint32)


def launched(*arrays: tw.Array) -> tuple[tw.Array, ...]:
    tw.evaluate(*arrays)
    return arrays


def by_cub(torch: Any, words: Any) -> Callable[[], Any]:
    """Sorts the first row of `words`, and moves the second with it, if there is one."""
    sort = ctypes.CDLL(str(BUILD / "libtilewright_bench_cub.so")).cub_sort
    source = torch.from_numpy(words.view(np.int32)).cuda()
    result, size = torch.empty_like(source), ctypes.c_size_t()
    rows = [each.data_ptr() for pair in zip(source, result, strict=True) for each in pair]

    def call(workspace: int) -> Any:
        pointers = map(ctypes.c_void_p, [*rows, 0, 0][:4])
        if sort(ctypes.c_void_p(workspace), ctypes.byref(size), *pointers, source.shape[1]):
            sys.exit("CUB failed")
        return result[-1].view(torch.uint32)

    call(0)
    workspace = torch.empty(size.value, dtype=torch.uint8, device=source.device)
    return lambda: call(workspace.data_ptr())


def by_standard_sort(keys: Any) -> Callable[[], Any]:
    sort = ctypes.CDLL(str(BUILD / "libtilewright_bench_sort.so")).standard_sort
    result = np.empty_like(keys)

    def call() -> Any:
        sort(keys.ctypes, result.ctypes, ctypes.c_int64(len(keys)))
        return result

    return call


def sorts(peer: Library) -> Iterator[TimedPair]:
    if isinstance(peer, Numpy):
        host = random_words(2**24)
        ours = partial(lambda keys: launched(tw.sort(keys)), tw.array(host))
        yield TimedPair("2^24 uint32 keys", "std::sort", ours, by_standard_sort(host))
        yield TimedPair("2^24 uint32 keys", peer.name, ours, partial(np.sort, host))
        return
    host = random_words(2, 2**26)
    keys, values = tw.array(host[0]), tw.array(host[1])
    yield TimedPair(
        "2^26 uint32 keys", "CUB", lambda: launched(tw.sort(keys)), by_cub(peer.module, host[:1])
    )
    yield TimedPair(
        "2^26 uint32 pairs",
        "CUB",
        lambda: launched(*tw.sort_by_key(keys, values)),
        by_cub(peer.module, host),
    )


def rows(peer: Library) -> Iterator[TimedPair]:
    host = np.random.default_rng(0).standard_normal((65536, 256), np.float32)
    array, theirs = tw.array(host), peer.upload(host, "float32")

    def by_peer() -> Any:
        if isinstance(peer, Numpy):
            return np.argsort(theirs, kind="stable")
        return peer.module.sort(theirs, stable=True).indices

    name = "65,536 rows of 256 float32, with indices"
    yield TimedPair(
        name, peer.name, lambda: launched(*tw.top_k(array, 256, largest=False)), by_peer
    )


def monte_carlo(peer: Library) -> Iterator[TimedPair]:
    def estimate(draw: Callable[[int], Any], count: int) -> Any:
        x, y = draw(count), draw(count)
        return (x * x + y * y < 1).sum() * (4 / count)

    if isinstance(peer, Torch):
        bits, draw = 30, partial(peer.module.rand, device=peer.device)
    else:
        bits, draw = 25, partial(np.random.default_rng(0).random, dtype=np.float32)
    ours = partial(estimate, tw.random.default_rng(0).random, 2**bits)
    name = f"pi from 2^{bits} points"
    yield TimedPair(
        name, peer.name, lambda: launched(ours()), partial(estimate, draw, 2**bits), 1e-3
    )


def programs(peer: Library) -> Iterator[TimedPair]:
    """They wait for the device, so only a CPU's wall time says anything."""
    if not isinstance(peer, Numpy):
        return
    kmeans, heat = (runpy.run_path(str(EXAMPLES / f"{name}.py")) for name in ("kmeans", "heat"))
    points = kmeans["make_points"](200_000, 16, 8)
    for name, example, arguments in (
        ("k-means, a step: 200,000 x 16, 8 centers", kmeans, (points, 8)),
        ("heat, a step: 1024 x 1024", heat, (1024,)),
    ):
        ours = partial(lambda steps: launched(next(steps)), example["iterate"](tw, *arguments))
        yield TimedPair(
            name, peer.name, ours, partial(next, example["iterate"](np, *arguments)), 1e-3
        )


SECTIONS = {each.__name__: each for each in (sorts, rows, monte_carlo, programs)}


def measure(work: TimedPair, ours: Tilewright, peer: Library, rounds: int) -> str:
    ours.context.clear_caches()
    before = ours.context.statistics()
    result = work.ours()
    after = ours.context.statistics()
    theirs = work.theirs()
    expected = theirs.cpu().numpy() if isinstance(peer, Torch) else theirs
    if not np.allclose(result[-1].numpy(), expected, work.tolerance, work.tolerance):
        sys.exit(f"{work.name}: the results differ")
    times = race({"ours": Side(ours, work.ours), "theirs": Side(peer, work.theirs)}, rounds)
    return (
        f"{work.name:<44}{times['ours']:>10.0f} us in {after.launches - before.launches:<3}"
        f"{after.bytes_pooled / 2**20:>7.1f} MiB{times['theirs']:>10.0f} us"
        f"{times['theirs'] / times['ours']:>7.2f} of {work.peer_name}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    options = parse_sections(parser, SECTIONS)

    ours = Tilewright()
    peer: Library = Torch() if ours.context.device.is_gpu else Numpy()
    print(f"{ours.context.device.name}: time, launches and temporary memory; the peer's time")
    for section in options.sections or SECTIONS:
        for work in SECTIONS[section](peer):
            print(measure(work, ours, peer, options.rounds), flush=True)


if __name__ == "__main__":
    main()
