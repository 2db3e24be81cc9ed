"""Lloyd's k-means. The same code runs on NumPy and on Tilewright."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

import tilewright as tw


def make_points(count: int, features: int, clusters: int) -> Any:
    """Blobs round random centers."""
    random = np.random.default_rng(0)
    centers = 4 * random.standard_normal((clusters, features), dtype=np.float32)
    noise = random.standard_normal((count, features), dtype=np.float32)
    return centers[random.integers(clusters, size=count)] + noise


def iterate(xp: Any, points: Any, clusters: int) -> Iterator[Any]:
    """Yields the centers after each step. `xp` is `np` or `tw`."""
    X = xp.asarray(points)
    centers = X[xp.arange(clusters) * (len(X) // clusters)]
    while True:
        distances = ((X[:, None, :] - centers[None, :, :]) ** 2).sum(axis=2)
        labels = distances.argmin(axis=1)
        centers = xp.stack([X[labels == k].mean(axis=0) for k in range(clusters)])
        yield centers


def main() -> None:
    print("device:", tw.default_device().name)
    before = None
    for step, centers in enumerate(iterate(tw, make_points(100_000, 2, 4), 4), 1):
        if before is not None and tw.allclose(centers, before):
            print(f"after {step} steps, the centers are\n{centers}")
            break
        before = centers


if __name__ == "__main__":
    main()
