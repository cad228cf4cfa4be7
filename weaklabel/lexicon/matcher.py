"""Bidirectional maximum matching over the occurrences that an Aho-Corasick automaton finds."""

from collections.abc import Sequence

import numpy as np

from weaklabel.lexicon.automaton import TermAutomaton
from weaklabel.lexicon.match_keys import key_codes
from weaklabel.text.characters import SPACE, Flags, Ints, is_chinese, is_digit, lookup, ranges
from weaklabel.text.language import follows_a_name
from weaklabel.text.lines import Text
from weaklabel.text.spans import Spans
from weaklabel.text.tokens import chinese_gaps, is_word_character


class Matcher:
    """Finds terms in normalised text."""

    def __init__(self, keys: Sequence[str], literal: bool = False) -> None:
        """`keys` come from `match_keys`, and are distinct and not empty. `literal` ones match only as they are."""
        self._automaton, self._literal = TermAutomaton(keys), literal

    def occurrences(self, text: Text) -> Spans:
        """Every occurrence that cuts no word, number or rewrite, by start and then longest first."""
        if self._literal:
            return _on_word_edges(self._automaton.find(text.codes), text)
        found = self._find(text)
        if (text.codes[text.newlines - 1][~text.ends_document(text.newlines)] == ord("-")).any():
            found = Spans.concatenate([found, self._find(text, mend_hyphenation=True)])
            found = found[np.unique((found.starts << 32) - found.ends, return_index=True)[1]]
        return found

    def _find(self, text: Text, mend_hyphenation: bool = False) -> Spans:
        codes, positions = key_codes(text, mend_hyphenation)
        in_key = self._automaton.find(codes)
        found = Spans(positions[in_key.starts], positions[in_key.ends - 1] + 1, terms=in_key.terms)
        closes_gap = found.lengths > in_key.lengths
        if closes_gap.any():
            found = found[~_joins_separate_words(found, closes_gap, text)]
        return _on_word_edges(found, text)


def maximum_match(found: Spans, text: Text | None = None) -> tuple[Spans, Spans]:
    """Of all occurrences, the chosen ones, and those of the other direction where the two disagree.

    A tie goes to the backward reading, unless `text` shows that the forward one leaves over only a suffix such as 树.
    """
    if not len(found):
        return found, found
    firsts = np.flatnonzero(np.append(True, found.starts[1:] >= np.maximum.accumulate(found.ends)[:-1]))
    stops = np.append(firsts[1:], len(found))
    # In nearly every cluster of overlapping matches one covers the rest, and both directions take it.
    cluster_ends = np.maximum.reduceat(found.ends, firsts)
    plain = found.ends[firsts] == cluster_ends
    suffixed = follows_a_name(text.codes[cluster_ends - 1]) if text else np.zeros(len(firsts), bool)
    chosen, alternatives = np.zeros(len(found), bool), np.zeros(len(found), bool)
    chosen[firsts[plain]] = True
    for first, stop, has_suffix in zip(*(column[~plain].tolist() for column in (firsts, stops, suffixed)), strict=True):
        winner, loser = _readings(found.starts[first:stop].tolist(), found.ends[first:stop].tolist(), has_suffix)
        for row in loser:
            alternatives[first + row] = True
        for row in winner:
            chosen[first + row] = True
    return found[chosen], found[alternatives & ~chosen]


def _on_word_edges(found: Spans, text: Text) -> Spans:
    return found[~(inside_word(text, found.starts) | inside_word(text, found.ends))]


def _joins_separate_words(found: Spans, closes_gap: Flags, text: Text) -> Flags:
    """Which occurrences cross white space that more likely separates two Chinese words than breaks one name."""
    codes, unbroken = text.codes, found[~closes_gap]
    longest_from, longest_to = np.zeros((2, len(codes) + 1), np.int32)
    np.maximum.at(longest_from, unbroken.starts, unbroken.lengths.astype(np.int32))
    np.maximum.at(longest_to, unbroken.ends, unbroken.lengths.astype(np.int32))
    gaps = chinese_gaps(codes)
    rows = np.flatnonzero(closes_gap)
    firsts, stops = gaps.overlapping(found[rows])
    rows, gaps = np.repeat(rows, stops - firsts), gaps[ranges(firsts, stops)]
    starts, ends, left, right = found.starts[rows], found.ends[rows], longest_to[gaps.starts], longest_from[gaps.ends]
    cuts_a_name = (gaps.starts - left < starts) | (gaps.ends + right > ends)
    between_names = (left > 0) & (right > 0) & (left + right > 2)
    # Two characters meet across a space by chance, as in 很大 豆类, unless each stands alone, as OCR leaves them.
    by_chance = (ends - starts - gaps.lengths == 2) & (codes[gaps.starts] == SPACE) & (codes[gaps.ends - 1] == SPACE)
    by_chance &= is_chinese(codes[starts - 1]) | is_chinese(codes[ends])
    return np.bincount(rows[cuts_a_name | between_names | by_chance], minlength=len(found)) > 0


def inside_word(text: Text, positions: Ints) -> Flags:
    """Whether each position lies inside a word of a spaced script, a number, or what one rewrite put in."""
    codes, inside = text.codes, text.splits_rewrite(positions)
    after = lookup(codes, positions)
    rows = np.flatnonzero(is_word_character(after) | (after == ord(".")))
    positions, after = positions[rows], after[rows]
    before = codes[positions - 1]
    inside[rows] |= (
        (is_word_character(before) & (after != ord(".")))
        | (is_digit(before) & (after == ord(".")) & is_digit(lookup(codes, positions + 1)))
        | (is_digit(after) & (before == ord(".")) & is_digit(lookup(codes, positions - 2)))
    )
    return inside


def _readings(starts: list[int], ends: list[int], has_suffix: bool) -> tuple[list[int], list[int]]:
    """The winning and the losing reading of one cluster. Fewer segments win, and then fewer single characters."""
    forward, backward = [], []
    reached = starts[0]
    for row, start in enumerate(starts):
        if start >= reached:
            forward.append(row)
            reached = ends[row]
    leaves_suffix = has_suffix and reached == max(ends) - 1
    reached = max(ends)
    width = reached - starts[0]
    for row in sorted(range(len(ends)), key=ends.__getitem__, reverse=True):
        if ends[row] <= reached:
            backward.append(row)
            reached = starts[row]

    def cost(reading: list[int]) -> tuple[int, int]:
        lengths = [ends[row] - starts[row] for row in reading]
        unmatched = width - sum(lengths)
        return len(lengths) + unmatched, lengths.count(1) + unmatched

    forward_wins = cost(forward) < cost(backward) or (cost(forward) == cost(backward) and leaves_suffix)
    return (forward, backward) if forward_wins else (backward, forward)
