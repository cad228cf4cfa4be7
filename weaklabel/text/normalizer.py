"""Normalising a batch of documents, with a map back to the original offsets."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weaklabel.io.outputs import PathLike
from weaklabel.text.characters import Flags, Ints, ranges, to_codes
from weaklabel.text.folding import INVISIBLE, fold, lower
from weaklabel.text.patterns import Text
from weaklabel.text.rewrites import DEFAULT_REWRITES, Rewriter, RewriteTable
from weaklabel.text.spans import Spans


@dataclass(frozen=True)
class Normalized(Text):
    """The normalised documents of a batch, each followed by a newline, and the originals joined in the same way.

    Normalised character i stands for `original[origin_starts[i]:origin_ends[i]]`. All the characters of one
    rewrite stand for the whole of what it replaced.
    """

    original: str
    origin_starts: Ints
    origin_ends: Ints
    original_bounds: Ints
    """Where each document starts in `original`, and last its length."""

    @cached_property
    def bounds(self) -> Ints:
        """Where each document starts in `codes`, and last their length."""
        return self.position_at(self.original_bounds)

    def position_at(self, offsets: Ints) -> Ints:
        """The first normalised position at or after each original offset."""
        return np.searchsorted(self.origin_starts, offsets.astype(self.origin_starts.dtype))

    def splits_rewrite(self, positions: Ints) -> Flags:
        return (positions > 0) & (self.origin_starts[positions - 1] == self.origin_starts[positions])

    @property
    def documents(self) -> Spans:
        return Spans(self.bounds[:-1], self.bounds[1:] - 1)

    def document_at(self, positions: Ints) -> Ints:
        return np.searchsorted(self.bounds, positions, side="right") - 1


class Normalizer:
    """Folds script and width, drops invisible characters, rewrites, and last lower-cases: `M` is not `m`."""

    def __init__(self, rewrites: RewriteTable) -> None:
        self.rewrites = rewrites
        self._rewriter = Rewriter(rewrites)

    @classmethod
    def load(cls, rewrites: PathLike | RewriteTable = DEFAULT_REWRITES) -> Normalizer:
        return cls(rewrites if isinstance(rewrites, RewriteTable) else RewriteTable.load(rewrites))

    def __call__(self, texts: Sequence[str]) -> Normalized:
        original = "\n".join([*texts, ""])
        bounds = np.cumsum([0, *map(len, texts)]) + np.arange(len(texts) + 1)
        codes = fold(to_codes(original))
        starts: Ints = np.arange(len(codes), dtype=np.int32)
        if not (visible := codes != INVISIBLE).all():
            codes, starts = codes[visible], starts[visible]
        codes, starts, ends = _apply(*self._rewriter.edits(Text(codes)), codes, starts)
        return Normalized(lower(codes), original, starts, ends, bounds)

    def strings(self, texts: Sequence[str]) -> list[str]:
        """The normalised texts alone."""
        text = self(texts)
        return text.documents.strings(text.string)


def _apply(edits: Spans, replacements: list[str], codes: Ints, origins: Ints) -> tuple[Ints, Ints, Ints]:
    """The edited codes, with the original start and end of each."""
    if not replacements:
        return codes, origins, origins + 1
    lengths = np.fromiter(map(len, replacements), np.int64)
    growth = lengths - edits.lengths
    new_ends = edits.ends + np.cumsum(growth)
    written = ranges(new_ends - lengths, new_ends)
    size = len(codes) + int(growth.sum())
    # Between two edits, each character comes from a fixed distance away.
    shifts = np.append(0, np.cumsum(growth)).astype(np.int32)
    source = np.arange(size, dtype=np.int32) - np.repeat(shifts, np.diff(new_ends, prepend=0, append=size))
    source[written] = np.repeat(edits.starts, lengths)
    new_codes, starts = codes.take(source), origins.take(source)
    new_codes[written] = to_codes("".join(replacements))
    ends = starts + 1
    ends[written] = np.repeat(origins[edits.ends - 1] + 1, lengths)
    return new_codes, starts, ends
