"""Continues a text with GPT-2. The same code runs on NumPy and on Tilewright.

pip install huggingface_hub safetensors "tokenizers>=1"
python examples/gpt2.py "Alan Turing theorized that computers would one day become"
"""

from __future__ import annotations

import argparse
import json
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

import tilewright as tw


class GPT2:
    """The model, and the keys and values of the tokens that it has seen. `xp` is `np` or `tw`."""

    def __init__(self, xp: Any, config: Mapping[str, Any], weights: Mapping[str, Any]) -> None:
        self.xp = xp
        self.weights = {name: xp.asarray(values) for name, values in weights.items()}
        self.epsilon: float = config["layer_norm_epsilon"]
        self.heads: int = config["n_head"]
        self.capacity: int = config["n_positions"]
        self.depth: int = config["n_embd"] // self.heads
        shape = (self.heads, self.capacity, self.depth)
        self.caches = [
            (xp.zeros(shape, np.float32), xp.zeros(shape, np.float32))
            for _ in range(config["n_layer"])
        ]

    def affine(self, x: Any, name: str) -> Any:
        return x @ self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def normalize(self, x: Any, name: str) -> Any:
        centered = x - x.mean(axis=-1, keepdims=True)
        spread = self.xp.sqrt(self.xp.square(centered).mean(axis=-1, keepdims=True) + self.epsilon)
        return centered / spread * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def gelu(self, x: Any) -> Any:
        return 0.5 * x * (1 + self.xp.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))

    def attend(self, projected: Any, layer: int, start: int) -> Any:
        """Each row of `projected` has a token's queries, keys and values."""
        xp, count = self.xp, len(projected)
        end = start + count
        parts = projected.reshape(count, 3, self.heads, self.depth).transpose(1, 2, 0, 3)
        keys, values = self.caches[layer]
        keys[:, start:end] = parts[1]
        values[:, start:end] = parts[2]
        scores = parts[0] @ keys[:, :end].transpose(0, 2, 1) / math.sqrt(self.depth)
        if count > 1:
            scores = xp.where(xp.arange(end) <= xp.arange(start, end)[:, None], scores, -math.inf)
        shares = xp.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed = shares @ values[:, :end] / shares.sum(axis=-1, keepdims=True)
        return mixed.transpose(1, 0, 2).reshape(count, -1)

    def logits(self, tokens: Sequence[int], start: int) -> Any:
        """Reads tokens from the position `start` on, and scores every token as the next."""
        end = start + len(tokens)
        if not start < end <= self.capacity:
            raise ValueError(f"the model takes 1 to {self.capacity} tokens, not {end}")
        table = self.weights["wte.weight"]
        x = (
            self.xp.stack([table[token] for token in tokens])
            + self.weights["wpe.weight"][start:end]
        )
        for layer in range(len(self.caches)):
            block = f"h.{layer}"
            projected = self.affine(self.normalize(x, f"{block}.ln_1"), f"{block}.attn.c_attn")
            x += self.affine(self.attend(projected, layer, start), f"{block}.attn.c_proj")
            hidden = self.gelu(self.affine(self.normalize(x, f"{block}.ln_2"), f"{block}.mlp.c_fc"))
            x += self.affine(hidden, f"{block}.mlp.c_proj")
        return table @ self.normalize(x[-1], "ln_f")


def generate(model: Any, prompt: Sequence[int]) -> Iterator[int]:
    """Yields the likeliest next token, again and again, until the model's cache is full."""
    start, tokens = 0, prompt
    while True:
        token = int(model.logits(tokens, start).argmax())
        yield token
        start, tokens = start + len(tokens), [token]
        if start == model.capacity:
            return


def find_model(name: str) -> Path:
    """A folder, or else a model of the Hugging Face hub, which is downloaded once."""
    from huggingface_hub import snapshot_download

    files = ["config.json", "tokenizer.json", "model.safetensors"]
    return Path(name if Path(name).is_dir() else snapshot_download(name, allow_patterns=files))


def load_model(xp: Any, folder: Path) -> GPT2:
    from safetensors.numpy import load_file

    weights = {
        name.removeprefix("transformer."): values.astype(np.float32, copy=False)
        for name, values in load_file(folder / "model.safetensors").items()
        if not name.endswith((".attn.bias", ".attn.masked_bias"))  # Stored causal masks.
    }
    return GPT2(xp, json.loads((folder / "config.json").read_bytes()), weights)


def main() -> None:
    from tokenizers import Tokenizer

    parser = argparse.ArgumentParser(description="Continues a text with GPT-2.")
    parser.add_argument("prompt")
    parser.add_argument("--tokens", type=int, default=40, help="how many to add (default: 40)")
    parser.add_argument("--model", default="openai-community/gpt2", help="a hub name or a folder")
    parser.add_argument("--kernels", help="a folder that `tune compile` wrote")
    parser.add_argument("--numpy", action="store_true", help="run on NumPy, for comparison")
    options = parser.parse_args()
    if not options.prompt or options.tokens < 1:
        parser.error("the prompt must not be empty, and --tokens must be at least 1")

    if options.kernels:
        tw.default_context().load_kernels(options.kernels)
    folder = find_model(options.model)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    model = load_model(np if options.numpy else tw, folder)
    prompt = tokenizer.encode(options.prompt).ids
    tokens, times = [], [time.perf_counter()]
    for token in islice(generate(model, prompt), options.tokens):
        tokens.append(token)
        times.append(time.perf_counter())
    print(tokenizer.decode(prompt + tokens))
    taken = np.diff(times)
    print(f"first token: {taken[0]:.2f} s; median: {1e3 * np.median(taken):.1f} ms")


if __name__ == "__main__":
    main()
