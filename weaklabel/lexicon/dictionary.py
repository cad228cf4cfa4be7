"""The terms of all dictionaries in use, merged and normalised."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from weaklabel import limits
from weaklabel.bundled_files import bundled
from weaklabel.errors import UserError
from weaklabel.lexicon.entries import Entry, read_entries
from weaklabel.lexicon.types import BLOCKED
from weaklabel.outputs import PathLike
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.settings import BUILTIN

_SHIPPED = ("plants", "pests", "pesticides")
DEFAULT_DICTIONARY = BUILTIN + "all"


@dataclass(frozen=True)
class WordList:
    """One dictionary as it was written, in columns."""

    name: str
    terms: list[str]
    types: list[str]
    canonicals: list[str]

    @classmethod
    def by_majority(cls, name: str, mentions: Iterable[str], types: Iterable[str]) -> WordList:
        """Each distinct mention, with the type that it has most often."""
        chosen: dict[str, str] = {}
        for (mention, kind), _ in Counter(zip(mentions, types, strict=True)).most_common():
            chosen.setdefault(mention, kind)
        return cls(name, list(chosen), list(chosen.values()), [""] * len(chosen))


@dataclass(frozen=True)
class DictionaryFile:
    """What one `--dict` names."""

    name: str
    path: Path
    type: str | None = None

    @property
    def spec(self) -> str:
        place = self.name if self.name.startswith(BUILTIN) else str(self.path)
        return f"{self.type}={place}" if self.type else place

    def entries(self, encoding: str | None = None) -> list[Entry]:
        return read_entries(self.path, self.type, "utf-8" if self.name.startswith(BUILTIN) else encoding)

    def read(self, encoding: str | None = None) -> WordList:
        entries = self.entries(encoding)
        return WordList(self.name, [e.term for e in entries], [e.type for e in entries], [e.canonical for e in entries])


Dictionaries = PathLike | Iterable[PathLike | DictionaryFile] | None


def dictionary_files(specs: Dictionaries) -> list[DictionaryFile]:
    """Resolve `file`, `TYPE=file` and `builtin:NAME`. With none given, all the bundled dictionaries apply."""
    listed = [specs] if isinstance(specs, str | os.PathLike) else list(specs or [DEFAULT_DICTIONARY])
    files = []
    for item in listed:
        if isinstance(item, DictionaryFile):
            files.append(item)
            continue
        spec = str(item)
        given_type, _, place = spec.partition("=") if "=" in spec and not Path(spec).exists() else ("", "", spec)
        if not place.lower().startswith(BUILTIN):
            files.append(DictionaryFile(Path(place).name, Path(place), given_type or None))
            continue
        name = place.lower().removeprefix(BUILTIN)
        if name not in ("all", *_SHIPPED):
            raise UserError(f"there is no {place}. Use a file, or builtin: with all, {', '.join(_SHIPPED)}.")
        for shipped in _SHIPPED if name == "all" else [name]:
            files.append(DictionaryFile(BUILTIN + shipped, bundled(f"dictionaries/{shipped}.tsv"), given_type or None))
    return list(dict.fromkeys(files))


class Dictionary:
    """One row per distinct normalised term.

    A term listed under several types has them all, as one *kind*. The user's lists come before the bundled ones, and
    the first to list a term gives its leading type, canonical name and source. A blocked term has no other type.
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
        self.kinds: list[tuple[str, ...]] = [(BLOCKED,), *((name,) for name in self.types)]
        """Kind 0 is blocked, and kind i is `types[i - 1]` alone. Sets of several types follow."""
        self._kind_numbers = {kind: number for number, kind in enumerate(self.kinds)}
        self.index: dict[str, int] = {}
        self.written: list[str] = []
        kinds: list[int] = []
        sources: list[int] = []
        canonicals: list[str] = []
        for source, word_list in enumerate(self.word_lists):
            keys = normalizer.strings(word_list.terms)
            for key, term, name, canonical in zip(
                keys, word_list.terms, word_list.types, word_list.canonicals, strict=True
            ):
                if not (key := key.replace("\n", " ").strip()):
                    continue
                row = self.index.setdefault(key, len(kinds))
                if row == len(kinds):
                    self.written.append(term)
                    kinds.append(self._kind_numbers[name,])
                    sources.append(source)
                    canonicals.append(canonical)
                    continue
                canonicals[row] = canonicals[row] or canonical
                if name != BLOCKED:
                    kinds[row] = self._with_type(kinds[row], name)
                elif not word_list.name.startswith(BUILTIN):  # A bundled block never overrules a listed name.
                    kinds[row], sources[row] = 0, source
        self.terms = list(self.index)
        self.kind = np.array(kinds, np.int32)
        self.source = np.array(sources, np.int32)
        self.canonical = np.array([c or term for c, term in zip(canonicals, self.written, strict=True)], object)

    def _with_type(self, kind: int, name: str) -> int:
        if kind == 0 or name in self.kinds[kind]:
            return kind
        wider = (*self.kinds[kind], name)
        if wider not in self._kind_numbers:
            self._kind_numbers[wider] = len(self.kinds)
            self.kinds.append(wider)
        return self._kind_numbers[wider]
