"""Lattice files: Parquet, with a header in the file's metadata."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa
import pyarrow.parquet as pq

from weaklabel.errors import UserError, damage_errors, refuse_newer
from weaklabel.lattice.columns import SCHEMA
from weaklabel.lexicon.labeller import Labeller
from weaklabel.outputs import PathLike

FORMAT_VERSION = 1
DEFAULT_LATTICES = "lattices.parquet"
_KEY = b"weaklabel"
_DAMAGED = "this is not a whole lattice file. Make it again with `weaklabel annotate` or `weaklabel import`."


@dataclass(frozen=True)
class Header:
    """What `train` needs to know besides the rows."""

    types: list[str]
    labels: Literal["matched", "partial", "complete"]
    """Made by `annotate`, by `import --partial` or by `import --complete`."""
    labeller: dict[str, Any]
    """`Labeller.settings()`: the rewrites, the rules and the dictionaries."""

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)})

    @classmethod
    def from_json(cls, text: str | bytes, path: PathLike) -> Header:
        values = json.loads(text)
        refuse_newer(values["format_version"], FORMAT_VERSION, path)
        return cls(list(values["types"]), values["labels"], dict(values["labeller"]))


def write_rows(path: Path, batches: Iterable[pa.RecordBatch], header: Header) -> None:
    """Write to `path` directly. Callers get it from `atomic_file`."""
    schema = SCHEMA.with_metadata({_KEY: header.to_json()})
    dictionary_columns = ["allowed.list.element", "spans.list.element.label", "spans.list.element.source"]
    with (
        path.open("wb") as file,
        pq.ParquetWriter(
            file, schema, use_dictionary=dictionary_columns, write_statistics=False, write_page_checksum=True
        ) as writer,
    ):
        for batch in batches:
            writer.write_batch(batch)


class LatticeFile:
    """A lattice file whose header has been read."""

    def __init__(self, path: PathLike = DEFAULT_LATTICES) -> None:
        self.path = Path(path)
        if not self.path.exists():
            raise UserError("no such file. Make lattices with `weaklabel annotate` or `weaklabel import` first.", path)
        with self._open() as file:
            self.header = Header.from_json(file.metadata.metadata[_KEY], path)
            self.sentences: int = file.metadata.num_rows
            if not file.schema_arrow.equals(SCHEMA):
                raise UserError(_DAMAGED, path)

    def labeller(self) -> Labeller:
        with self.reading():
            return Labeller.from_settings(self.header.labeller)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        """Stream the rows in order."""
        with self._open() as file:
            # One row group at a time: each has a dictionary of its own for `allowed`.
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(20_000, [group], columns):
                    batch.validate(full=True)
                    yield batch

    def reading(self) -> AbstractContextManager[None]:
        """A context in which values that make no sense are reported as damage to this file."""
        return damage_errors(_DAMAGED, self.path)

    @contextmanager
    def _open(self) -> Iterator[pq.ParquetFile]:
        with self.reading(), self.path.open("rb") as file:
            yield pq.ParquetFile(file, page_checksum_verification=True, thrift_string_size_limit=2**31 - 1)
