"""The labelled stretches of a batch of text, in columns."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weaklabel.text.characters import Flags, Ints, ranges


@dataclass(frozen=True)
class Spans:
    """Spans in order, none overlapping another."""

    starts: Ints
    ends: Ints
    kinds: Ints
    """Indices into `Dictionary.kinds`. 0 is a blocked phrase."""
    sources: Ints
    """Indices into `Labeller.sources`: the dictionary or the last rule that made the span."""
    canonicals: NDArray[Any]
    """Strings, empty where no dictionary knows the name."""

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Ints | Flags) -> Spans:
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Spans(*(getattr(self, field.name)[rows] for field in fields(self)))

    def overlapping(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """For each interval, the range of rows that it overlaps: the first, and one past the last."""
        return np.searchsorted(self.ends, starts, side="right"), np.searchsorted(self.starts, ends)

    def replaced_by(self, new: Spans) -> Spans:
        """With `new` added, and without the spans that they overlap."""
        if not len(new) or not len(self):
            return self or new
        # Each new span overlaps a run of rows, perhaps an empty one, and takes its place.
        firsts, stops = self.overlapping(new.starts, new.ends)
        kept = np.delete(np.arange(len(self)), ranges(firsts, stops))
        places = np.searchsorted(kept, firsts)
        rows, written = np.insert(kept, places, 0), places + np.arange(len(new))
        result = self[rows]
        for field in fields(self):
            getattr(result, field.name)[written] = getattr(new, field.name)
        return result
