"""Tags, and the sets of them that a lattice allows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weaklabel.text.characters import Flags, Ints

OUTSIDE = "O"
UNKNOWN = "*"
"""The value of a character that may take any tag."""
EITHER = "|"
"""Separates the tags of a character that may take several. The first belongs to the chosen reading."""

# A lattice is written in BIO. These are the tags of a model that each of its prefixes allows.
_STANDS_FOR = {"B": "BS", "I": "IE"}


def opens(tags: Sequence[str]) -> Flags:
    """Which tags start an entity."""
    return np.array([tag.startswith(("B-", "S-")) for tag in tags])


def continues(tags: Sequence[str]) -> Flags:
    """Which tags go on with the entity of the character before."""
    return np.array([tag.startswith(("I-", "E-")) for tag in tags])


def legal_transitions(tags: Sequence[str]) -> Flags:
    """`[from, to]` for BIO or BIOES tags, with one more row and column for the start and the end of a sentence."""
    every = [*tags, OUTSIDE]
    names = np.array([tag[2:] for tag in every])
    inside = np.array([tag.startswith(("B-", "I-")) for tag in every])[:, None]
    must_go_on = inside & any(tag.startswith("E-") for tag in tags)
    return np.where(continues(every), inside & (names[:, None] == names), ~must_go_on)


@dataclass(frozen=True)
class LabelSet:
    """The tags of a model: O, then for each type one tag per letter of `prefixes`."""

    types: tuple[str, ...]
    prefixes: str = "BI"
    """`BI`, or `BIES` to mark the last character of a name too."""

    @cached_property
    def tags(self) -> list[str]:
        return [OUTSIDE, *(f"{prefix}-{name}" for name in self.types for prefix in self.prefixes)]

    @cached_property
    def tag_types(self) -> Ints:
        """The index of each tag's type, and -1 for O."""
        return (np.arange(len(self.tags)) - 1) // len(self.prefixes)

    def __len__(self) -> int:
        return len(self.tags)

    def allowed(self, value: str) -> Flags:
        """The tags that a lattice value such as `*` or `B-PEST|B-PLANT` allows."""
        if value == UNKNOWN:
            return np.ones(len(self), bool)
        named = {prefix + tag[1:] for tag in value.split(EITHER) for prefix in _STANDS_FOR.get(tag[:1], tag[:1])}
        return np.array([tag in named for tag in self.tags])

    def span_tags(self, lengths: Ints, types: Ints) -> Ints:
        """The tags of spans, one span after another."""
        letters = np.ones(lengths.sum(), np.int64)  # Indices into `prefixes`: B is 0, I is 1 and E is 2.
        ends = np.cumsum(lengths)
        if "E" in self.prefixes:
            letters[ends - 1] = 2
        letters[ends - lengths] = np.where(lengths == 1, max(self.prefixes.find("S"), 0), 0)
        return 1 + np.repeat(types, lengths) * len(self.prefixes) + letters
