"""A linear layer in 8-bit integers."""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from weaklabel.model.crf.kernels import Array
from weaklabel.model.int8 import kernels

_ROUND = 16


class Quantized(NamedTuple):
    """A layer's input, in the form that `kernels` describes."""

    levels: Array
    """With spare rows at the end, because oneDNN compiles and keeps a routine for each number of rows."""
    ranges: Array

    @classmethod
    def empty(cls, rows: int, width: int) -> "Quantized":
        return cls(np.empty((rows + -rows % _ROUND, width), np.uint8), np.empty((rows, 2), np.float32))

    @classmethod
    def of(cls, values: Array) -> "Quantized":
        kernels.quantize(values, *(quantized := cls.empty(*values.shape)))
        return quantized


class Dense:
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        levels, steps = np.empty(weight.shape, np.int8), np.empty(len(weight), np.float32)
        sums = kernels.quantize_weights(weight.contiguous().numpy(force=True), _weight_limit(), levels, steps)
        self._packed = torch.ops.onednn.qlinear_prepack(torch.from_numpy(levels), None)
        self._steps, self._zeros = torch.from_numpy(steps), torch.zeros(len(steps), dtype=torch.long)
        self.offsets = np.stack([sums, bias.numpy(force=True)])

    def products(self, inputs: Quantized) -> Array:
        """The integer products, which a kernel turns into outputs with the inputs' ranges and `offsets`."""
        products = _multiply(torch.from_numpy(inputs.levels), self._packed, self._steps, self._zeros)
        return products.numpy()[: len(inputs.ranges)]

    def __call__(self, inputs: Quantized) -> Array:
        products = self.products(inputs)
        kernels.restore(products, inputs.ranges, self.offsets, products, np.arange(len(products)), 0)
        return products

    def write(self, inputs: Quantized, table: Array, rows: Array, column: int = 0) -> None:
        """Put the outputs in these rows of a table, from this column on."""
        kernels.restore(self.products(inputs), inputs.ranges, self.offsets, table, rows, column)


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
