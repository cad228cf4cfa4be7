"""The CRF's inner loops, compiled by Numba.

`scores` is `[sentence, position, tag]`, with -inf for a forbidden tag. `transitions` is `[from, to]` in the same
terms, and `factors` is its exponential. Both have one more state, the sentence boundary.

The recursions keep `[position, state, sentence]` tables, so that one instruction serves several sentences.
"""

from math import factorial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weaklabel.model.compiling import compiler

Array = NDArray[Any]

# All of fastmath but the flags that rule out infinities.
compiled = compiler({"reassoc", "contract", "arcp", "nsz"})

_SERIES = tuple(1 / factorial(power) for power in range(12, -1, -1))
_NEGLIGIBLE = -460.0
_RANGE = 1e60
"""While every scale lies within this factor of 1, what underflows has no part in the result."""


@compiled
def aligned(shape: tuple[int, ...]) -> Array:
    """An unfilled table that starts on a cache line, so that no vector of it straddles two."""
    size = 1
    for length in shape:
        size *= length
    room = np.empty(size + 8)
    first = (8 - np.int64(room.ctypes.data) // 8) % 8
    return room[first : first + size].reshape(shape)


@compiled
def _exp(x: float) -> float:
    """For x up to 0, to 12 digits. Unlike the C library's, it can be vectorised."""
    small, value = max(x, _NEGLIGIBLE) / 1024, 0.0
    for term in _SERIES:
        value = value * small + term
    for _ in range(10):
        value *= value
    return 0.0 if x < _NEGLIGIBLE else value


@compiled
def _multiply(factors: Array, vectors: Array, products: Array) -> None:
    for k in range(len(factors)):
        for s in range(vectors.shape[1]):
            products[k, s] = 0.0
        for j in range(len(factors)):
            factor = factors[k, j]
            if factor:
                for s in range(vectors.shape[1]):
                    products[k, s] += factor * vectors[j, s]


@compiled
def _exponentiate(scores: Array, lengths: Array, weights: Array) -> Array:
    """Fill `weights` with the exponentials of scores less each position's highest. Returns the sums of those."""
    steps, states, lanes = weights.shape
    top, sums = np.empty(lanes), np.zeros(lanes)
    for i in range(steps):
        row = weights[i]
        for s in range(lanes):
            inside = s < len(lengths) and i < lengths[s]
            for k in range(states - 1):
                row[k, s] = scores[s, i, k] if inside else -np.inf
            top[s] = row[states - 1, s] = -np.inf if inside else 0.0
        for k in range(states - 1):
            for s in range(lanes):
                top[s] = max(top[s], row[k, s])
        for k in range(states):
            for s in range(lanes):
                row[k, s] = _exp(row[k, s] - top[s])
        sums += top
    return sums


@compiled
def forward_backward(
    scores: Array, lengths: Array, factors: Array, alpha: Array, beta: Array, marginals: Array
) -> Array:
    """Forward-backward in scaled probabilities. Returns log Z, or NaN where those could not hold a sentence.

    Fills `marginals`, and the tables for which `alpha[i, j] * factors[j, k] * beta[i, k]` is the probability of
    the transition from state j to state k at position i. So `beta` includes the emission at its position.
    """
    steps, states, lanes = beta.shape
    log_z = _exponentiate(scores, lengths, beta)
    reverse = np.ascontiguousarray(factors.T)
    scale, product, extreme = np.empty(lanes), np.ones(lanes), np.zeros(lanes)
    alpha[0] = 0.0
    alpha[0, states - 1] = 1.0
    for i in range(steps):
        alpha_row, weights = alpha[i + 1], beta[i]
        _multiply(reverse, alpha[i], alpha_row)
        scale[:] = 0.0
        for k in range(states):
            for s in range(lanes):
                scale[s] += alpha_row[k, s] * weights[k, s]
        for s in range(lanes):
            product[s] *= scale[s]
            scale[s] = 1 / scale[s]
            extreme[s] += scale[s]
        for k in range(states):
            for s in range(lanes):
                weights[k, s] *= scale[s]
                alpha_row[k, s] *= weights[k, s]
        for s in range(lanes):
            if i == steps - 1 or not 1 / _RANGE < product[s] < _RANGE:
                log_z[s] += np.log(product[s])
                product[s] = 1.0

    beta_row = aligned((states, lanes))
    beta_row[:] = 1.0
    for i in range(steps - 1, -1, -1):
        alpha_row, weights = alpha[i + 1], beta[i]
        for k in range(states):
            for s in range(lanes):
                weights[k, s] *= beta_row[k, s]
                extreme[s] += beta_row[k, s]
                beta_row[k, s] *= alpha_row[k, s]
        for s in range(len(lengths) if i < steps - 1 else 0):
            for k in range(states - 1):
                marginals[s, i, k] = beta_row[k, s]
        _multiply(factors, weights, beta_row)
    return np.where(extreme < _RANGE, log_z, np.nan)[: len(lengths)]


@compiled
def count_transitions(factors: Array, alpha: Array, beta: Array, counts: Array) -> None:
    """Fill `counts[sentence, from, to]` with the expected count of each transition."""
    steps, states, lanes = beta.shape
    sums = aligned((states, lanes))
    for j in range(states):
        sums[:] = 0.0
        for i in range(steps):
            alpha_row, weights = alpha[i, j], beta[i]
            for k in range(states):
                if factors[j, k]:
                    for s in range(lanes):
                        sums[k, s] += alpha_row[s] * weights[k, s]
        for s in range(len(counts)):
            for k in range(states):
                counts[s, j, k] = sums[k, s] * factors[j, k]


@compiled
def path_pair_marginals(factors: Array, alpha: Array, beta: Array, paths: Array, pair_marginals: Array) -> None:
    """Fill `pair_marginals[sentence, position, state]`: the probability of the path's tag and then that state."""
    for i in range(len(beta) - 1):
        for s in range(len(paths)):
            for k in range(len(factors)):
                pair_marginals[s, i, k] = alpha[i + 1, paths[s, i], s] * factors[paths[s, i], k] * beta[i + 1, k, s]


@compiled
def list_spans(
    paths: Array, lengths: Array, pair_marginals: Array, opens: Array, continues: Array
) -> tuple[Array, Array]:
    """The entities on `paths` as rows of sentence, start, end and first tag, and the probability of exactly each."""
    spans, probabilities = np.empty((lengths.sum(), 4), np.int64), np.empty(lengths.sum())
    count = 0
    for s in range(len(paths)):
        path = paths[s]
        for start in range(lengths[s]):
            if not opens[path[start]]:
                continue
            probability, end = 1.0, start + 1
            while end < lengths[s] and continues[path[end]]:
                probability *= pair_marginals[s, end - 1, path[end]] / pair_marginals[s, end].sum()
                end += 1
            stops = pair_marginals[s, end - 1, len(continues)]
            for k in range(len(continues)):
                stops += 0.0 if continues[k] else pair_marginals[s, end - 1, k]
            spans[count, 0], spans[count, 1], spans[count, 2], spans[count, 3] = s, start, end, path[start]
            probabilities[count] = probability * stops
            count += 1
    return spans[:count], probabilities[:count]


@compiled
def viterbi(scores: Array, lengths: Array, transitions: Array, best: Array, paths: Array) -> None:
    """Fill `paths` with each sentence's best legal path, or with -1 if it has none. `best` is a table to work in."""
    steps, tags, lanes = best.shape
    reverse = np.ascontiguousarray(transitions.T)
    for i in range(steps):
        row, previous = best[i], best[i - 1]
        for k in range(tags):
            first = reverse[k, tags] if i == 0 else -np.inf
            for s in range(lanes):
                row[k, s] = first
            for j in range(tags if i else 0):
                transition = reverse[k, j]
                if transition > -np.inf:
                    for s in range(lanes):
                        value = previous[j, s] + transition
                        row[k, s] = value if value > row[k, s] else row[k, s]
        for s in range(len(lengths)):
            for k in range(tags if i < lengths[s] else 0):
                row[k, s] += scores[s, i, k]
    # Finding each step again on the way back is cheaper than keeping a pointer for every tag.
    for i in range(steps - 1, -1, -1):
        for s in range(len(lengths)):
            if i < lengths[s]:
                into = reverse[paths[s, i + 1] if i + 1 < lengths[s] else tags]
                choice, top = -1, -np.inf
                for j in range(tags):
                    value = best[i, j, s] + into[j]
                    choice, top = (j, value) if value > top else (choice, top)
                paths[s, i] = choice


@compiled
def stack_constrained(scores: Array, log_weights: Array | None, allowed: Array | None) -> Array:
    """Flat `scores` twice: unconstrained, and then weighted and constrained to the allowed tags."""
    both = np.empty((2, len(scores)), scores.dtype)
    for n in range(len(scores)):
        constrained = scores[n] if log_weights is None else scores[n] + log_weights[n]
        both[0, n], both[1, n] = scores[n], constrained if allowed is None or allowed[n] else -np.inf
    return both
