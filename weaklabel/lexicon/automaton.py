"""An Aho-Corasick automaton that finds every occurrence of a set of terms."""

from collections.abc import Sequence
from itertools import chain, islice

import ahocorasick
import numpy as np

from weaklabel.errors import UserError
from weaklabel.limits import MAX_MATCHES_PER_CHARACTER
from weaklabel.text.characters import NEWLINE, Ints, lookup, to_codes, to_text
from weaklabel.text.spans import Spans

_PAIR_BITS = 20
_LEAST_BATCH = 100_000
"""A shorter text may have as many occurrences as one of this length."""


class TermAutomaton:
    """pyahocorasick over UTF-8 bytes viewed as Latin-1, which it reads five times as fast as Chinese characters."""

    def __init__(self, terms: Sequence[str]) -> None:
        """`terms` are distinct, not empty, and hold no newline."""
        self._lengths = np.fromiter(map(len, terms), np.int64, len(terms))
        self._automaton = ahocorasick.Automaton(ahocorasick.STORE_INTS)
        joined = "\n".join([*terms, ""])
        for number, term in enumerate(joined.encode().decode("latin-1").split("\n")[:-1]):
            self._automaton.add_word(term, number)
        self._automaton.make_automaton()

        codes = to_codes(joined)
        singles = codes[(np.cumsum(self._lengths + 1) - 2)[self._lengths == 1]]
        self._is_term = np.zeros(singles.max(initial=0) + 2, bool)
        self._is_term[singles] = True
        self._is_in_term = np.zeros(1 << _PAIR_BITS, bool)
        self._is_in_term[_pair_hashes(codes)[(codes[:-1] != NEWLINE) & (codes[1:] != NEWLINE)]] = True

    def find(self, codes: Ints) -> Spans:
        """Every occurrence with its term, by start and then longest first. `codes` end in a newline."""
        # Only stretches whose character pairs all occur in some term can hold one, and most text has none.
        linked = lookup(self._is_in_term, _pair_hashes(codes))
        wanted = linked | lookup(self._is_term, codes[:-1])
        wanted[1:] |= linked[:-1]
        kept = np.append(wanted, False)
        kept[1:] |= wanted  # The character after a stretch stands for the gap, as a newline.
        positions = np.flatnonzero(kept)
        encoded = to_text(np.where(lookup(np.append(wanted, False), positions), codes[positions], NEWLINE)).encode()
        hits = self._automaton.iter(encoded.decode("latin-1")) if len(self._lengths) else ()
        most = MAX_MATCHES_PER_CHARACTER * max(len(codes), _LEAST_BATCH)
        last_bytes, terms = np.fromiter(chain.from_iterable(islice(hits, most + 1)), np.int64).reshape(-1, 2).T
        if len(terms) > most:
            raise UserError(
                f"more than the limit of {MAX_MATCHES_PER_CHARACTER} terms overlap at each character. "
                "Remove the terms that only repeat a character, or the text that does."
            )
        characters_read = np.cumsum(np.frombuffer(encoded, np.int8) >= -64, dtype=np.int32)  # Skips continuation bytes.
        ends = positions[characters_read[last_bytes] - 1] + 1
        starts = ends - self._lengths[terms]
        return Spans(starts, ends, terms=terms)[np.argsort((starts << 32) - ends, kind="stable")]


def _pair_hashes(codes: Ints) -> Ints:
    """A hash of each character with the next. A collision only makes the automaton read a little more."""
    hashes = codes[:-1] * np.int32(40503)
    hashes += codes[1:]
    hashes &= (1 << _PAIR_BITS) - 1
    return hashes
