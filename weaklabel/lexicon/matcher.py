"""Bidirectional maximum matching."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import ahocorasick
import numpy as np

from weaklabel.text.characters import NEWLINE, Flags, Ints, is_digit, is_latin_letter, lookup, to_codes, to_text
from weaklabel.text.patterns import Text

_PAIR_BITS = 20


@dataclass(frozen=True)
class Matches:
    """Occurrences of terms, in columns."""

    starts: Ints
    ends: Ints
    terms: Ints

    def __getitem__(self, rows: Ints | Flags) -> Matches:
        return Matches(self.starts[rows], self.ends[rows], self.terms[rows])

    def __len__(self) -> int:
        return len(self.starts)


class Matcher:
    """Finds terms in normalised text."""

    def __init__(self, terms: Sequence[str]) -> None:
        """`terms` are distinct, not empty, and hold no newline."""
        self._lengths = np.fromiter(map(len, terms), np.int64, len(terms))
        self._automaton = ahocorasick.Automaton(ahocorasick.STORE_INTS)
        for number, term in enumerate(terms):
            self._automaton.add_word(_as_bytes(term), number)
        self._automaton.make_automaton()

        codes = to_codes("\n".join([*terms, ""]))
        self._pairs = np.zeros(1 << _PAIR_BITS, bool)
        self._pairs[_pair_hashes(codes)[(codes[:-1] != NEWLINE) & (codes[1:] != NEWLINE)]] = True
        singles = [ord(term) for term in terms if len(term) == 1]
        self._singles = np.zeros(max(singles, default=0) + 2, bool)
        self._singles[singles] = True

    def occurrences(self, text: Text) -> Matches:
        """Every occurrence that cuts no Latin word, number or rewrite, by start and then longest first."""
        codes = text.codes
        # Most characters form no pair that any term holds, so the automaton need not see them.
        paired = lookup(self._pairs, _pair_hashes(codes))
        wanted = lookup(self._singles, codes)
        wanted[1:] |= paired
        wanted[:-1] |= paired
        kept = np.flatnonzero(wanted)
        if not len(kept):
            return Matches(kept, kept, kept)
        haystack = to_text(codes.take(kept)).encode()
        found = np.fromiter(chain.from_iterable(self._automaton.iter(haystack.decode("latin-1"))), np.int64)
        first_bytes = np.flatnonzero(np.frombuffer(haystack, np.int8) >= -64)
        lasts, terms = np.searchsorted(first_bytes, found[::2], side="right") - 1, found[1::2]
        lengths = self._lengths[terms]
        starts, ends = kept[lasts - lengths + 1], kept[lasts] + 1
        real = np.flatnonzero((ends - starts == lengths) & ~inside_word(text, starts) & ~inside_word(text, ends))
        order = np.argsort((starts[real] << 20) - lengths[real], kind="stable")
        return Matches(starts, ends, terms)[real[order]]

    def match(self, text: Text) -> tuple[Matches, Matches]:
        """The chosen matches, and those of the other direction where the two disagree. Both are in order."""
        found = self.occurrences(text)
        if not len(found):
            return found, found
        firsts = np.flatnonzero(np.append(True, found.starts[1:] >= np.maximum.accumulate(found.ends)[:-1]))
        stops = np.append(firsts[1:], len(found))
        # In nearly every cluster of overlapping matches one covers the rest, and both directions take it.
        plain = found.ends[firsts] == np.maximum.reduceat(found.ends, firsts)
        chosen, rivals = np.zeros(len(found), bool), np.zeros(len(found), bool)
        chosen[firsts[plain]] = True
        for first, stop in zip(firsts[~plain].tolist(), stops[~plain].tolist(), strict=True):
            winner, loser = _readings(found.starts[first:stop].tolist(), found.ends[first:stop].tolist())
            for row in loser:
                rivals[first + row] = True
            for row in winner:
                chosen[first + row] = True
        return found[chosen], found[rivals & ~chosen]


def inside_word(text: Text, positions: Ints) -> Flags:
    """Whether each position lies inside a Latin word, a number, or what one rewrite put in."""
    codes = text.codes
    before, after = codes[positions - 1], codes[positions]
    digit_before, digit_after = is_digit(before), is_digit(after)
    return (
        ((digit_before | is_latin_letter(before)) & (digit_after | is_latin_letter(after)))
        | (digit_before & (after == ord(".")) & is_digit(lookup(codes, positions + 1)))
        | (digit_after & (before == ord(".")) & is_digit(lookup(codes, positions - 2)))
        | text.splits_rewrite(positions)
    )


def _as_bytes(text: str) -> str:
    # The automaton searches a node's children one by one: 256 byte values are far quicker than 5,000 characters.
    return text.encode().decode("latin-1")


def _pair_hashes(codes: Ints) -> Ints:
    hashes = codes[:-1] * np.int32(40503)
    hashes += codes[1:]
    hashes &= (1 << _PAIR_BITS) - 1
    return hashes


def _readings(starts: list[int], ends: list[int]) -> tuple[list[int], list[int]]:
    """The winning and the losing reading of one cluster: fewer segments, then fewer single ones, then backward."""
    forward, backward = [], []
    reached = starts[0]
    for row, start in enumerate(starts):
        if start >= reached:
            forward.append(row)
            reached = ends[row]
    width = (reached := max(ends)) - starts[0]
    for row in sorted(range(len(ends)), key=ends.__getitem__, reverse=True):
        if ends[row] <= reached:
            backward.append(row)
            reached = starts[row]

    def cost(reading: list[int]) -> tuple[int, int]:
        lengths = [ends[row] - starts[row] for row in reading]
        unmatched = width - sum(lengths)
        return len(lengths) + unmatched, lengths.count(1) + unmatched

    return (forward, backward) if cost(forward) < cost(backward) else (backward, forward)
