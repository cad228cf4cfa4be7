"""Finding a dictionary's terms in all their forms, and telling which term each occurrence is."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from weaklabel.lexicon.matcher import Matcher
from weaklabel.lexicon.word_forms import letters_of, plurals, with_short_genus
from weaklabel.text.characters import is_chinese
from weaklabel.text.normalizer import Normalized
from weaklabel.text.spans import Spans


class Spellings:
    """Several terms can share a key: `CO` and `Co`, or two species that shorten to `P. chinensis`."""

    def __init__(self, identities: Sequence[tuple[str, str]], terms: Sequence[str], literal: bool) -> None:
        """For each term, `identities` holds its key, and its letters if they match only in that case."""
        any_case = {key: row for row, (key, letters) in enumerate(identities) if not letters}
        self._cased: dict[str, dict[str, int]] = {}
        self._species: dict[str, list[int]] = {}
        for row, (key, letters) in enumerate([] if literal else identities):
            if letters:
                self._cased.setdefault(key, {})[letters] = row
                if len(letters) > 1 and letters.isupper() and key[-1].isalpha():
                    self._cased.setdefault(key + "s", {}).setdefault(letters + "s", row)
            elif key[-1].isascii():
                for plural in plurals(key):
                    any_case.setdefault(plural, row)
                if short := with_short_genus(terms[row]):
                    self._species.setdefault(short, []).append(row)
        self._keys = list(dict.fromkeys([*any_case, *self._cased, *self._species]))
        self._rows = np.array([any_case.get(key, -1) for key in self._keys], np.int64)
        self._is_cased = np.array([key in self._cased for key in self._keys], bool)
        self._is_short = np.array([key in self._species for key in self._keys], bool) & (self._rows < 0)
        self._is_species = np.zeros(len(terms), bool)
        self._is_species[list(chain.from_iterable(self._species.values()))] = True
        self._matcher = Matcher(self._keys, literal)

    def occurrences(self, text: Normalized) -> Spans:
        """As `Matcher.occurrences`, with the row of each one's term."""
        found = self._matcher.occurrences(text)
        rows = self._rows[found.terms]
        cased = np.flatnonzero(self._is_cased[found.terms])
        # Beside a Chinese character, `bt` is no everyday word that `Bt` could be confused with.
        in_chinese = is_chinese(text.codes[found.starts[cased] - 1]) | is_chinese(text.codes[found.ends[cased]])
        for number, string, any_case in zip(cased, found[cased].strings(text.string), in_chinese, strict=True):
            spellings = self._cased[self._keys[found.terms[number]]]
            otherwise = next(iter(spellings.values())) if any_case and rows[number] < 0 else rows[number]
            rows[number] = spellings.get(letters_of(string), otherwise)
        if (short := self._is_short[found.terms]).any():
            rows[short] = self._expand_genus(found[short], replace(found, terms=rows)[rows >= 0], text)
        return replace(found, terms=rows)[rows >= 0]

    def _expand_genus(self, short: Spans, full: Spans, text: Normalized) -> list[int]:
        """The species that each document names in full, or else the only listed one that fits, or else -1."""
        full = full[self._is_species[full.terms]]
        named = set(zip(text.document_at(full.starts).tolist(), full.terms.tolist(), strict=True))
        rows = []
        for start, key, document in zip(
            short.starts, short.terms, text.document_at(short.starts).tolist(), strict=True
        ):
            species = self._species[self._keys[key]]
            fitting = [row for row in species if (document, row) in named] or species * (len(species) == 1)
            rows.append(fitting[0] if fitting and text.string[start].isupper() else -1)
        return rows
