"""Solves A x = b by conjugate gradients. The same code runs on NumPy and on Tilewright."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

import tilewright as tw


def make_problem(size: int) -> tuple[Any, Any]:
    """A symmetric positive definite matrix, and a right-hand side."""
    random = np.random.default_rng(0)
    factor = random.standard_normal((size, size), dtype=np.float32)
    matrix = factor @ factor.T / size + 0.1 * np.eye(size, dtype=np.float32)
    return matrix, random.standard_normal(size, dtype=np.float32)


def iterate(xp: Any, matrix: Any, rhs: Any) -> Iterator[tuple[Any, float]]:
    """Yields the solution so far, and the norm of its residual. `xp` is `np` or `tw`."""
    A, b = xp.asarray(matrix), xp.asarray(rhs)
    x = xp.zeros_like(b)
    r = b - A @ x
    p = r.copy()
    squared = r @ r
    while True:
        Ap = A @ p
        alpha = squared / (p @ Ap)
        x += alpha * p
        r -= alpha * Ap
        previous, squared = squared, r @ r
        p = r + (squared / previous) * p
        yield x, float(squared) ** 0.5


def main() -> None:
    matrix, rhs = make_problem(1024)
    print("device:", tw.default_context().device.name)
    for step, (x, residual) in enumerate(iterate(tw, matrix, rhs), 1):
        if residual < 1e-4 or step == 200:
            error = np.abs(np.asarray(x) - np.linalg.solve(matrix, rhs)).max()
            print(f"{step} iterations: residual {residual:.1e}, {error:.1e} from NumPy's solution")
            break


if __name__ == "__main__":
    main()
