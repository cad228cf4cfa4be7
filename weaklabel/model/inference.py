"""Exact inference in a linear chain, on the NumPy arrays that `kernels` describes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from weaklabel.model import kernels
from weaklabel.model.kernels import Array

_LANES = 64
"""Sentences swept side by side."""
_STRONGEST_MOVE = 50
"""A stronger one could lift what has underflowed, so its sentences are summed in logarithms."""
_NO_PATH = "a sentence has no legal path through its allowed tags"


@dataclass(frozen=True)
class Chains:
    """A batch of sentences with their scores."""

    scores: Array
    lengths: Array
    moves: Array

    def expectations(self, counted: bool = True) -> tuple[Array, Array, Array]:
        """For each sentence: log Z, the probability of each tag at each position, and the expected count of moves."""
        log_z, marginals = np.empty(len(self.scores)), np.zeros_like(self.scores)
        counts = np.empty((len(log_z) if counted else 0, *self.moves.shape), self.scores.dtype)
        for rows, tables in self._sweeps(log_z, marginals):
            if counted:
                kernels.count_moves(*tables, counts[rows])
        for row in np.flatnonzero(np.isnan(log_z)).tolist():
            log_z[row], steps = self._in_logarithms(row)
            marginals[row], total = 0, np.zeros_like(self.moves)
            for position, step in enumerate(steps):
                marginals[row, position : position + 1] = step.sum(0)[:-1]
                total += step
            counts[row : row + 1] = total
        counts[:, -1, -1] = 0
        return log_z, marginals, counts

    def best_paths(self) -> Array:
        """Padded with tag 0."""
        paths = np.zeros(self.scores.shape[:2], np.int64)
        [best] = self._tables(1, self.scores.shape[2])
        for rows, longest in self._blocks():
            kernels.viterbi(self.scores[rows], self.lengths[rows], self.moves, best[:longest], paths[rows])
        if paths.min(initial=0) < 0:
            raise ValueError(_NO_PATH)
        return paths

    def spans(self, opens: Array, continues: Array) -> tuple[Array, Array]:
        """The entities on the best paths as rows of sentence, start, end and first tag, and each one's probability."""
        paths, log_z = self.best_paths(), np.empty(len(self.scores))
        onward = np.empty((*paths.shape, len(self.moves)))
        for rows, tables in self._sweeps(log_z, np.empty_like(self.scores)):
            kernels.follow_paths(*tables, paths[rows], onward[rows])
        for row in np.flatnonzero(np.isnan(log_z)).tolist():
            for position, step in enumerate(self._in_logarithms(row)[1], -1):
                if position >= 0:
                    onward[row, position] = step[paths[row, position]]
        return kernels.list_spans(paths, self.lengths, onward, opens, continues)

    def _blocks(self) -> Iterator[tuple[slice, int]]:
        for first in range(0, len(self.lengths), _LANES):
            yield (rows := slice(first, first + _LANES)), self.lengths[rows].max()

    def _tables(self, count: int, states: int) -> Array:
        lanes = min(-(-len(self.lengths) // 8) * 8, _LANES)
        return kernels.aligned((count, int(self.lengths.max(initial=0)) + 2, states, lanes))

    def _sweeps(self, log_z: Array, marginals: Array) -> Iterator[tuple[slice, tuple[Array, Array, Array]]]:
        factors = np.exp(np.where(self.moves < _STRONGEST_MOVE, self.moves, np.nan))
        tables = self._tables(2, len(factors))
        for rows, longest in self._blocks():
            before, after = tables[0, : longest + 2], tables[1, : longest + 1]
            log_z[rows] = kernels.sweep(self.scores[rows], self.lengths[rows], factors, before, after, marginals[rows])
            yield rows, (factors, before, after)

    def _in_logarithms(self, row: int) -> tuple[float, Iterator[Array]]:
        """Log Z and each step's `[from, to]` probabilities, slowly, for scores that lie hundreds apart."""
        length = self.lengths[row]
        scores = np.full((length + 2, len(self.moves)), -np.inf)
        scores[1:-1, :-1], scores[[0, -1], -1] = self.scores[row, :length], 0
        before, after = scores.copy(), scores.copy()
        for i in range(1, length + 2):
            before[i] += np.logaddexp.reduce(before[i - 1] + self.moves.T, 1)
            after[-1 - i] += np.logaddexp.reduce(after[-i] + self.moves, 1)
        if (log_z := before[-1, -1]) == -np.inf:
            raise ValueError(_NO_PATH)
        return log_z, (np.exp(before[i, :, None] + self.moves + after[i + 1] - log_z) for i in range(length + 1))
