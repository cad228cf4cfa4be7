"""BERT's forward pass in 8-bit integers, for prediction on x86 processors.

Each row of weights and each token has a scale of its own, and no window is padded, so a token's state does not
depend on the rest of the batch.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import groupby, pairwise
from threading import Barrier
from typing import Any

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor

from weaklabel.model.crf.kernels import Array
from weaklabel.model.int8 import kernels
from weaklabel.model.networks.bert import Bert
from weaklabel.text.characters import Ints

_TOKENS = 512
"""In one piece of work. More would not stay in the cache."""
_ROUND = 16
_libraries = cache(ThreadpoolController)


class _Dense:
    """Linear layers side by side, on the bytes and the ranges that `kernels` make of their input."""

    def __init__(self, *layers: Any) -> None:
        weight = np.concatenate([layer.weight.numpy(force=True) for layer in layers])
        levels, steps = np.empty(weight.shape, np.int8), np.empty(len(weight), np.float32)
        sums = kernels.quantize_weights(weight, _weight_limit(), levels, steps)
        self._packed = torch.ops.onednn.qlinear_prepack(torch.from_numpy(levels), None)
        self._steps, self._zeros = torch.from_numpy(steps), torch.zeros(len(steps), dtype=torch.long)
        self.offsets = np.stack([sums, np.concatenate([layer.bias.numpy(force=True) for layer in layers])])

    def __call__(self, levels: Array) -> Array:
        return _multiply(torch.from_numpy(levels), self._packed, self._steps, self._zeros).numpy()


class _Layer:
    def __init__(self, layer: Any, config: Any) -> None:
        self._heads, self._epsilon = config.num_attention_heads, config.layer_norm_eps
        self._query_key_value, self._attention_output = (
            _Dense(*layer.attention.self.children()),
            _Dense(layer.attention.output.dense),
        )
        self._intermediate, self._output = _Dense(layer.intermediate.dense), _Dense(layer.output.dense)
        norms = layer.attention.output.LayerNorm, layer.output.LayerNorm
        self._norms = [torch.stack([norm.weight, norm.bias]).numpy(force=True) for norm in norms]

    def __call__(self, states: Array, lengths: Sequence[int]) -> Array:
        levels, ranges = np.empty(states.shape, np.uint8), np.empty((len(states), 2), np.float32)
        kernels.quantize(states, levels, ranges)
        kernels.restore(projected := self._query_key_value(levels), ranges, self._query_key_value.offsets)
        start = 0
        for length, run in groupby(lengths):
            rows = slice(start, start := start + length * len(list(run)))
            shape = -1, length, 3, self._heads, states.shape[1] // self._heads
            query, key, value = projected[rows].reshape(shape).transpose(2, 0, 3, 1, 4)
            # On matrices this small, NumPy's products are twice as quick as torch's fused attention.
            mixed = torch.from_numpy(query * shape[-1] ** -0.5 @ key.swapaxes(2, 3)).softmax(-1).numpy() @ value
            kernels.quantize(mixed.swapaxes(1, 2).reshape(-1, states.shape[1]), levels[rows], ranges[rows])
        attended = self._attention_output(levels)
        kernels.add_and_normalize(
            attended, ranges, self._attention_output.offsets, states, self._norms[0], self._epsilon
        )

        kernels.quantize(attended, levels, ranges)
        wide = self._intermediate(levels)
        kernels.activate(wide, ranges, self._intermediate.offsets, levels := np.empty(wide.shape, np.uint8))
        states = self._output(levels)
        kernels.add_and_normalize(states, ranges, self._output.offsets, attended, self._norms[1], self._epsilon)
        return states


class QuantizedBert:
    def __init__(self, bert: Bert) -> None:
        self._embed = bert.embed
        self._layers = list(_pool().map(lambda layer: _Layer(layer, bert.config), bert.encoder.layer))

    def __call__(self, windows: Sequence[Ints], layers: Sequence[int]) -> Tensor:
        """The joined states of `layers`, for the tokens of all windows end to end."""
        sizes, threads = np.array(list(map(len, windows))), torch.get_num_threads()
        parts = -(-sizes.sum() // (threads * _TOKENS)) * threads
        owners = (np.cumsum(sizes) - sizes // 2 - 1) * parts // sizes.sum()
        edges = np.flatnonzero(np.diff(owners, prepend=-1, append=parts)).tolist()
        groups = [windows[start:end] for start, end in pairwise(edges)]
        with _libraries().limit(limits=1, user_api="blas"):  # NumPy's own threads would fight with the pool's.
            states = list(_pool().map(lambda group: self._states(group, layers), groups))
        return torch.from_numpy(np.concatenate(states))

    @torch.no_grad()
    def _states(self, windows: Sequence[Ints], layers: Sequence[int]) -> Array:
        size = sum(map(len, windows))
        # oneDNN compiles and keeps a routine for each number of rows, so windows of one token round that number up.
        windows = [*windows, *[windows[0][:1]] * (-size % _ROUND)]
        lengths = list(map(len, windows))
        ids, positions = np.concatenate(windows), np.concatenate(list(map(np.arange, lengths)))
        states = [self._embed(torch.from_numpy(ids), torch.from_numpy(positions)).numpy()]
        for layer in self._layers:
            states.append(layer(states[-1], lengths))
        return np.concatenate([states[layer][:size] for layer in layers], axis=1)


def _multiply(levels: Tensor, packed: Tensor, steps: Tensor, zeros: Tensor) -> Tensor:
    # Unlike `torch._int_mm`, this is also quick on processors without AVX-512.
    multiply = torch.ops.onednn.qlinear_pointwise.default
    return multiply(levels, 1.0, 0, packed, steps, zeros, None, 1.0, 0, torch.float32, "none", [], "")


@cache
def _weight_limit() -> int:
    """Processors without VNNI add pairs of products in 16 bits, which holds them only with weights of 7 bits."""
    packed = torch.ops.onednn.qlinear_prepack(torch.full((64, 64), 127, dtype=torch.int8), None)
    highest = torch.full((64, 64), 255, dtype=torch.uint8)
    sums = _multiply(highest, packed, torch.ones(64), torch.zeros(64, dtype=torch.long))
    return 127 if (sums == 64 * 127 * 255).all() else 63


def _pool() -> ThreadPoolExecutor:
    return _threads(torch.get_num_threads(), os.getpid())  # A forked server process has none of its parent's threads.


@cache
def _threads(count: int, process: int) -> ThreadPoolExecutor:
    """Threads that each use one core. That spreads all of the work, where torch would spread the products alone."""
    everyone = Barrier(count)

    def confine(_: int) -> None:
        torch.get_num_threads()  # A thread takes the process's setting at its first call.
        torch.set_num_threads(1)
        everyone.wait()

    pool = ThreadPoolExecutor(count)
    list(pool.map(confine, range(count)))
    torch.set_num_threads(count)
    return pool
