"""Exact inference in a linear chain, on the NumPy arrays that `kernels` describes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from weaklabel.model.crf import kernels
from weaklabel.model.crf.kernels import Array

_LANES = 64
"""The number of sentences that one vectorised recursion handles at once."""
_MAX_TRANSITION_SCORE = 50
"""Above this, a path that has underflowed could still matter, so the sums are taken in log space."""
_NO_PATH = "a sentence has no legal path through its allowed tags"


@dataclass(frozen=True)
class ScoredBatch:
    """A batch of sentences with their scores."""

    scores: Array
    lengths: Array
    transitions: Array

    def expectations(self, counted: bool = True) -> tuple[Array, Array, Array]:
        """For each sentence: log Z, the marginals of the tags, and the expected count of each transition."""
        log_z, marginals = np.empty(len(self.scores)), np.zeros_like(self.scores)
        counts = np.empty((len(log_z) if counted else 0, *self.transitions.shape), self.scores.dtype)
        for rows, tables in self._forward_backward(log_z, marginals):
            if counted:
                kernels.count_transitions(*tables, counts[rows])
        for row in np.flatnonzero(np.isnan(log_z)).tolist():
            log_z[row], steps = self._in_log_space(row)
            marginals[row], total = 0, np.zeros_like(self.transitions)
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
            kernels.viterbi(self.scores[rows], self.lengths[rows], self.transitions, best[:longest], paths[rows])
        if paths.min(initial=0) < 0:
            raise ValueError(_NO_PATH)
        return paths

    def spans(self, opens: Array, continues: Array) -> tuple[Array, Array]:
        """The entities on the best paths as rows of sentence, start, end and first tag, and each one's probability."""
        paths, log_z = self.best_paths(), np.empty(len(self.scores))
        pair_marginals = np.empty((*paths.shape, len(self.transitions)))
        for rows, tables in self._forward_backward(log_z, np.empty_like(self.scores)):
            kernels.path_pair_marginals(*tables, paths[rows], pair_marginals[rows])
        for row in np.flatnonzero(np.isnan(log_z)).tolist():
            for position, step in enumerate(self._in_log_space(row)[1], -1):
                if position >= 0:
                    pair_marginals[row, position] = step[paths[row, position]]
        return kernels.list_spans(paths, self.lengths, pair_marginals, opens, continues)

    def _blocks(self) -> Iterator[tuple[slice, int]]:
        for first in range(0, len(self.lengths), _LANES):
            yield (rows := slice(first, first + _LANES)), self.lengths[rows].max()

    def _tables(self, count: int, states: int) -> Array:
        lanes = min(-(-len(self.lengths) // 8) * 8, _LANES)
        return kernels.aligned((count, int(self.lengths.max(initial=0)) + 2, states, lanes))

    def _forward_backward(self, log_z: Array, marginals: Array) -> Iterator[tuple[slice, tuple[Array, Array, Array]]]:
        factors = np.exp(np.where(self.transitions < _MAX_TRANSITION_SCORE, self.transitions, np.nan))
        tables = self._tables(2, len(factors))
        for rows, longest in self._blocks():
            alpha, beta = tables[0, : longest + 2], tables[1, : longest + 1]
            log_z[rows] = kernels.forward_backward(
                self.scores[rows], self.lengths[rows], factors, alpha, beta, marginals[rows]
            )
            yield rows, (factors, alpha, beta)

    def _in_log_space(self, row: int) -> tuple[float, Iterator[Array]]:
        """Log Z and each step's `[from, to]` probabilities, slowly, for scores that lie hundreds apart."""
        length = self.lengths[row]
        scores = np.full((length + 2, len(self.transitions)), -np.inf)
        scores[1:-1, :-1], scores[[0, -1], -1] = self.scores[row, :length], 0
        alpha, beta = scores.copy(), scores.copy()
        for i in range(1, length + 2):
            alpha[i] += np.logaddexp.reduce(alpha[i - 1] + self.transitions.T, 1)
            beta[-1 - i] += np.logaddexp.reduce(beta[-i] + self.transitions, 1)
        if (log_z := alpha[-1, -1]) == -np.inf:
            raise ValueError(_NO_PATH)
        return log_z, (np.exp(alpha[i, :, None] + self.transitions + beta[i + 1] - log_z) for i in range(length + 1))
