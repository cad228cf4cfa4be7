"""The steps between the int8 matrix products, compiled by Numba to pass over each token once.

Activations are quantised per token: a value is `level * step + low`, and `ranges` holds each token's step and low.
`offsets` holds the sum of each row of weights and the bias, which turn an integer product back into a layer's output.
"""

import numpy as np

from weaklabel.model.compiling import compiler
from weaklabel.model.crf.kernels import Array

# The compiler may not reorder sums. If it may, a process that compiles these functions and one that loads them from
# Numba's cache add in different orders, and quantisation turns that last bit into different scores.
_compiled = compiler({"nnan", "ninf", "nsz", "contract"})
_LANES = 64
_f = np.float32

_GELU_COEFFICIENTS = tuple(
    np.array(
        [
            -1.26281961e-09,
            1.01989685e-07,
            -3.60563154e-06,
            7.42261860e-05,
            -1.00220452e-03,
            9.48939212e-03,
            -6.58584179e-02,
            3.98653941e-01,
        ],
        np.float32,
    )
)
"""(Φ(x) - 1/2) / x as a polynomial in x², fitted up to `_GELU_RANGE`. It gives GELU to within 0.0003."""
_GELU_RANGE = _f(4)


@_compiled
def _to_levels(values: Array, levels: Array, ranges: Array) -> None:
    # Floats of one sign order as their bits do, and Numba vectorises the extremes of integers only.
    bits, highest, lowest = values.view(np.int32), np.int32(0), np.uint32(1 << 31)
    for n in range(len(bits)):
        highest, lowest = max(highest, bits[n]), max(lowest, np.uint32(bits[n]))
    low = np.uint32(lowest).view(np.float32)
    step = max(np.int32(highest).view(np.float32) - low, _f(1e-20)) / _f(255)
    scale = _f(1) / step
    for n in range(len(values)):
        levels[n] = np.int32((values[n] - low) * scale + _f(0.5))
    ranges[0], ranges[1] = step, low


@_compiled
def quantize(values: Array, levels: Array, ranges: Array) -> None:
    for token in range(len(values)):
        _to_levels(values[token], levels[token], ranges[token])


@_compiled
def quantize_weights(weights: Array, limit: int, levels: Array, steps: Array) -> Array:
    """Round each row to signed levels of its own step. Returns the sum of each as rounded."""
    sums = np.empty_like(steps)
    for row in range(len(weights)):
        bits, highest, total = weights[row].view(np.int32), np.int32(0), 0
        for n in range(len(bits)):
            highest = max(highest, np.int32(bits[n] & 0x7FFFFFFF))
        steps[row] = max(np.int32(highest).view(np.float32), _f(1e-20)) / limit
        scale = _f(1) / steps[row]
        for n in range(len(bits)):
            levels[row, n] = np.int32(np.rint(weights[row, n] * scale))
            total += levels[row, n]
        sums[row] = total * steps[row]
    return sums


@_compiled
def restore(products: Array, ranges: Array, offsets: Array) -> None:
    for token in range(len(products)):
        row, step, low = products[token], ranges[token, 0], ranges[token, 1]
        for n in range(len(row)):
            row[n] = row[n] * step + low * offsets[0, n] + offsets[1, n]


@_compiled
def activate(products: Array, ranges: Array, offsets: Array, levels: Array) -> None:
    """Restore, apply GELU, and quantize."""
    row = np.empty(products.shape[1], np.float32)
    for token in range(len(products)):
        step, low = ranges[token, 0], ranges[token, 1]
        for n in range(len(row)):
            x = products[token, n] * step + low * offsets[0, n] + offsets[1, n]
            near, slope = min(max(x, -_GELU_RANGE), _GELU_RANGE), _f(0)
            for term in _GELU_COEFFICIENTS:
                slope = slope * (near * near) + term
            row[n] = max(x, -_GELU_RANGE) * (_f(0.5) + near * slope)
        _to_levels(row, levels[token], ranges[token])


@_compiled
def _sum(values: Array, partial_sums: Array) -> np.float32:
    """In a fixed order that can be vectorised."""
    partial_sums[:] = 0
    for first in range(0, len(values), _LANES):
        block = values[first : first + _LANES]
        for lane in range(len(block)):
            partial_sums[lane] += block[lane]
    return partial_sums.sum()


@_compiled
def add_and_normalize(
    products: Array, ranges: Array, offsets: Array, added: Array, norm: Array, epsilon: float
) -> None:
    """Restore, add the residual, and apply a layer norm whose gain and bias are the rows of `norm`."""
    squares, partial_sums = np.empty(products.shape[1], np.float32), np.empty(_LANES, np.float32)
    for token in range(len(products)):
        row, step, low = products[token], ranges[token, 0], ranges[token, 1]
        for n in range(len(row)):
            row[n] = row[n] * step + low * offsets[0, n] + offsets[1, n] + added[token, n]
        mean = _sum(row, partial_sums) / _f(len(row))
        for n in range(len(row)):
            squares[n] = (row[n] - mean) * (row[n] - mean)
        scale = _f(1 / np.sqrt(_sum(squares, partial_sums) / len(row) + epsilon))
        for n in range(len(row)):
            row[n] = (row[n] - mean) * scale * norm[0, n] + norm[1, n]
