"""Characters that often stand beside a match, and suggest that it is only part of a longer name."""

import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from weaklabel.text.characters import Ints, is_latin_letter, is_letter, lookup, ranges, slices, to_codes

_REACH = 4
_MIN_COUNT = 2
_MIN_NAME_SHARE = 0.25
"""Of each added character's uses, the share that would lie inside names. 的 and 对 stay far below it."""
_MIN_WORD_SHARE = 0.07
"""Two characters are a word if they make up this share of the outer one's uses: 水稻叶 stops inside 叶片."""
_FRAGMENT_SHARE = 0.6
"""A candidate that this often stops inside a word, or inside one likely name, is itself a fragment."""
_PAIR_SLOTS = 1_048_573
_CAPACITY = 50_000

Candidate = tuple[str, int, str]
"""A longer name; how many of its characters are added, negative if in front; and the match's type."""


class Neighbour(NamedTuple):
    longer_name: str
    matched: str
    type: str
    times: int


class Neighbours:
    """Counts in the original text. Rare candidates are forgotten when there are many, so memory is bounded."""

    def __init__(self) -> None:
        self._candidates: Counter[Candidate] = Counter()
        self._pair_uses = np.zeros(_PAIR_SLOTS, np.int64)
        """How often each two characters stand together, in a hash table that ignores collisions."""
        self._uses = np.zeros(sys.maxunicode + 1, np.int64)
        """How often each character occurs, by its code point."""
        self._uses_in_names = np.zeros_like(self._uses)

    def add(self, text: str, starts: Ints, ends: Ints, labels: Sequence[str]) -> None:
        """`text` ends in a newline, and the spans are in order and apart."""
        codes = to_codes(text)
        pairs, named = _pair_slot(codes[:-1].astype(np.int64), codes[1:]), codes[ranges(starts, ends)]
        for total, counted in (self._uses, codes), (self._uses_in_names, named), (self._pair_uses, pairs):
            counts = np.bincount(counted)
            total[: len(counts)] += counts
        joinable = is_letter(codes) & ~is_latin_letter(codes)
        inside = np.zeros(len(codes) + 1, bool)
        inside[ranges(starts + 1, ends)] = True
        types = np.array(labels, object)
        for step in 1, -1:
            rows = np.arange(len(starts))
            for added in range(step, step * (_REACH + 2), step):  # One further, to see how each goes on.
                edges = (ends if step > 0 else starts)[rows] + added
                goes_on = lookup(joinable, edges - (step > 0)) & (edges >= 0)
                rows, edges = rows[goes_on], edges[goes_on]
                whole = ~inside[edges]  # A longer name may take in the next match, but not cut it.
                chosen, edges = rows[whole], edges[whole]
                names = slices(text, *((starts[chosen], edges) if step > 0 else (edges, ends[chosen])))
                self._candidates.update(zip(names, [added] * len(names), types[chosen].tolist(), strict=True))
        if len(self._candidates) > 2 * _CAPACITY:
            self._candidates = Counter(dict(self._candidates.most_common(_CAPACITY)))

    def most_common(self, limit: int) -> list[Neighbour]:
        """The likely names, without those that mostly stop short of the end of a word or of a longer likely name."""
        in_word: Counter[Candidate] = Counter()
        in_name: Counter[Candidate] = Counter()
        for (name, added, label), count in self._candidates.items():
            shorter = (name[:-1], added - 1, label) if added > 0 else (name[1:], added + 1, label)
            if self._ends_in_word(name, added, count):
                in_word[shorter] += count
            if self._is_likely(name, added, count):
                in_name[shorter] = max(in_name[shorter], count)
        found: dict[str, Neighbour] = {}
        for (name, added, label), count in self._candidates.most_common():
            whole = max(in_word[name, added, label], in_name[name, added, label]) < _FRAGMENT_SHARE * count
            if len(found) < limit and whole and self._is_likely(name, added, count):
                found.setdefault(name, Neighbour(name, name[:-added] if added > 0 else name[-added:], label, count))
        return list(found.values())

    def _is_likely(self, name: str, added: int, count: int) -> bool:
        return (
            count >= _MIN_COUNT
            and abs(added) <= _REACH
            and all(
                self._uses_in_names[code] + count >= _MIN_NAME_SHARE * self._uses[code]
                for code in map(ord, name[-added:] if added > 0 else name[:-added])
            )
        )

    def _ends_in_word(self, name: str, added: int, count: int) -> bool:
        """Whether the two outermost characters belong together elsewhere in the text too."""
        first, second = map(ord, name[-2:] if added > 0 else name[:2])
        elsewhere = self._pair_uses[_pair_slot(first, second)] - count
        return elsewhere >= max(_MIN_COUNT, _MIN_WORD_SHARE * self._uses[second if added > 0 else first])


def _pair_slot(first: Any, second: Any) -> Any:
    return (first * 40_503 + second) % _PAIR_SLOTS
