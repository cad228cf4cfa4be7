"""The CRF's dynamic programmes, compiled by Numba.

`scores` is `[sentence, position, tag]`, with -inf for a forbidden tag. `moves` is `[from, to]` in the same terms,
with one more row and column for the start and the end of a sentence.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[Any]

# All of fastmath but the flags that rule out infinities.
_compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "arcp", "nsz"})


@_compiled
def _sweep(scores: Array, length: int, factors: Array, reverse: Array, work: Array) -> float:
    """Forward-backward over one sentence, in scaled probabilities. Returns log Z, which is -inf with no legal path.

    Fills `work[0]` with each position's scaled tag weights, `work[1]` with alpha and `work[2]` with beta.
    """
    tags = scores.shape[1]
    weights, alpha, beta = work[0], work[1], work[2]
    log_z, product = 0.0, 1.0
    for i in range(length):
        top = scores[i, 0]
        for k in range(tags):
            top = max(top, scores[i, k])
        if top == -np.inf:
            return -np.inf
        for k in range(tags):
            weights[i, k] = np.exp(np.float64(scores[i, k] - top))
            alpha[i, k] = factors[tags, k] if i == 0 else 0.0
        for j in range(tags if i else 0):
            before = alpha[i - 1, j]
            for k in range(tags):
                alpha[i, k] += before * factors[j, k]
        total = 0.0
        for k in range(tags):
            total += alpha[i, k] * weights[i, k]
        if total == 0:
            return -np.inf
        for k in range(tags):
            weights[i, k] /= total
            alpha[i, k] *= weights[i, k]
        log_z += top
        if not 1e-100 < product * total < 1e100:
            log_z, product = log_z + np.log(product), 1.0
        product *= total
    total = 0.0
    for k in range(tags):
        total += alpha[length - 1, k] * factors[k, tags]
    if total == 0:
        return -np.inf
    for k in range(tags):
        beta[length - 1, k] = factors[k, tags] / total
    for i in range(length - 2, -1, -1):
        for j in range(tags):
            beta[i, j] = 0.0
        for k in range(tags):
            after = weights[i + 1, k] * beta[i + 1, k]
            for j in range(tags):
                beta[i, j] += after * reverse[k, j]
    return log_z + np.log(product) + np.log(total)


@_compiled
def forward_backward(scores: Array, lengths: Array, moves: Array) -> tuple[Array, Array, Array]:
    """For each sentence: log Z, the probability of each tag at each position, and the expected count of each move."""
    sentences, width, tags = scores.shape
    factors = np.exp(moves.astype(np.float64))
    reverse = np.ascontiguousarray(factors.T)
    log_z = np.zeros(sentences)
    marginals = np.zeros_like(scores)
    counts = np.zeros((sentences, tags + 1, tags + 1), scores.dtype)
    work = np.empty((3, width, tags))
    weights, alpha, beta = work[0], work[1], work[2]
    pairs, after = np.empty((tags, tags)), np.empty(tags)
    for s in range(sentences):
        length = lengths[s]
        if length == 0:
            continue
        log_z[s] = _sweep(scores[s], length, factors, reverse, work)
        if log_z[s] == -np.inf:
            continue
        pairs[:] = 0
        for i in range(length):
            for k in range(tags):
                marginals[s, i, k] = alpha[i, k] * beta[i, k]
                after[k] = weights[i, k] * beta[i, k]
            for j in range(tags if i else 0):
                before = alpha[i - 1, j]
                for k in range(tags):
                    pairs[j, k] += before * after[k]
        for j in range(tags):
            counts[s, tags, j] = marginals[s, 0, j]
            counts[s, j, tags] = marginals[s, length - 1, j]
            for k in range(tags):
                counts[s, j, k] = pairs[j, k] * factors[j, k]
    return log_z, marginals, counts


@_compiled
def viterbi(scores: Array, lengths: Array, moves: Array) -> Array:
    """The best legal path of each sentence, padded with tag 0."""
    sentences, width, tags = scores.shape
    paths = np.zeros((sentences, width), np.int64)
    best = np.empty((width, tags))
    for s in range(sentences):
        for i in range(lengths[s]):
            for k in range(tags):
                best[i, k] = moves[tags, k] if i == 0 else -np.inf
            for j in range(tags if i else 0):
                before = best[i - 1, j]
                for k in range(tags):
                    value = before + moves[j, k]
                    best[i, k] = value if value > best[i, k] else best[i, k]
            for k in range(tags):
                best[i, k] += scores[s, i, k]
        # Finding each step again on the way back is cheaper than keeping a pointer for every tag.
        following = tags
        for i in range(lengths[s] - 1, -1, -1):
            choice = 0
            for j in range(1, tags):
                if best[i, j] + moves[j, following] > best[i, choice] + moves[choice, following]:
                    choice = j
            paths[s, i] = following = choice
    return paths


@_compiled
def path_spans(
    scores: Array, lengths: Array, moves: Array, paths: Array, opens: Array, continues: Array
) -> tuple[Array, Array]:
    """The entities on `paths` as rows of sentence, start, end and first tag, and the probability of exactly each."""
    sentences, width, tags = scores.shape
    factors = np.exp(moves.astype(np.float64))
    reverse = np.ascontiguousarray(factors.T)
    spans, probabilities = np.empty((lengths.sum(), 4), np.int64), np.empty(lengths.sum())
    work = np.empty((3, width, tags))
    weights, alpha, beta = work[0], work[1], work[2]
    count = 0
    for s in range(sentences):
        path, length, swept = paths[s], lengths[s], False
        for start in range(length):
            if not opens[path[start]]:
                continue
            if not swept:
                _sweep(scores[s], length, factors, reverse, work)
                swept = True
            probability, end = alpha[start, path[start]], start + 1
            while end < length and continues[path[end]]:
                probability *= factors[path[end - 1], path[end]] * weights[end, path[end]]
                end += 1
            stops = beta[end - 1, path[end - 1]] if end == length else 0.0
            for k in range(tags if end < length else 0):
                if not continues[k]:
                    stops += factors[path[end - 1], k] * weights[end, k] * beta[end, k]
            spans[count, 0], spans[count, 1], spans[count, 2], spans[count, 3] = s, start, end, path[start]
            probabilities[count] = probability * stops
            count += 1
    return spans[:count], probabilities[:count]
