"""The text that a tagger is trained on: sentences drawn from the examples, with some names swapped for others.

A model that has seen a context with many names, and a name in many contexts, finds names that it has never seen.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from weaklabel.lexicon.labeller import Labeller
from weaklabel.lexicon.types import BLOCKED
from weaklabel.text.characters import Ints, ranges, slices, to_codes, to_text
from weaklabel.text.spans import Spans
from weaklabel.training.examples import COMPLETE, Examples

_COMPLETE_REPEATS = 3


def name_pools(examples: Examples, labeller: Labeller) -> list[list[str]]:
    """For each type, names to draw from: about half from the text, and half from the dictionaries."""
    seen: list[dict[str, None]] = [{} for _ in examples.types]
    for string, number in zip(examples.strings(examples.names), examples.names.types.tolist(), strict=True):
        seen[number][string] = None
    terms = np.array(labeller.dictionary.terms, object)
    labels = np.array([*labeller.types, BLOCKED])[labeller.leading_types[labeller.dictionary.term_type_sets]]
    listed = [terms[labels == name].tolist() for name in examples.types]
    return [[*names] * max(len(more) // max(len(names), 1), 1) + more for names, more in zip(seen, listed, strict=True)]


def draw(examples: Examples, characters: int, random: np.random.Generator) -> tuple[Examples, Ints]:
    """Shuffled passes over the sentences, cut off at this length; and where each position came from."""
    one_pass = np.repeat(np.arange(len(examples)), np.where(examples.kinds == COMPLETE, _COMPLETE_REPEATS, 1))
    rows = np.concatenate([random.permutation(one_pass) for _ in range(characters // len(examples.text) + 1)])
    rows = rows[: np.searchsorted(np.cumsum(examples.lengths[rows]), characters) + 1]
    return examples[rows], ranges(examples.starts[rows], examples.starts[rows] + examples.lengths[rows])


def swap(
    examples: Examples, pools: Sequence[Sequence[str]], share: float, random: np.random.Generator
) -> tuple[Examples, Ints]:
    """With this share of the names replaced by others of their type; and where each position came from."""
    names = examples.names
    alone = ~examples.continuing[names.starts] & ~np.append(examples.continuing, False)[names.ends]
    old = names[alone & (random.random(len(names)) < share)]
    new = [pools[number][int(random.integers(len(pools[number])))] for number in old.types.tolist()]
    copies = np.ones(len(examples.text), np.int64)
    copies[ranges(old.starts, old.ends)] = 0
    copies[old.starts] = list(map(len, new))
    moved = np.append(0, np.cumsum(copies))
    origins = np.repeat(np.arange(len(copies)), copies)
    placed = Spans(moved[old.starts], moved[old.ends], old.types, old.scores)
    codes = to_codes(examples.text)[origins]
    codes[ranges(placed.starts, placed.ends)] = to_codes("".join(new))
    sentences = slices(to_text(codes), moved[examples.starts], moved[examples.starts + examples.lengths])
    return replace(examples, sentences=sentences, codes=examples.codes[origins]).with_names(placed), origins


def batch_size(augmented: Examples) -> int:
    """Sentences in a batch of about 1,000 characters, or of fewer if a short text would leave too few steps."""
    return max(round(min(1024, len(augmented.text) / 300) / augmented.lengths.mean()), 1)
