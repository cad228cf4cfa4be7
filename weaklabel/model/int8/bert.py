"""BERT's forward pass in 8-bit integers, for prediction on x86 processors.

Each row of weights and each token has a scale of its own, and no window is padded, so a token's state does not
depend on the rest of the batch.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor

from weaklabel.model.crf.kernels import Array
from weaklabel.model.int8 import kernels
from weaklabel.model.int8.dense import Dense, Quantized
from weaklabel.model.int8.threads import thread_pool
from weaklabel.model.networks.bert import Bert
from weaklabel.model.networks.early_exit import EarlyExit
from weaklabel.text.characters import Flags, Ints

_TOKENS = 512
"""In one piece of work. More would not stay in the cache."""
_TOKENS_WITH_EXITS = 1024


class _Layer:
    def __init__(self, layer: Any, config: Any) -> None:
        self._heads, self._epsilon = config.num_attention_heads, config.layer_norm_eps
        self.query_key_value = Dense(*_side_by_side(*layer.attention.self.children()))
        self._attention_output, self._intermediate, self._output = (
            Dense(part.dense.weight, part.dense.bias)
            for part in (layer.attention.output, layer.intermediate, layer.output)
        )
        norms = layer.attention.output.LayerNorm, layer.output.LayerNorm
        self._norms = [torch.stack([norm.weight, norm.bias]).numpy(force=True) for norm in norms]

    def __call__(self, states: Array, rows: Ints, projected: Array, bounds: Ints) -> Array:
        """The next states of the tokens in `rows`.

        `projected` has every token's query, key and value, and `bounds` says where in it each window starts.
        """
        mixed = self._attend(rows, projected, bounds)
        attended = self._add(self._attention_output, mixed, states, self._norms[0])
        inputs = Quantized.of(attended)
        wide = self._intermediate.products(inputs)
        activated = Quantized.empty(*wide.shape)
        kernels.activate(wide, inputs.ranges, self._intermediate.offsets, activated.levels)
        return self._add(self._output, activated._replace(ranges=inputs.ranges), attended, self._norms[1])

    def _attend(self, rows: Ints, projected: Array, bounds: Ints) -> Quantized:
        width = projected.shape[1] // 3
        head = self._heads, width // self._heads
        queries, mixed = projected[rows, :width] * head[1] ** -0.5, Quantized.empty(len(rows), width)
        sizes = zip(np.diff(bounds).tolist(), np.diff(np.searchsorted(rows, bounds)).tolist(), strict=True)
        first_key = first_query = 0
        for (length, count), run in groupby(sizes):
            windows = len(list(run))
            keys = slice(first_key, first_key := first_key + windows * length)
            asking = slice(first_query, first_query := first_query + windows * count)
            if count:
                query = queries[asking].reshape(windows, count, *head).swapaxes(1, 2)
                _, key, value = projected[keys].reshape(windows, length, 3, *head).transpose(2, 0, 3, 1, 4)
                # On matrices this small, NumPy's products are twice as quick as torch's fused attention.
                result = torch.from_numpy(query @ key.swapaxes(2, 3)).softmax(-1).numpy() @ value
                kernels.quantize(result.swapaxes(1, 2).reshape(-1, width), mixed.levels[asking], mixed.ranges[asking])
        return mixed

    def _add(self, dense: Dense, inputs: Quantized, residual: Array, norm: Array) -> Array:
        states = dense.products(inputs)
        kernels.add_and_normalize(states, inputs.ranges, dense.offsets, residual, norm, self._epsilon)
        return states


class _Exit:
    def __init__(self, stored: EarlyExit, bert: Bert) -> None:
        self._margin = stored.margin
        self._gate_and_projection = _affine(torch.cat([stored.gate, stored.projection]))
        estimates = dict(enumerate(stored.estimates, stored.layer + 1))
        self.states = {layer: _affine(estimate) for layer, estimate in estimates.items()}
        """For each layer above, its output from the principal components."""
        self.keys_and_values = {}
        """The same for what the layer after that one makes of this output."""
        for number in range(stored.layer + 1, len(bert.encoder.layer)):
            attention = bert.encoder.layer[number].attention.self
            weight, bias = _side_by_side(attention.key, attention.value)
            self.keys_and_values[number] = _affine(weight @ estimates[number], bias)

    def __call__(self, inputs: Quantized, rows: Ints, bounds: Ints) -> tuple[Flags, Quantized]:
        """Which of the tokens in `rows` go on, and the principal components of the others."""
        outputs = self._gate_and_projection(inputs)
        # Gaps between the windows keep each from reaching into the next.
        places = rows + (self._margin + 1) * np.searchsorted(bounds, rows, side="right")
        scores, adjacent = outputs[:, 0], np.diff(places) == 1
        scores[1:] += outputs[:-1, 1] * adjacent
        scores[:-1] += outputs[1:, 2] * adjacent
        candidates = places[scores > 0]
        before, through = (np.searchsorted(candidates, places + step) for step in (-self._margin, self._margin + 1))
        return through > before, Quantized.of(outputs[through == before, 3:])


class QuantizedBert:
    def __init__(self, bert: Bert, exits: Sequence[EarlyExit] = ()) -> None:
        self._embed, self._width = bert.embed, bert.config.hidden_size
        self._layers = list(thread_pool().map(lambda layer: _Layer(layer, bert.config), bert.encoder.layer))
        self._exits = dict(thread_pool().map(lambda stored: (stored.layer, _Exit(stored, bert)), exits))

    def __call__(self, windows: Sequence[Ints], layers: Sequence[int]) -> Tensor:
        """The joined states of `layers`, for the tokens of all windows end to end."""
        sizes, threads = np.array(list(map(len, windows))), torch.get_num_threads()
        parts = -(-sizes.sum() // (threads * (_TOKENS_WITH_EXITS if self._exits else _TOKENS))) * threads
        owners = (np.cumsum(sizes) - sizes // 2 - 1) * parts // sizes.sum()
        edges = np.flatnonzero(np.diff(owners, prepend=-1, append=parts)).tolist()
        numbers, starts = [layer % (len(self._layers) + 1) for layer in layers], np.append(0, np.cumsum(sizes))
        table = np.empty((starts[-1], len(layers) * self._width), np.float32)

        def run(first: int, stop: int) -> None:
            self._run(windows[first:stop], numbers, table[starts[first] : starts[stop]])

        list(thread_pool().map(run, edges[:-1], edges[1:]))
        return torch.from_numpy(table)

    @torch.no_grad()
    def _run(self, windows: Sequence[Ints], wanted: list[int], table: Array) -> None:
        """Fill `table` with the states of the `wanted` layers, side by side."""
        bounds = np.cumsum([0, *map(len, windows)])
        rows = np.arange(bounds[-1])
        positions = rows - np.repeat(bounds[:-1], np.diff(bounds))
        states = self._embed(torch.from_numpy(np.concatenate(windows)), torch.from_numpy(positions)).numpy()
        projected = np.empty((len(rows), 3 * self._width), np.float32)
        exited: list[tuple[_Exit, Ints, Quantized]] = []
        for number, layer in enumerate([*self._layers, None]):
            for column in self._width * np.flatnonzero(np.equal(wanted, number)):
                table[rows, column : column + self._width] = states
                for taken, their_rows, components in exited:
                    taken.states[number].write(components, table, their_rows, column)
            if layer is None or not len(rows):
                continue
            layer.query_key_value.write(inputs := Quantized.of(states), projected, rows)
            for taken, their_rows, components in exited:
                taken.keys_and_values[number].write(components, projected, their_rows, self._width)
            if number in self._exits:
                stays, components = self._exits[number](inputs, rows, bounds)
                if not stays.all():
                    exited.append((self._exits[number], rows[~stays], components))
                rows, states = rows[stays], states[stays]
            states = layer(states, rows, projected, bounds) if len(rows) else states


def _side_by_side(*layers: Any) -> tuple[Tensor, Tensor]:
    return torch.cat([layer.weight.detach() for layer in layers]), torch.cat([layer.bias.detach() for layer in layers])


def _affine(matrix: Tensor, added: Tensor | float = 0) -> Dense:
    """From a matrix whose last column is the bias."""
    return Dense(matrix[:, :-1], matrix[:, -1] + added)
