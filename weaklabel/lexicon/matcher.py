"""Bidirectional maximum matching over the occurrences that an Aho-Corasick automaton finds."""

from collections.abc import Sequence

import numpy as np

from weaklabel.lexicon.automaton import TermAutomaton
from weaklabel.text.characters import PAST_LATIN, Flags, Ints, is_digit, is_latin_letter, lookup
from weaklabel.text.patterns import Text
from weaklabel.text.spans import Spans


class Matcher:
    """Finds terms in normalised text."""

    def __init__(self, terms: Sequence[str]) -> None:
        """`terms` are distinct, not empty, and hold no newline."""
        self._automaton = TermAutomaton(terms)

    def occurrences(self, text: Text) -> Spans:
        """Every occurrence that cuts no Latin word, number or rewrite, by start and then longest first."""
        found = self._automaton.find(text.codes)
        return found[np.flatnonzero(~(inside_word(text, found.starts) | inside_word(text, found.ends)))]

    def match(self, text: Text) -> tuple[Spans, Spans]:
        """The chosen matches, and those of the other direction where the two disagree. Both are in order."""
        found = self.occurrences(text)
        if not len(found):
            return found, found
        firsts = np.flatnonzero(np.append(True, found.starts[1:] >= np.maximum.accumulate(found.ends)[:-1]))
        stops = np.append(firsts[1:], len(found))
        # In nearly every cluster of overlapping matches one covers the rest, and both directions take it.
        plain = found.ends[firsts] == np.maximum.reduceat(found.ends, firsts)
        chosen, alternatives = np.zeros(len(found), bool), np.zeros(len(found), bool)
        chosen[firsts[plain]] = True
        for first, stop in zip(firsts[~plain].tolist(), stops[~plain].tolist(), strict=True):
            winner, loser = _readings(found.starts[first:stop].tolist(), found.ends[first:stop].tolist())
            for row in loser:
                alternatives[first + row] = True
            for row in winner:
                chosen[first + row] = True
        return found[chosen], found[alternatives & ~chosen]


def inside_word(text: Text, positions: Ints) -> Flags:
    """Whether each position lies inside a Latin word, a number, or what one rewrite put in."""
    codes, inside = text.codes, text.splits_rewrite(positions)
    rows = np.flatnonzero(lookup(codes, positions) < PAST_LATIN)
    positions = positions[rows]
    before, after = codes[positions - 1], codes[positions]
    digit_before, digit_after = is_digit(before), is_digit(after)
    inside[rows] |= (
        ((digit_before | is_latin_letter(before)) & (digit_after | is_latin_letter(after)))
        | (digit_before & (after == ord(".")) & is_digit(lookup(codes, positions + 1)))
        | (digit_after & (before == ord(".")) & is_digit(lookup(codes, positions - 2)))
    )
    return inside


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
