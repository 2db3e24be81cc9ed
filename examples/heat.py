"""The heat equation on an insulated square. The same code runs on NumPy and Tilewright."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

import tilewright as tw


def iterate(xp: Any, side: int) -> Iterator[Any]:
    """Yields the temperatures after each step. `xp` is `np` or `tw`."""
    line = xp.linspace(0, 1, side, dtype=xp.float32)
    x, y = xp.meshgrid(line, line)
    u = xp.sin(xp.pi * x) * xp.exp(-40 * (y - 0.3) ** 2)
    while True:
        u[1:-1, 1:-1] += 0.2 * (
            u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1]
        )
        u[0], u[-1] = u[1], u[-2]
        u[:, 0], u[:, -1] = u[:, 1], u[:, -2]
        yield u


def main() -> None:
    print("device:", tw.default_device().name)
    for u in islice(iterate(tw, 256), 0, 2001, 500):
        print(f"hottest {u.max():.4f}, mean {u.mean():.4f}, spread {u.std():.4f}")


if __name__ == "__main__":
    main()
