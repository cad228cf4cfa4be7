"""Estimating, without gold, which share of each type's mentions the labels cover.

The labelled names are split into folds. With one fold's names unlabelled, they look to a probe just like names that the
lists lack. So the ratio in which it finds the two kinds is about the ratio in which the text holds them.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from weaklabel.lexicon.labeller import Labeller
from weaklabel.text.characters import Floats, Ints
from weaklabel.training.examples import Examples
from weaklabel.training.loop import Fit
from weaklabel.training.methods.probe import EncodedText, fit_probe
from weaklabel.training.methods.recipe import Recipe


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
    text: EncodedText, examples: Examples, labeller: Labeller, recipe: Recipe, stage: Callable[[str], Fit]
) -> CoverageEstimate:
    labelled = examples.type_counts
    text, examples = text.first(examples, recipe.fold_tokens)
    names, folds, count = examples.names, _folds(examples, recipe.folds), len(examples.types)
    # A name that a rule made, such as 5%吡虫啉乳油, is far easier to find than one that the lists lack.
    is_term = labeller.dictionary.rows_of(names.strings(examples.text)) >= 0
    is_term |= np.bincount(names.types, is_term, count)[names.types] == 0
    recovered, unlabelled = np.zeros((2, len(recipe.fold_biases), count))
    for fold in range(recipe.folds):
        hidden, fit = names[folds == fold], stage(f"Estimating coverage, fold {fold + 1}")
        log_g = np.full(count, recipe.fold_log_g)
        probe = fit_probe(text, examples.without_names(hidden), log_g, recipe.fold_steps, recipe, fit)
        for row, bias in enumerate(recipe.fold_biases):
            found = probe.find(np.full(count, bias))
            # A hidden term may be a piece of a longer name, so any name of its type that ends with it or later counts.
            rows = found.holding(hidden.ends - 1)
            is_found = (np.append(found.ends, 0)[rows] >= hidden.ends) & (
                np.append(found.types, -1)[rows] == hidden.types
            )
            recovered[row] += np.bincount(hidden.types, is_term[folds == fold] & is_found, count)
            unlabelled[row] += np.bincount(found.types[~names.touch(found)], minlength=count) / recipe.folds
    # Both have a row for each bias and a column for each type. They are smoothed with one pseudo-mention.
    recall = np.maximum.accumulate((recovered + 0.5) / (np.bincount(names.types, is_term, count) + 1))
    missed = (unlabelled + 0.5) / recall / np.maximum(examples.type_counts, 1)
    # False names only ever add to the count, so the lowest ratio is the truest.
    ratios = np.where(recall >= np.minimum(recipe.least_hidden_recall, recall[-1]), missed, np.inf).min(0)
    return CoverageEstimate(labelled, labelled * (1 + ratios))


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
