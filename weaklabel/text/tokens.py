"""Tokens: the units that an entity is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import regex

from weaklabel.text.characters import SPACE, CharacterSet, Ints, is_chinese, lookup, to_codes
from weaklabel.text.spans import Spans, runs

_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
)
_LETTER_OR_DIGIT = regex.compile(r"[\p{L}\p{M}\p{Nd}]")

is_unspaced = CharacterSet(_UNSPACED.match)
"""The characters of scripts in which a name need not have spaces around it."""
is_word_character = CharacterSet(lambda c: _LETTER_OR_DIGIT.match(c) and not _UNSPACED.match(c))
"""The letters, accents and digits of the other scripts."""
is_space = CharacterSet(str.isspace)


def tokenize(codes: Ints) -> Spans:
    """Each word or number of a spaced script, and each other character that is not white space."""
    word, visible = is_word_character(codes), ~is_space(codes)
    joined = word[1:] & word[:-1]
    return Spans(
        np.flatnonzero(visible & np.append(True, ~joined)), np.flatnonzero(visible & np.append(~joined, True)) + 1
    )


def chinese_gaps(codes: Ints) -> Spans:
    """The runs of white space that have a Chinese character on both sides."""
    gaps = runs(np.flatnonzero(codes <= SPACE))
    return gaps[(gaps.starts > 0) & is_chinese(codes[gaps.starts - 1]) & is_chinese(lookup(codes, gaps.ends))]


@dataclass(frozen=True)
class Tokens:
    """The positions that a network tags in some sentences: their tokens, or else all their characters."""

    spans: Spans
    """At flat positions."""
    counts: Ints
    """For each sentence."""

    @classmethod
    def of(cls, sentences: Sequence[str]) -> "Tokens":
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        ends = np.cumsum(lengths + 1) - 1
        lines, spans = Spans(ends - lengths, ends), tokenize(to_codes("\n".join([*sentences, ""])))
        owners = lines.holding(spans.starts)
        return cls(spans.shifted(-owners), np.bincount(owners, minlength=len(lines)))

    @classmethod
    def characters(cls, sentences: Sequence[str]) -> "Tokens":
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        return cls(Spans(starts := np.arange(lengths.sum()), starts + 1), lengths)

    def __len__(self) -> int:
        return len(self.spans)

    def from_flat(self, spans: Spans) -> Spans:
        """Spans that count characters, as spans that count tokens."""
        firsts, stops = self.spans.overlapping(spans)
        return replace(spans, starts=firsts, ends=stops)

    def to_flat(self, spans: Spans) -> Spans:
        return replace(spans, starts=self.spans.starts[spans.starts], ends=self.spans.ends[spans.ends - 1])
