"""The examples give NumPy's results, in flat memory, and soon stop compiling."""

import runpy
from itertools import groupby, islice, pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import tilewright as tw
from support import ROOT, assert_same


def load(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


def run_steadily(steps, count):
    results, history = [], []
    for result in islice(steps, count):
        results.append(result)
        now = tw.default_context().statistics()
        history.append((now.compiles + now.cache_loads, now.bytes_in_use + now.bytes_pooled))
    assert set(history[4:]) == {history[4]}
    return results


def test_conjugate_gradient():
    example = load("conjugate_gradient")
    problem = example["make_problem"](200)
    ours = run_steadily(example["iterate"](tw, *problem), 60)
    theirs = list(islice(example["iterate"](np, *problem), 60))
    np.testing.assert_allclose([r for _, r in ours[:10]], [r for _, r in theirs[:10]], 1e-3)
    np.testing.assert_allclose(ours[-1][0].numpy(), theirs[-1][0], atol=1e-3)


def test_kmeans():
    example = load("kmeans")
    points = example["make_points"](3000, 3, 4)
    ours, theirs = (list(islice(example["iterate"](xp, points, 4), 5))[-1] for xp in (tw, np))
    np.testing.assert_allclose(ours.numpy(), theirs, atol=1e-4)


def test_heat():
    ours, theirs = (list(islice(load("heat")["iterate"](xp, 40), 50))[-1] for xp in (tw, np))
    np.testing.assert_allclose(ours.numpy(), theirs, atol=1e-5)


def test_training():
    example = load("train_network")
    data = example["make_spirals"](4 * example["BATCH"])
    ours = run_steadily(example["train"](tw, *data), 300)
    theirs = list(islice(example["train"](np, *data), 300))
    np.testing.assert_allclose(ours[:20], theirs[:20], atol=1e-2)
    np.testing.assert_allclose(ours[-1], theirs[-1], atol=5e-2)
    assert ours[-1][1] > 0.9


def test_run_lengths(capsys):
    example = load("run_lengths")
    example["main"]()
    assert capsys.readouterr().out == "abcd [3 1 4 2]\naaabccccdd\n"

    data = np.random.default_rng(0).integers(0, 2, 50_001, np.uint8)
    values, lengths = example["encode"](tw.array(data))
    runs = [(value, len(list(run))) for value, run in groupby(data.tolist())]
    assert list(zip(values.tolist(), lengths.tolist(), strict=True)) == runs
    assert_same(example["decode"](values, lengths), data)


def test_gpt2(monkeypatch):
    """A small model with random weights. Its cache grows, and soon needs no further program."""
    example = load("gpt2")
    monkeypatch.syspath_prepend(ROOT / "bench")
    benchmark = runpy.run_path(str(ROOT / "bench/gpt2_bench.py"))
    config = benchmark["CONFIG"] | {"n_layer": 2, "n_head": 3, "n_embd": 48, "vocab_size": 301}
    weights = benchmark["random_weights"](config)
    ours, theirs = example["GPT2"](config, weights), benchmark["NumpyGPT2"](config, weights)
    text = np.random.default_rng(0).integers(301, size=90).tolist()
    built = []
    for start, end in pairwise([0, *range(5, 90)]):
        logits = ours.logits(text[start:end], start).numpy()
        np.testing.assert_allclose(logits, theirs.logits(text[start:end], start), atol=1e-4)
        built.append(benchmark["programs_built"]())
    assert built[-1] <= built[1] + 2
    before = tw.default_context().statistics().launches
    tw.evaluate(ours.logits(text[-1:], 89))
    assert tw.default_context().statistics().launches - before <= 10 * config["n_layer"] + 4


def test_resnet(monkeypatch):
    """A small model with random weights, beside NumPy in float64."""
    monkeypatch.syspath_prepend(ROOT / "bench")
    example = load("resnet")
    weights = runpy.run_path(str(ROOT / "bench/resnet_bench.py"))["random_weights"]((1, 1), 16)
    images = np.random.default_rng(0).standard_normal((2, 3, 32, 32), np.float32)

    def windows(x, taps, stride, padding=0):
        x = np.pad(x, [(0, 0)] * 2 + [(taps // 2, taps // 2)] * 2, constant_values=padding)
        return sliding_window_view(x, (taps, taps), (2, 3))[:, :, ::stride, ::stride]

    def layer(x, name, norm, stride=1):
        weight = weights[f"{name}.weight"].astype(float)
        x = np.einsum("nchwrs,fcrs->nhwf", windows(x, weight.shape[-1], stride), weight)
        x = (x - weights[f"{norm}.running_mean"]) / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
        return np.moveaxis(x * weights[f"{norm}.weight"] + weights[f"{norm}.bias"], -1, 1)

    x = windows(layer(images, "conv1", "bn1", 2).clip(0), 3, 2, -np.inf).max((4, 5))
    for block, stride in (("layer1.0", 1), ("layer2.0", 2)):
        inner = layer(x, f"{block}.conv1", f"{block}.bn1").clip(0)
        inner = layer(inner, f"{block}.conv2", f"{block}.bn2", stride).clip(0)
        x = layer(x, f"{block}.downsample.0", f"{block}.downsample.1", stride)
        x = (x + layer(inner, f"{block}.conv3", f"{block}.bn3")).clip(0)
    logits = example["ResNet"](weights, tw.float32).logits(
        example["channels_last"](images, tw.float32)
    )
    # A GPU first pads the three channels of the images and of their filters.
    assert len(tw.explain(logits)) == (16 if tw.default_device().is_gpu else 12)
    np.testing.assert_allclose(logits.numpy(), x.mean((2, 3)) @ weights["fc.weight"].T, atol=1e-4)
