"""Augmentation for networks that are not pretrained: many passes over the text, with some mentions swapped.

A model that has seen a context with many names, and a name in many contexts, finds names that it has never seen.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from weaklabel.lexicon.labeller import Labeller
from weaklabel.lexicon.types import BLOCKED
from weaklabel.text.characters import Ints, ranges, slices, to_codes, to_text
from weaklabel.text.spans import Spans
from weaklabel.text.tokens import Tokens
from weaklabel.training.examples import Examples


def name_pools(examples: Examples, labeller: Labeller) -> list[list[str]]:
    """For each type, names to draw from: about half from the text, and half from the dictionaries."""
    seen: list[dict[str, None]] = [{} for _ in examples.types]
    for string, number in zip(examples.names.strings(examples.text), examples.names.types.tolist(), strict=True):
        seen[number][string] = None
    terms = np.array(labeller.dictionary.terms, object)
    labels = np.array([*labeller.types, BLOCKED])[labeller.leading_types[labeller.dictionary.term_type_sets]]
    listed = [terms[labels == name].tolist() for name in examples.types]
    return [[*names] * max(len(more) // max(len(names), 1), 1) + more for names, more in zip(seen, listed, strict=True)]


def augmented(examples: Examples, labeller: Labeller, tokens: int, passes: int, swapped: float, seed: int) -> Examples:
    """Shuffled passes over the sentences, up to a number of tokens, with this share of the mentions swapped."""
    random, counts = np.random.default_rng(seed), Tokens.of(examples.sentences).counts
    tokens, one_pass = min(tokens, passes * int(counts.sum())), examples.one_pass()
    rows = np.concatenate([random.permutation(one_pass) for _ in range(tokens // int(counts.sum()) + 1)])
    rows = rows[: np.searchsorted(np.cumsum(counts[rows]), tokens) + 1]
    return swap(examples[rows], name_pools(examples, labeller), swapped, random)


def swap(examples: Examples, pools: Sequence[Sequence[str]], share: float, random: np.random.Generator) -> Examples:
    """With this share of the names replaced by others of their type."""
    names = examples.names
    alone = ~examples.continuing[names.starts] & ~np.append(examples.continuing, False)[names.ends]
    old = names[alone & np.array([bool(pool) for pool in pools])[names.types] & (random.random(len(names)) < share)]
    new = [pools[number][int(random.integers(len(pools[number])))] for number in old.types.tolist()]
    copies = np.ones(len(examples.text), np.int64)
    copies[ranges(old.starts, old.ends)] = 0
    copies[old.starts] = list(map(len, new))
    moved = np.append(0, np.cumsum(copies))
    origins = np.repeat(np.arange(len(copies)), copies)
    placed = Spans(moved[old.starts], moved[old.ends], old.types)
    codes = to_codes(examples.text)[origins]
    codes[ranges(placed.starts, placed.ends)] = to_codes("".join(new))
    sentences = slices(to_text(codes), moved[examples.starts], moved[examples.starts + examples.lengths])
    return replace(examples, sentences=sentences, codes=examples.codes[origins]).with_names(placed)


def batch_size(counts: Ints, tokens: int = 1024, epochs: float = 1) -> int:
    """The number of sentences in a batch of about this many tokens, or of fewer if that would leave too few steps."""
    return max(round(min(tokens, epochs * counts.sum() / 150) / counts.mean()), 1)
