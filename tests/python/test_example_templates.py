"""The templates under examples/, in each variant, against NumPy in float64."""

import runpy

import numpy as np
import pytest

import tilewright as tw
from support import ROOT, assert_same, launches

FOLDER = ROOT / "examples/templates"
EXAMPLE = runpy.run_path(str(FOLDER / "use.py"))
RANDOM = np.random.default_rng(0)


@pytest.fixture
def override():
    overrides = tw.default_context().queues[0].profiles
    yield lambda name, parameters: overrides.update({(EXAMPLE[name], tw.float32): parameters})
    overrides.clear()


@pytest.mark.parametrize(
    "parameters",
    [{"ITEM_X": 2, "ITEM_Y": 2}, {"variant": "in_local_memory", "ITEM_X": 2, "ITEM_Y": 2}],
)
def test_a_wave_takes_one_kernel_a_step(override, parameters):
    override("laplacian", parameters)
    field = RANDOM.random((45, 83), np.float32)
    before, now = field.astype(float), field.astype(float)
    weights = [-1 / 560, 8 / 315, -1 / 5, 8 / 5, -205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560]
    for _ in range(3):
        curvature = sum(np.apply_along_axis(np.convolve, a, now, weights, "same") for a in (0, 1))
        before[4:-4, 4:-4] = (2 * now - before + curvature / 4)[4:-4, 4:-4]
        before, now = now, before
    with launches(2 + 3):
        wave = EXAMPLE["spread_wave"](tw.array(field), 3).numpy()
    np.testing.assert_allclose(wave, now, atol=1e-5)


@pytest.mark.parametrize("parameters", [{}, {"GROUP": 16, "BODIES": 4, "SPLIT": 8, "STAGED": 0}])
def test_nbody(override, parameters):
    override("nbody", parameters)
    start, speed = RANDOM.random((301, 4), np.float32), RANDOM.random((301, 3), np.float32)
    apart = start[None, :, :3].astype(float) - start[:, None, :3]
    depth = start[:, 3] / np.sqrt((apart**2).sum(axis=2) + 0.01)
    np.fill_diagonal(depth, 0)
    pull = (apart * (depth / ((apart**2).sum(axis=2) + 0.01))[..., None]).sum(axis=1)

    bodies, velocities = tw.array(start), tw.array(speed)
    *_, potentials = EXAMPLE["nbody"](bodies, velocities, dt=0.01, softening=0.1)
    np.testing.assert_allclose(potentials.numpy(), -depth.sum(axis=1), 1e-4)
    np.testing.assert_allclose(velocities.numpy(), speed + pull / 100, atol=1e-3)
    start[:, :3] += (speed + pull / 100) / 100
    np.testing.assert_allclose(bodies.numpy(), start, atol=1e-4)


@pytest.mark.parametrize("parameters", [{"COPIES": 4, "LOADS": 2}, {"variant": "private"}])
def test_histogram(override, parameters):
    if "variant" in parameters and tw.default_device().is_gpu:
        pytest.skip("the variant is for CPUs")
    override("histogram", parameters)
    for length, bins in [(100_003, 37), (3, 1000)]:
        values = RANDOM.uniform(-0.1, 1.1, length).astype(np.float32)
        places = np.clip(values * np.float32(bins), 0, bins - 1).astype(int)
        counts = np.bincount(places, minlength=bins).astype(np.int32)
        assert_same(EXAMPLE["histogram"](values, B=bins), counts)
