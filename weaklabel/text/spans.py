"""Stretches of a batch of text, in columns. Users get `Entity` objects instead."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weaklabel.text.characters import Flags, Ints, ranges, slices


def _unused() -> NDArray[Any]:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Spans:
    """Spans in order of their start. A column that does not apply is empty. `positions` describes the offsets."""

    starts: Ints = field(default_factory=_unused)
    ends: Ints = field(default_factory=_unused)
    types: Ints = field(default_factory=_unused)
    """Indices into a list of entity types."""
    scores: NDArray[Any] = field(default_factory=_unused)
    terms: Ints = field(default_factory=_unused)
    """Of dictionary matches: indices into the matcher's terms."""
    type_sets: Ints = field(default_factory=_unused)
    """Indices into `Dictionary.type_sets`, in which 0 marks a blocked phrase."""
    sources: Ints = field(default_factory=_unused)
    """Indices into `Labeller.sources`: the dictionary, or the last rule, that made the span."""
    canonicals: NDArray[Any] = field(default_factory=_unused)
    """Canonical names, or empty strings."""

    @classmethod
    def concatenate(cls, parts: Sequence[Spans]) -> Spans:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in [cls(), *parts]), strict=True)))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Ints | Flags) -> Spans:
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Spans(*(column[rows] if len(column) else column for column in vars(self).values()))

    @property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    def strings(self, text: str) -> list[str]:
        return slices(text, self.starts, self.ends)

    def shifted(self, shifts: Ints | int) -> Spans:
        return replace(self, starts=self.starts + shifts, ends=self.ends + shifts)

    def cover(self, size: int) -> Flags:
        """Which of the first `size` positions lie in a span."""
        covered = np.zeros(size, bool)
        covered[ranges(self.starts, self.ends)] = True
        return covered

    # What follows needs spans that do not overlap each other.

    def holding(self, positions: Ints) -> Ints:
        """The row of the last span that starts at or before each position, or -1."""
        return np.searchsorted(self.starts, positions, side="right") - 1

    def overlapping(self, others: Spans) -> tuple[Ints, Ints]:
        """For each of `others`, the range of rows that it overlaps: the first, and one past the last."""
        return np.searchsorted(self.ends, others.starts, side="right"), np.searchsorted(self.starts, others.ends)

    def rows_of(self, others: Spans) -> Ints:
        """For each of `others`, the row with the same start and end, or -1."""
        rows = self.holding(others.starts)
        same = (np.append(self.starts, -1)[rows] == others.starts) & (np.append(self.ends, -1)[rows] == others.ends)
        return np.where(same, rows, -1)

    def touch(self, others: Spans) -> Flags:
        """Whether each of `others` overlaps a span."""
        firsts, stops = self.overlapping(others)
        return firsts < stops

    def enclose(self, others: Spans) -> Flags:
        """Whether each of `others` lies inside a longer span."""
        rows = self.holding(others.starts)
        return (np.append(self.ends, -1)[rows] >= others.ends) & (np.append(self.lengths, 0)[rows] > others.lengths)

    def replaced_by(self, new: Spans) -> Spans:
        """With `new` added, and without the spans that they overlap."""
        if not len(new) or not len(self):
            return self or new
        # Each new span overlaps a run of rows, perhaps an empty one, and takes its place.
        firsts, stops = self.overlapping(new)
        kept = np.delete(np.arange(len(self)), ranges(firsts, stops))
        places = np.searchsorted(kept, firsts)
        result, written = self[np.insert(kept, places, 0)], places + np.arange(len(new))
        for name, column in vars(result).items():
            if len(column):
                column[written] = getattr(new, name)
        return result


def runs(positions: Ints) -> Spans:
    """The stretches of consecutive numbers among sorted positions."""
    return Spans(
        positions[np.diff(positions, prepend=-2) > 1], positions[np.diff(positions, append=positions[-1:] + 2) > 1] + 1
    )
