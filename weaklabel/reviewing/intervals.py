"""Scores on a few test sentences, with the range that other sentences might have given."""

from collections.abc import Sequence

import numpy as np

from weaklabel.document import Document
from weaklabel.scoring import type_scores

_RESAMPLES = 1000


def interval_scores(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, list[float]]:
    """Precision, recall and F1, each with the ends of its 95% interval, by a Bayesian bootstrap over sentences.

    The resamples hold a pseudo-sentence with a right entity and one with a wrong one, or a few sentences without a
    mistake would seem to prove a perfect score.
    """
    counts = np.zeros((len(gold), 3))
    for row, pair in enumerate(zip(gold, predicted, strict=True)):
        for score in type_scores([pair[0]], [pair[1]]).values():
            counts[row] += score.correct, score.predicted, score.gold
    weights = np.random.default_rng(0).exponential(size=(_RESAMPLES, len(gold) + 2))
    correct, found, wanted = np.vstack([counts.sum(0), weights @ np.vstack([counts, [1, 1, 1], [0, 1, 1]])]).T
    ratios = {"precision": (correct, found), "recall": (correct, wanted), "f1": (2 * correct, found + wanted)}
    scores = {}
    for name, (part, whole) in ratios.items():
        value, *resampled = (part / np.maximum(whole, 1e-9)).tolist()
        low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
        scores[name] = [value, min(low, value), max(high, value)]
    return scores
