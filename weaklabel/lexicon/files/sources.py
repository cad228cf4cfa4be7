"""What `--dict` names: `file`, `TYPE=file` or `builtin:NAME`. In Python, also a dict, a Series or a DataFrame."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path
from typing import Any

from weaklabel.bundled_files import bundled
from weaklabel.errors import UserError
from weaklabel.io.folders import local_name
from weaklabel.io.outputs import PathLike
from weaklabel.io.settings import BUILTIN
from weaklabel.io.text_files import STDIN, UnlessUnicode
from weaklabel.lexicon.files.entries import Entry, sheet_entries
from weaklabel.lexicon.files.in_memory import DICT_FORMS, is_in_memory, memory_sheets
from weaklabel.lexicon.files.layout import ListContext, Sheet
from weaklabel.lexicon.files.sheets import read_sheets
from weaklabel.lexicon.types import type_name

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
    """What one `--dict` names, or one dictionary in memory. The `path` of that is a name that no file has."""

    name: str
    path: Path
    type: str | None = None
    content: Any = field(default=None, compare=False, repr=False)
    """The dict, Series or DataFrame, if it is not a file."""

    @property
    def spec(self) -> str:
        """How to name this again. Lattices and models store it, so it shows no folder outside the current one."""
        is_file = self.content is None and not self.name.startswith(BUILTIN)
        place = (local_name(self.path) or self.path.name) if is_file else self.name
        return f"{self.type}={place}" if self.type else place

    @property
    def context(self) -> ListContext:
        return ListContext(self.path, None if self.type is None else type_name(self.type))

    def sheets(self, context: ListContext, encoding: str | None = None) -> list[Sheet]:
        """`encoding` is given once for a corpus and all its lists, so it does not apply to a list in Unicode."""
        if self.content is not None:
            return memory_sheets(self.content, context)
        if self.name.startswith(BUILTIN):
            return [sheet._replace(exact=not context.raw) for sheet in read_sheets(context, "utf-8")]
        is_missing = str(self.path) != STDIN and not os.path.exists(self.path)  # noqa: PTH110  (never raises)
        if is_missing and not re.fullmatch(r"\.[A-Za-z]{2,7}", self.path.suffix):
            raise UserError(f"no such file. Check the name. In Python, give terms as {DICT_FORMS}.", self.path)
        return read_sheets(context, UnlessUnicode(encoding) if encoding else None)

    def entries(self, encoding: str | None = None) -> list[Entry]:
        return sheet_entries(self.sheets(self.context, encoding), self.context)

    def read(self, encoding: str | None = None) -> WordList:
        entries = self.entries(encoding)
        return WordList(self.name, *(list(map(itemgetter(field), entries)) for field in range(3)))


# A Series or a DataFrame is an iterable too.
Dictionaries = PathLike | Mapping[str, Any] | Iterable[Any] | None


def dictionary_files(specs: Dictionaries, resolve: Callable[[str], Path] = Path) -> list[DictionaryFile]:
    """Resolve `file`, `TYPE=file`, `builtin:NAME` and lists in memory. With none given, all the bundled ones apply.

    `resolve` gives the path that a file's name stands for.
    """
    is_one = isinstance(specs, str | os.PathLike | DictionaryFile) or is_in_memory(specs)
    listed: list[Any] = [specs] if is_one else list(() if specs is None else specs)  # type: ignore[arg-type]
    files: list[DictionaryFile] = []
    for position, item in enumerate(listed or [DEFAULT_DICTIONARY], 1):
        if isinstance(item, DictionaryFile):
            files.append(item)
            continue
        if is_in_memory(item):
            name = f"<{type(item).__name__} {position}>"
            files.append(DictionaryFile(name, Path(name), content=item))
            continue
        if not isinstance(item, str | os.PathLike):
            raise UserError(f"{str(item)[:40]} is not a dictionary. Give a file, a DataFrame, {DICT_FORMS}.")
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
    # A file that is named twice is read once.
    return list({file if file.content is None else id(file.content): file for file in files}.values())
