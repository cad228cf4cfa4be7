"""Characters that often stand beside a match, and suggest that it is only part of a longer name."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from weaklabel.text.characters import Ints, is_latin_letter, is_letter, lookup, ranges, slices, to_codes

_REACH = 4
_MIN_COUNT = 2
_MIN_NAME_SHARE = 0.4
"""Of each added character's uses, the share that would lie inside names. 的 and 对 stay far below it."""
_MIN_FOLLOWING = 0.7
"""A neighbour that goes on in one way this often is itself a fragment."""
_CAPACITY = 50_000


class Neighbour(NamedTuple):
    longer_name: str
    matched: str
    type: str
    times: int


class Neighbours:
    """Counts in the original text. Rare candidates are forgotten when there are many, so memory is bounded."""

    def __init__(self) -> None:
        self._candidates: Counter[tuple[str, int, str]] = Counter()
        """A longer name; how many of its characters are added, negative if in front; and the match's type."""
        self._uses = np.zeros(sys.maxunicode + 1, np.int64)
        self._uses_in_names = np.zeros_like(self._uses)

    def add(self, text: str, starts: Ints, ends: Ints, labels: Sequence[str]) -> None:
        """`text` ends in a newline, and the spans are in order and apart."""
        codes = to_codes(text)
        for total, counted in (self._uses, codes), (self._uses_in_names, codes[ranges(starts, ends)]):
            counts = np.bincount(counted)
            total[: len(counts)] += counts
        joinable = is_letter(codes) & ~is_latin_letter(codes)
        inside = np.zeros(len(codes) + 1, bool)
        inside[ranges(starts + 1, ends)] = True
        types = np.array(labels, object)
        for step in 1, -1:
            rows = np.arange(len(starts))
            for added in range(step, step * (_REACH + 1), step):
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
        likely = {key: count for key, count in self._candidates.items() if self._is_likely(*key[:2], count)}
        fragments = {
            shorter
            for (name, added, label), count in likely.items()
            for cut in range(1, abs(added))
            for shorter in [(name[:-cut], added - cut, label) if added > 0 else (name[cut:], added + cut, label)]
            if count >= _MIN_FOLLOWING * likely.get(shorter, 0)
        }
        found: dict[str, Neighbour] = {}
        for (name, added, label), count in sorted(likely.items(), key=lambda item: (-item[1], item[0])):
            if (name, added, label) not in fragments:
                found.setdefault(name, Neighbour(name, name[:-added] if added > 0 else name[-added:], label, count))
        return list(found.values())[:limit]

    def _is_likely(self, name: str, added: int, count: int) -> bool:
        return count >= _MIN_COUNT and all(
            self._uses_in_names[code] + count >= _MIN_NAME_SHARE * self._uses[code]
            for code in map(ord, name[-added:] if added > 0 else name[:-added])
        )
