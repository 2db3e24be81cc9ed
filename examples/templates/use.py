"""The three templates of this folder at work. Tune them first to see what that gains:

tune --template laplacian/laplacian.json,nbody/nbody.json,histogram/histogram.json --budget 3m
"""

from pathlib import Path

import numpy as np

import tilewright as tw

FOLDER = Path(__file__).parent
laplacian = tw.load_template(FOLDER / "laplacian/laplacian.json")
nbody = tw.load_template(FOLDER / "nbody/nbody.json")
histogram = tw.load_template(FOLDER / "histogram/histogram.json")


def spread_wave(field: tw.Array, steps: int, courant: float = 0.5) -> tw.Array:
    """A wave from a field at rest, within a fixed border. Each step is one kernel."""
    before, now = field.copy(), field.copy()
    inner = (slice(4, -4), slice(4, -4))
    for _ in range(steps):
        before[inner] = 2 * now[inner] - before[inner] + courant**2 * laplacian(now)
        before, now = now, before
    return now


def energy_after(bodies: tw.Array, velocities: tw.Array, steps: int, dt: float = 1e-3) -> float:
    """Moves the bodies, in place."""
    for _ in range(steps):
        nbody(bodies, velocities, dt=dt, softening=0.05)
    _, _, potentials = nbody(bodies, velocities, dt=0, softening=0.05)
    return float((bodies[:, 3] * ((velocities * velocities).sum(axis=1) + potentials)).sum()) / 2


def main() -> None:
    y, x = np.mgrid[-1:1:200j, -1:1:300j]
    wave = spread_wave(tw.array(np.exp(-200 * (x * x + y * y)), dtype=tw.float32), steps=100)
    print("heights of the wave:", histogram(wave * 2 + 0.5, B=8).tolist())

    start = np.random.default_rng(0).random((500, 4)) * [1, 1, 1, 1 / 250]
    bodies, velocities = tw.array(start, dtype=tw.float32), tw.zeros((500, 3))
    for steps in (0, 100):
        print(f"energy after {steps} steps: {energy_after(bodies, velocities, steps):.2f}")


if __name__ == "__main__":
    main()
