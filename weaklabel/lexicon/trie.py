"""A trie of terms, walked from every position of a text at once."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from weaklabel.text.characters import NEWLINE, Ints, lookup, to_codes

_CODE_BITS = 21
_PAIR_BITS = 19
_SHARED = -1


class Trie:
    """A node is a row of `_keys`, which holds its parent and its character. Row 0 is the root."""

    def __init__(self, terms: Sequence[str]) -> None:
        """`terms` are distinct, not empty, and hold no newline."""
        codes = to_codes("\n".join([*terms, ""]))
        ends = np.flatnonzero(codes == NEWLINE)
        places = np.append(0, ends + 1)[:-1]
        is_single = ends - places == 1
        self._singles = np.zeros(codes[places[is_single]].max(initial=0) + 2, bool)
        self._singles[codes[places[is_single]]] = True
        self._pairs = np.zeros(1 << _PAIR_BITS, bool)
        self._pairs[_pair_hashes(codes)[places[~is_single]]] = True

        levels, count = [np.array([-1])], 1
        nodes, growing = np.zeros(len(terms), np.int64), np.arange(len(terms))
        while len(growing):
            keys, rows = np.unique(nodes[growing] << _CODE_BITS | codes[places[growing]], return_inverse=True)
            levels.append(keys)
            nodes[growing], count = count + rows, count + len(keys)
            places[growing] += 1
            growing = growing[places[growing] < ends[growing]]
        self._keys = np.concatenate(levels)  # Sorted, because each level's parents come after the last one's.
        self._terms = np.full(count, -1, np.int32)
        self._terms[nodes] = np.arange(len(terms))

        # A hash table answers nearly every look-up. Keys that share a slot are found by bisection.
        self._slots = np.zeros(min(8 << count.bit_length(), 1 << 24), np.int32)
        slots = self._slot(self._keys)
        self._slots[slots] = np.arange(count)
        self._slots[slots[self._slots[slots] != np.arange(count)]] = _SHARED

    def find(self, codes: Ints) -> tuple[Ints, Ints, Ints]:
        """The start, end and number of every occurrence, by start and then longest first. `codes` end in a newline."""
        starts = np.flatnonzero(lookup(self._pairs, _pair_hashes(codes)) | lookup(self._singles, codes[:-1]))
        found: list[tuple[Ints, Ints, Ints]] = [(starts[:0], starts[:0], starts[:0])]
        nodes: Ints = np.zeros(len(starts), np.int64)
        length = 0
        while len(starts):
            keys = nodes.astype(np.int64, copy=False) << _CODE_BITS | lookup(codes[length:], starts)
            nodes = lookup(self._slots, self._slot(keys))
            shared = np.flatnonzero(nodes == _SHARED)
            nodes[shared] = np.searchsorted(self._keys, keys[shared])
            alive = np.flatnonzero(lookup(self._keys, nodes) == keys)
            starts, nodes, length = starts[alive], nodes[alive], length + 1
            terms = lookup(self._terms, nodes)
            whole = np.flatnonzero(terms >= 0)
            found.append((starts[whole], starts[whole] + length, terms[whole]))
        starts, ends, terms = map(np.concatenate, zip(*reversed(found), strict=True))
        order = np.argsort(starts, kind="stable")
        return starts[order], ends[order], terms[order]

    def _slot(self, keys: Ints) -> Ints:
        mixed = keys.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        return (mixed >> np.uint64(65 - len(self._slots).bit_length())).view(np.int64)


def _pair_hashes(codes: Ints) -> Ints:
    hashes = codes[:-1] * np.int32(40503)
    hashes += codes[1:]
    hashes &= (1 << _PAIR_BITS) - 1
    return hashes
