"""Normalising a batch of documents, with a map back to the original offsets."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weaklabel.io.outputs import PathLike
from weaklabel.text.characters import CharacterSet, Flags, Ints, ranges, to_codes, to_text
from weaklabel.text.folding import INVISIBLE, fold, lower
from weaklabel.text.lines import Text
from weaklabel.text.rewrites import DEFAULT_REWRITES, Rewriter, RewriteTable
from weaklabel.text.spans import Spans, runs

MATCHING_VERSION = 2
"""Stored with every labeller. In version 1, text is lower-cased and terms match only as they are listed."""

# Hangul's separate vowels and final consonants compose as accents do.
_is_accent = CharacterSet(lambda character: unicodedata.combining(character) or "\u1161" <= character <= "\u11c2")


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

    def is_tab(self, positions: Ints) -> Flags:
        if "\t" not in self.original:
            return np.zeros(len(positions), bool)
        return to_codes(self.original)[self.origin_starts[positions]] == ord("\t")

    def ends_document(self, positions: Ints) -> Flags:
        return np.isin(positions + 1, self.bounds, kind="table")

    @property
    def documents(self) -> Spans:
        return Spans(self.bounds[:-1], self.bounds[1:] - 1)

    def document_at(self, positions: Ints) -> Ints:
        return np.searchsorted(self.bounds, positions, side="right") - 1


class Normalizer:
    """Folds script and width, drops invisible characters, composes accents, and rewrites. Letter case stays."""

    def __init__(self, rewrites: RewriteTable, version: int = MATCHING_VERSION) -> None:
        self.rewrites, self.version = rewrites, version
        self.matches_literally = version == 1
        """Whether this comes from a version 1 file, whose lattices or model must keep their results."""
        self._rewriter = Rewriter(rewrites, in_any_language=self.matches_literally)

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
        codes, starts, ends = _apply(*_compositions(codes), codes, starts, starts + 1)
        codes, starts, ends = _apply(*self._rewriter.edits(Text(codes)), codes, starts, ends)
        return Normalized(lower(codes) if self.matches_literally else codes, original, starts, ends, bounds)

    def strings(self, texts: Sequence[str], keep_case: bool = False) -> list[str]:
        """The normalised texts alone. In lower case, they are equal for spellings that count as one."""
        text = self(texts)
        return text.documents.strings(text.string if keep_case else text.lowered.string)


def _compositions(codes: Ints) -> tuple[Spans, list[str]]:
    """Each letter that is followed by separate accents, and the same in one character if there is one."""
    candidates = np.flatnonzero((codes >= 0x300) & (codes < 0x30A0))
    accents = runs(candidates[_is_accent(codes[candidates])])
    letters = Spans(accents.starts - 1, accents.ends)[accents.starts > 0]
    composed = [unicodedata.normalize("NFC", string) for string in letters.strings(to_text(codes) if letters else "")]
    changed = np.flatnonzero(np.fromiter(map(len, composed), np.int64) == 1)
    return letters[changed], [composed[row] for row in changed.tolist()]


def _apply(
    edits: Spans, replacements: list[str], codes: Ints, origins: Ints, origin_ends: Ints
) -> tuple[Ints, Ints, Ints]:
    """The edited codes, with the original start and end of each."""
    if not replacements:
        return codes, origins, origin_ends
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
    ends = origin_ends.take(source)
    ends[written] = np.repeat(origin_ends[edits.ends - 1], lengths)
    return new_codes, starts, ends
