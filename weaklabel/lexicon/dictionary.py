"""The terms of all dictionaries in use, merged and normalised."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

import numpy as np

from weaklabel import limits
from weaklabel.errors import UserError
from weaklabel.io.settings import BUILTIN
from weaklabel.lexicon.files.sources import WordList
from weaklabel.lexicon.match_keys import match_keys
from weaklabel.lexicon.spellings import Spellings
from weaklabel.lexicon.types import BLOCKED, REJECTED
from weaklabel.lexicon.word_forms import capitals_matter, letters_of
from weaklabel.text.characters import Ints
from weaklabel.text.lines import Text
from weaklabel.text.normalizer import Normalized, Normalizer
from weaklabel.text.spans import Spans

BUNDLED, USERS, CORRECTION = range(3)
"""The ranks of word lists."""
_BLOCKED_SET, _REJECTED_SET = 0, -1


@dataclass(slots=True)
class _Row:
    term: str
    written: str
    type_set: int
    source: int
    canonical: str
    rank: int
    """That of the list which has the last word on the term."""
    is_bundled: bool
    """Whether a bundled list has the term with one of its types."""


class Dictionary:
    """One row per distinct normalised term.

    A term listed under several types has them all, as one *type set*. The first list to name it gives its leading
    type, canonical name and source, and blocking or rejecting it wins over naming it. All that holds among lists of one
    rank. Across ranks the higher list decides: corrections, then the user's lists, then the bundled ones.
    """

    def __init__(
        self,
        word_lists: Sequence[WordList],
        normalizer: Normalizer,
        more_types: Sequence[str] = (),
        corrections: int = 0,
    ) -> None:
        """The first `corrections` lists are corrections."""
        ranked = [(CORRECTION, words) for words in word_lists[:corrections]]
        ranked += [(BUNDLED if words.name.startswith(BUILTIN) else USERS, words) for words in word_lists[corrections:]]
        ranked.sort(key=lambda pair: -pair[0])
        self.word_lists = [words for _, words in ranked]
        self.sources = [words.name for words in self.word_lists]
        self.types = sorted(
            {name for words in word_lists for name in words.types}.union(more_types) - {BLOCKED, REJECTED}
        )
        if len(self.types) > limits.MAX_TYPES:
            raise UserError(
                f"the dictionaries have {len(self.types):,} types, and the limit is {limits.MAX_TYPES}. "
                "If the second column is not a type, pass the file as TYPE=file."
            )
        self.type_sets: list[tuple[str, ...]] = [(BLOCKED,), *((name,) for name in self.types)]
        """Set 0 marks a blocked phrase, and set i is `types[i - 1]` alone. Sets of several types follow."""
        self._type_set_numbers = {names: number for number, names in enumerate(self.type_sets)}
        self._type_set_numbers[REJECTED,] = _REJECTED_SET
        self.normalizer, self._literal = normalizer, normalizer.matches_literally

        rows = self._merge(ranked)
        self._rejected = {identity for identity, row in rows.items() if row.type_set == _REJECTED_SET}
        self.rejected_terms = tuple(dict.fromkeys(rows[identity].term.lower() for identity in sorted(self._rejected)))
        rows = {identity: row for identity, row in rows.items() if row.type_set != _REJECTED_SET}
        self._index = {identity: number for number, identity in enumerate(rows)}
        self.terms = [row.term for row in rows.values()]
        """Normalised. The columns below have the same order."""
        self.written = [row.written for row in rows.values()]
        self.term_type_sets = np.array([row.type_set for row in rows.values()], np.int32)
        self.source = np.array([row.source for row in rows.values()], np.int32)
        self.canonical = np.array([row.canonical or row.written for row in rows.values()], object)
        self.rank = np.array([row.rank for row in rows.values()], np.int8)
        self._is_users_alone = (self.rank > BUNDLED) & ~np.array([row.is_bundled for row in rows.values()], bool)
        self._spellings = Spellings(list(rows), self.terms, self._literal)

    def rows_of(self, terms: Sequence[str]) -> Ints:
        """The row of each term as it might be written in a list, or -1."""
        identities = self._identities(self.normalizer.strings(terms, keep_case=True))
        return np.array(
            [self._index.get((key, letters), self._index.get((key, ""), -1)) for key, letters in identities], int
        )

    def applies(self, words: WordList) -> list[bool]:
        """Whether each row of one of the lists counts, or is overruled by another list."""
        return [
            name == REJECTED or (row >= 0 and name in self.type_sets[self.term_type_sets[row]])
            for name, row in zip(words.types, self.rows_of(words.terms).tolist(), strict=True)
        ]

    def starts_with(self, name: str, types: Set[str]) -> bool:
        """Whether a name begins with a shorter term of one of these types."""
        rows = (self._index.get((name[:length], "")) for length in range(2, len(name)))
        return any(row is not None and not types.isdisjoint(self.type_sets[self.term_type_sets[row]]) for row in rows)

    def occurrences(self, text: Normalized) -> Spans:
        """Every occurrence of a term in any of its forms, with the term's row."""
        found = self._spellings.occurrences(text)
        if self._is_users_alone.any() and not self._literal:
            # A bundled block is meant for bundled names, and never hides a term of the user's own.
            own = np.append(0, np.cumsum(found[self._is_users_alone[found.terms]].cover(len(text.codes))))
            blocks = (self.term_type_sets[found.terms] == _BLOCKED_SET) & (self.rank[found.terms] == BUNDLED)
            found = found[~(blocks & (own[found.starts] < own[found.ends]))]
        return self.without_rejected(found, text)

    def describe(self, matches: Spans) -> Spans:
        """Occurrences with the type sets, sources and canonical names of their terms."""
        rows = matches.terms
        return replace(
            matches, type_sets=self.term_type_sets[rows], sources=self.source[rows], canonicals=self.canonical[rows]
        )

    def without_rejected(self, spans: Spans, text: Text) -> Spans:
        """Without the spans whose string a row with `keep = no` rejects."""
        if not self._rejected:
            return spans
        rejected = [
            identity in self._rejected or ((identity[0], "") in self._rejected and identity not in self._index)
            for identity in self._identities(spans.strings(text.string))
        ]
        return spans[~np.array(rejected, bool)]

    def _identities(self, terms: Sequence[str]) -> list[tuple[str, str]]:
        """Each term's key, with its letters as written if their case matters. Terms that share both are one."""
        if self._literal:
            return [(term.replace("\n", " ").strip(), "") for term in terms]
        return [
            (key, letters_of(term) if capitals_matter(term) else "")
            for key, term in zip(match_keys(terms), terms, strict=True)
        ]

    def _merge(self, ranked: Sequence[tuple[int, WordList]]) -> dict[tuple[str, str], _Row]:
        rows: dict[tuple[str, str], _Row] = {}
        renamed: dict[str, str] = {}
        """The canonical names that higher lists give, by the names that they give them to."""
        for source, (rank, words) in enumerate(ranked):
            terms, is_bundled = self.normalizer.strings(words.terms, keep_case=True), rank == BUNDLED
            given: dict[str, str] = {}
            columns = zip(self._identities(terms), terms, words.terms, words.types, words.canonicals, strict=True)
            for identity, term, written, name, canonical in columns:
                if not identity[0]:
                    continue
                if canonical and rank > (USERS if self._literal else BUNDLED):
                    given.update({canonical: canonical, written: canonical})
                if rank != CORRECTION:
                    canonical = renamed.get(written) or renamed.get(canonical, canonical)
                # A higher list's term that matches in any case takes in this one, whose capitals matter.
                if identity[1] and (higher := rows.get((identity[0], ""))) and higher.rank > rank:
                    identity = identity[0], ""
                if (row := rows.get(identity)) is None:
                    type_set = self._type_set_numbers[name,]
                    rows[identity] = _Row(term.strip(), written, type_set, source, canonical, rank, is_bundled)
                elif rank == row.rank or (self._literal and row.rank < CORRECTION):
                    row.canonical = row.canonical or canonical
                    if name not in (BLOCKED, REJECTED):
                        row.type_set = self._with_type(row.type_set, name)
                    elif not is_bundled and row.type_set != _BLOCKED_SET:  # A bundled list blocks no name of another.
                        row.type_set, row.source = self._type_set_numbers[name,], source
                elif row.type_set > _BLOCKED_SET and name in self.type_sets[row.type_set]:
                    # A lower list that agrees on the type only fills in a missing canonical name.
                    row.canonical = row.canonical or renamed.get(row.written, canonical)
                    row.is_bundled |= is_bundled
            renamed = given | renamed
        return rows

    def _with_type(self, type_set: int, name: str) -> int:
        if type_set in (_BLOCKED_SET, _REJECTED_SET) or name in self.type_sets[type_set]:
            return type_set
        wider = (*self.type_sets[type_set], name)
        if wider not in self._type_set_numbers:
            self._type_set_numbers[wider] = len(self.type_sets)
            self.type_sets.append(wider)
        return self._type_set_numbers[wider]
