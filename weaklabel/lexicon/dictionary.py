"""The terms of all dictionaries in use, merged and normalised."""

from collections.abc import Sequence

import numpy as np

from weaklabel import limits
from weaklabel.errors import UserError
from weaklabel.io.settings import BUILTIN
from weaklabel.lexicon.files.sources import WordList
from weaklabel.lexicon.types import BLOCKED
from weaklabel.text.normalizer import Normalizer


class Dictionary:
    """One row per distinct normalised term.

    A term listed under several types has them all, as one *type set*. The user's lists come before the bundled ones,
    and the first to list a term gives its leading type, canonical name and source. A blocked term has no other type.
    """

    def __init__(self, word_lists: Sequence[WordList], normalizer: Normalizer, more_types: Sequence[str] = ()) -> None:
        self.word_lists = sorted(word_lists, key=lambda word_list: word_list.name.startswith(BUILTIN))
        self.sources = [word_list.name for word_list in self.word_lists]
        self.types = sorted(
            {name for word_list in word_lists for name in word_list.types}.union(more_types) - {BLOCKED}
        )
        if len(self.types) > limits.MAX_TYPES:
            raise UserError(
                f"the dictionaries have {len(self.types):,} types, and the limit is {limits.MAX_TYPES}. "
                "If the second column is not a type, pass the file as TYPE=file."
            )
        self.type_sets: list[tuple[str, ...]] = [(BLOCKED,), *((name,) for name in self.types)]
        """Set 0 marks a blocked phrase, and set i is `types[i - 1]` alone. Sets of several types follow."""
        self._type_set_numbers = {type_set: number for number, type_set in enumerate(self.type_sets)}
        self.index: dict[str, int] = {}
        self.written: list[str] = []
        type_sets: list[int] = []
        sources: list[int] = []
        canonicals: list[str] = []
        for source, word_list in enumerate(self.word_lists):
            keys = normalizer.strings(word_list.terms)
            for key, term, name, canonical in zip(
                keys, word_list.terms, word_list.types, word_list.canonicals, strict=True
            ):
                if not (key := key.replace("\n", " ").strip()):
                    continue
                row = self.index.setdefault(key, len(type_sets))
                if row == len(type_sets):
                    self.written.append(term)
                    type_sets.append(self._type_set_numbers[name,])
                    sources.append(source)
                    canonicals.append(canonical)
                    continue
                canonicals[row] = canonicals[row] or canonical
                if name != BLOCKED:
                    type_sets[row] = self._with_type(type_sets[row], name)
                elif not word_list.name.startswith(BUILTIN):  # A bundled block never overrules a listed name.
                    type_sets[row], sources[row] = 0, source
        self.terms = list(self.index)
        self.term_type_sets = np.array(type_sets, np.int32)
        self.source = np.array(sources, np.int32)
        self.canonical = np.array([c or term for c, term in zip(canonicals, self.written, strict=True)], object)

    def _with_type(self, type_set: int, name: str) -> int:
        if type_set == 0 or name in self.type_sets[type_set]:
            return type_set
        wider = (*self.type_sets[type_set], name)
        if wider not in self._type_set_numbers:
            self._type_set_numbers[wider] = len(self.type_sets)
            self.type_sets.append(wider)
        return self._type_set_numbers[wider]
