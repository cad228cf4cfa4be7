"""What `--dict` names: `file`, `TYPE=file` or `builtin:NAME`."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from weaklabel.bundled_files import bundled
from weaklabel.errors import UserError
from weaklabel.io.outputs import PathLike
from weaklabel.io.settings import BUILTIN
from weaklabel.lexicon.files.entries import Entry, read_entries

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


def dictionary_files(specs: Dictionaries, resolve: Callable[[str], Path] = Path) -> list[DictionaryFile]:
    """Resolve `file`, `TYPE=file` and `builtin:NAME`. With none given, all the bundled dictionaries apply.

    `resolve` gives the path that a file's name stands for.
    """
    listed = [specs] if isinstance(specs, str | os.PathLike) else list(specs or [DEFAULT_DICTIONARY])
    files = []
    for item in listed:
        if isinstance(item, DictionaryFile):
            files.append(item)
            continue
        spec = str(item)
        given_type, _, place = spec.partition("=") if "=" in spec and not resolve(spec).exists() else ("", "", spec)
        if not place.lower().startswith(BUILTIN):
            files.append(DictionaryFile(resolve(place).name, resolve(place), given_type or None))
            continue
        name = place.lower().removeprefix(BUILTIN)
        if name not in ("all", *_SHIPPED):
            raise UserError(f"there is no {place}. Use a file, or builtin: with all, {', '.join(_SHIPPED)}.")
        for shipped in _SHIPPED if name == "all" else [name]:
            files.append(DictionaryFile(BUILTIN + shipped, bundled(f"dictionaries/{shipped}.tsv"), given_type or None))
    return list(dict.fromkeys(files))
