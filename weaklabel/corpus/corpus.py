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

from weaklabel.corpus.records import FORMATS, Record, RecordReader
from weaklabel.errors import UserError
from weaklabel.io.arrow import string_array
from weaklabel.io.folders import folder_files
from weaklabel.io.text_files import STDIN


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

    @classmethod
    def of(cls, value: Any) -> Corpus:
        """Make a corpus of a path, a sequence of paths or a pandas DataFrame or Series. A corpus stays as it is."""
        if isinstance(value, Corpus):
            return value
        if isinstance(value, str | os.PathLike):
            return cls((Path(value),))
        if hasattr(value, "notna"):
            value = value if value.ndim == 2 else value.to_frame("text")
            columns = {str(name): column.astype(object).where(column.notna(), None) for name, column in value.items()}
            return cls((), table={name: column.tolist() for name, column in columns.items()})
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
        reader = RecordReader(self.text_column, self.encoding, self._kept, self.on_bad)
        documents: list[Record] = []
        size, found = 0, False
        for document in self._documents(reader):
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

    def _documents(self, reader: RecordReader) -> Iterator[Record]:
        if self.table is None:
            return chain.from_iterable(reader.read(path, name) for path, name in self._named_files(report=True))
        columns = reader.columns(list(self.table), None)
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
                found = folder_files(source, FORMATS, report) if source.is_dir() else [(source, source.name)]
                if not source.exists():
                    raise UserError("no such file or folder. Check the name.", source)
            except (OSError, ValueError) as error:
                raise UserError(f"cannot be read ({error}). Check the name and its permissions.", source) from None
            for path, name in found:
                files.setdefault(os.path.abspath(path), (path, name))  # noqa: PTH100  (resolving links is slow)
        uses = Counter(name for _, name in files.values())
        named = [(path, name if uses[name] == 1 else path.as_posix()) for path, name in files.values()]
        # A name that is not valid in the system's encoding holds surrogates, which Arrow refuses.
        return [(path, name.encode("utf-8", "backslashreplace").decode()) for path, name in named]
