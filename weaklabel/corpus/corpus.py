"""A corpus: files, folders or texts in memory, streamed as Arrow batches of documents."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from weaklabel.corpus.columns import ColumnChooser
from weaklabel.corpus.own_outputs import without_own_outputs
from weaklabel.corpus.records import COLUMN_FORMATS, FORMATS, Record, RecordReader
from weaklabel.errors import UserError
from weaklabel.io.arrow import string_array
from weaklabel.io.folders import folder_files, local_name
from weaklabel.io.tables import frame_columns
from weaklabel.io.text_files import STDIN, file_format

_UNITS = ("line", "paragraph", "file")


@dataclass(frozen=True)
class Corpus:
    """Where the documents are and how to read them.

    `sources` are files, folders or `-`. `keep` names further columns to carry along. `on_bad`, if given, gets the
    error and the raw text of each refused row, and reading goes on.
    """

    sources: Sequence[Path | str]
    text_column: str | None = None
    encoding: str | None = None
    keep: Sequence[str] = ()
    on_bad: Callable[[UserError, str], None] | None = None
    unit: str = "line"
    """What one document of a plain text file is: a `line`, a `paragraph` or the whole `file`."""
    # Named columns of a corpus held in memory, in place of `sources`.
    table: dict[str, list[Any]] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.unit not in _UNITS:
            raise UserError(f"--unit takes one of {', '.join(_UNITS)}, not {self.unit!r}.")

    @classmethod
    def of(cls, value: Any) -> Corpus:
        """Make a corpus of a path, a sequence of paths or a pandas DataFrame or Series. A corpus stays as it is."""
        if isinstance(value, Corpus):
            return value
        if isinstance(value, str | os.PathLike):
            return cls((Path(value),))
        if hasattr(value, "notna"):
            return cls((), table=dict(frame_columns(value if value.ndim == 2 else value.to_frame("text"))))
        return cls(tuple(map(Path, value)))

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> Corpus:
        """Make a corpus with one document for each string. The ids are `text:1`, `text:2` and so on."""
        return cls((), table={"text": [texts] if isinstance(texts, str) else list(texts)})

    @property
    def schema(self) -> pa.Schema:
        """The schema of every batch."""
        return pa.schema([(name, pa.string()) for name in ("id", "text", *self._kept)])

    def files(self) -> list[Path]:
        """Return the files to read, in the order given, with each folder's files sorted."""
        return [path for path, _ in self._named_files(report=False) if str(path) != STDIN]

    def batches(self, characters: int = 500_000) -> Iterator[pa.RecordBatch]:
        """Stream the documents in order, in batches of about this many characters. No document is split."""
        files = self._named_files(report=True)
        has_columns = any(file_format(path) in COLUMN_FORMATS for path, _ in files)
        chooser = ColumnChooser(self.text_column, self._kept)
        reader = RecordReader(chooser, self.encoding, self.unit, self.on_bad, has_columns)
        documents: list[Record] = []
        size, found = 0, False
        for document in self._documents(reader, files):
            documents.append(document)
            size += len(document[1]) + 1
            if size >= characters:
                found = found or self._has_text(documents)
                batch, documents, size = self._batch(documents), [], 0
                del document
                yield batch
        reader.duplicates.report()
        if not (found or self._has_text(documents)):
            place = ", ".join(map(str, self.sources[:3])) or None
            raise UserError("the corpus is empty. Give at least one document with text.", place)
        if documents:
            yield self._batch(documents)

    @property
    def _kept(self) -> list[str]:
        return [name for name in dict.fromkeys(self.keep) if name not in ("id", "text")]

    def _has_text(self, documents: list[Record]) -> bool:
        # A program may pass blank strings and expect a result for each. A file of them is a mistake.
        return any(self.table is not None or document[1].strip() for document in documents)

    def _batch(self, documents: list[Record]) -> pa.RecordBatch:
        return pa.RecordBatch.from_arrays(list(map(string_array, zip(*documents, strict=True))), schema=self.schema)

    def _documents(self, reader: RecordReader, files: list[tuple[Path, str]]) -> Iterator[Record]:
        if self.table is None:
            return chain.from_iterable(reader.read(path, name) for path, name in files)
        columns = reader.chooser.columns(list(self.table), None)
        rows = enumerate(zip(*self.table.values(), strict=True), 1)
        return chain.from_iterable(reader.record(row, columns, None, "text", number) for number, row in rows)

    def _named_files(self, report: bool) -> list[tuple[Path, str]]:
        """Return each file once, with the name that starts its documents' default ids."""
        files: dict[str, tuple[Path, str]] = {}
        for source in map(Path, self.sources):
            if str(source) == STDIN:
                files[STDIN] = source, "stdin"
                continue
            try:
                found = [(source, source.name)]
                if source.is_dir():
                    found = without_own_outputs(source, folder_files(source, FORMATS, report), report)
                if not source.exists():
                    raise UserError("no such file or folder. Check the name.", source)
            except (OSError, ValueError) as error:
                raise UserError(f"cannot be read ({error}). Check the name and its permissions.", source) from None
            for path, name in found:
                files.setdefault(os.path.abspath(path), (path, name))  # noqa: PTH100  (resolving links is slow)
        named = _told_apart(list(files.values()))
        # A name that is not valid in the system's encoding holds surrogates, which Arrow refuses.
        return [(path, name.encode("utf-8", "backslashreplace").decode()) for path, name in named]


def _told_apart(files: list[tuple[Path, str]]) -> list[tuple[Path, str]]:
    """Give files that share a name longer ones, without the full paths that would show in every id."""
    uses = Counter(name for _, name in files)
    seen: Counter[str] = Counter()
    named = []
    for path, name in files:
        longer = name
        if uses[name] > 1:
            longer = local_name(path) or "/".join(path.resolve().parts[1:][-name.count("/") - 2 :])
        seen[longer] += 1
        named.append((path, longer if seen[longer] == 1 else f"{longer}#{seen[longer]}"))
    return named
