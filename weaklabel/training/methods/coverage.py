"""Estimating, without gold, which share of each type's mentions the labels cover.

The labelled names are split into folds. With one fold's names unlabelled, they look to a probe just like names that the
lists lack. So the ratio in which it finds the two kinds is about the ratio in which the text holds them.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from weaklabel.text.characters import Floats, Ints
from weaklabel.training.examples import Examples
from weaklabel.training.loop import Fit
from weaklabel.training.methods.probe import EncodedText, fit_probe
from weaklabel.training.methods.recipe import Recipe

_BISECTIONS = 6
_BIAS_RANGE = -6.0, 10.0


@dataclass(frozen=True)
class CoverageEstimate:
    labelled: Floats
    """For each type, the number of labelled mentions."""
    mentions: Floats
    """For each type, the number that the text seems to hold."""

    @property
    def by_type(self) -> Floats:
        return self.labelled / np.maximum(self.mentions, 1)

    @property
    def overall(self) -> float:
        return float(self.labelled.sum() / max(self.mentions.sum(), 1))

    def missing(self, examples: Examples) -> Floats:
        """For each type, the share of its mentions that are still unlabelled in `examples`."""
        return 1 - examples.type_counts / np.maximum(self.mentions, 1)


def estimate_coverage(
    text: EncodedText, examples: Examples, recipe: Recipe, stage: Callable[[str], Fit]
) -> CoverageEstimate:
    labelled = examples.type_counts
    text, examples = text.head(examples, recipe.fold_tokens)
    names, folds, count = examples.names, _folds(examples, recipe.folds), len(examples.types)
    hidden_found, new_found = np.zeros(count), np.zeros(count)
    for fold in range(recipe.folds):
        hidden = names[folds == fold]
        log_g = np.full(count, recipe.fold_log_g)
        fit = stage(f"Estimating coverage, fold {fold + 1}")
        probe = fit_probe(text, examples.without_names(hidden), log_g, recipe.fold_steps, recipe, fit)
        low, high = np.full(count, _BIAS_RANGE[0]), np.full(count, _BIAS_RANGE[1])
        for _ in range(_BISECTIONS):
            found = probe.find(middle := (low + high) / 2)
            recovered = np.bincount(
                hidden.types[found.touch(hidden) if LOOSE else found.rows_of(hidden) >= 0], minlength=count
            )
            enough = recovered >= recipe.hidden_recall * np.bincount(hidden.types, minlength=count)
            low, high = np.where(enough, low, middle), np.where(enough, middle, high)
        hidden_found += recovered
        new_found += np.bincount(found.types[~names.touch(found)], minlength=count) / recipe.folds
    return CoverageEstimate(labelled, labelled * (1 + new_found / np.maximum(hidden_found, 1)))


LOOSE = False


def _folds(examples: Examples, count: int) -> Ints:
    """The fold of each labelled mention. A name goes with the shortest name of its type that it holds."""
    mentions = list(zip(examples.strings(examples.names), examples.names.types.tolist(), strict=True))
    known, cores = set(mentions), {}
    for name, number in known:
        parts = (name[start : start + size] for size in range(2, len(name)) for start in range(len(name) - size + 1))
        cores[name, number] = next((part for part in parts if (part, number) in known), name), number
    # Dealing out the most frequent first gives the folds about equal shares of each type.
    sizes, fold_of = np.zeros((len(examples.types), count)), {}
    for core, size in Counter(cores[mention] for mention in mentions).most_common():
        fold_of[core] = int(sizes[core[1]].argmin())
        sizes[core[1], fold_of[core]] += size
    return np.array([fold_of[cores[mention]] for mention in mentions], np.int64)
