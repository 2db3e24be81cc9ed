"""Trains a two-layer network to tell spirals apart. The same code runs on NumPy and Tilewright."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import numpy as np

import tilewright as tw

CLASSES = 3
HIDDEN = 64
BATCH = 128
RATE = 0.5


def make_spirals(samples: int) -> tuple[Any, Any]:
    """Points in the plane, and the number of the spiral that each lies on."""
    random = np.random.default_rng(0)
    labels = random.integers(CLASSES, size=samples)
    radius = random.uniform(0.1, 1, samples)
    angle = 2 * np.pi * labels / CLASSES + 4 * radius + random.normal(0, 0.15, samples)
    points = radius[:, None] * np.stack([np.cos(angle), np.sin(angle)], axis=1)
    return points.astype(np.float32), labels


def train(xp: Any, points: Any, labels: Any) -> Iterator[tuple[float, float]]:
    """Yields each batch's loss and accuracy. `xp` is `np` or `tw`."""
    random = np.random.default_rng(1)
    points, labels = xp.asarray(points), xp.asarray(labels)
    targets = (labels[:, None] == xp.arange(CLASSES)).astype(xp.float32)
    W1 = xp.asarray(random.standard_normal((2, HIDDEN), dtype=np.float32))
    W2 = xp.asarray(random.standard_normal((HIDDEN, CLASSES), dtype=np.float32) / HIDDEN**0.5)
    b1, b2 = xp.zeros(HIDDEN, xp.float32), xp.zeros(CLASSES, xp.float32)

    for step in count():
        start = step * BATCH % len(points)
        batch = slice(start, start + BATCH)
        x, y = points[batch], targets[batch]

        hidden = xp.maximum(x @ W1 + b1, 0)
        scores = hidden @ W2 + b2
        weights = xp.exp(scores - scores.max(axis=1, keepdims=True))
        chances = weights / weights.sum(axis=1, keepdims=True)
        loss = -(y * xp.log(chances)).sum() / BATCH
        accuracy = (scores.argmax(axis=1) == labels[batch]).mean()

        d_scores = (chances - y) / BATCH
        d_hidden = (d_scores @ W2.T) * (hidden > 0)
        W2 -= RATE * (hidden.T @ d_scores)
        b2 -= RATE * d_scores.sum(axis=0)
        W1 -= RATE * (x.T @ d_hidden)
        b1 -= RATE * d_hidden.sum(axis=0)
        yield float(loss), float(accuracy)


def main() -> None:
    print("device:", tw.default_context().device.name)
    steps = train(tw, *make_spirals(8 * BATCH))
    for step, (loss, accuracy) in enumerate(islice(steps, 1001)):
        if step % 200 == 0:
            print(f"step {step:4}: loss {loss:.3f}, accuracy {accuracy:.1%}")


if __name__ == "__main__":
    main()
