"""Lattices on disk: a Parquet file with a header in its metadata, or a folder of shards with one in its index."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, get_args

import pyarrow as pa

from weaklabel.errors import UserError, damage_errors, refuse_newer
from weaklabel.io.outputs import PathLike
from weaklabel.io.parquet import open_parquet, read_batches, write_parquet
from weaklabel.lattice.columns import SCHEMA
from weaklabel.lexicon.labeller import Labeller
from weaklabel.runtime.shards import INDEX, read_index

FORMAT_VERSION = 2
DEFAULT_LATTICES = "lattices.parquet"
_KEY = b"weaklabel"
_DAMAGED = "this is not a whole lattice file. Make it again with `weaklabel annotate` or `weaklabel import`."
_REPETITIVE = [
    "allowed.list.element",
    "spans.list.element.label",
    "spans.list.element.source",
    "spans.list.element.canonical",
]

Labels = Literal["matched", "partial", "complete"]


@dataclass(frozen=True)
class Header:
    """What `train` needs to know besides the rows."""

    types: list[str]
    labels: Labels
    """Made by `annotate`, by `import --partial` or by `import --complete`."""
    labeller: dict[str, Any]
    """`Labeller.settings()`: the rewrites, the rules and the dictionaries."""

    def values(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, **asdict(self), "crc32": self._checksum()}

    @classmethod
    def from_values(cls, values: dict[str, Any], path: PathLike) -> Header:
        refuse_newer(values["format_version"], FORMAT_VERSION, path)
        header = cls(list(values["types"]), values["labels"], dict(values["labeller"]))
        if header.labels not in get_args(Labels) or values.get("crc32") not in (None, header._checksum()):
            raise UserError(_DAMAGED, path)
        return header

    def _checksum(self) -> int:
        """Parquet has checksums for its pages, and none for its metadata."""
        return zlib.crc32(json.dumps(vars(self), sort_keys=True).encode())


def write_lattices(path: Path, batches: Iterable[pa.RecordBatch], header: Header | None = None) -> None:
    """Write to `path` directly. Callers get it from `atomic_file`. A shard has no header."""
    schema = SCHEMA.with_metadata({_KEY: json.dumps(header.values())}) if header else SCHEMA
    # A single file is written again after each edit of a dictionary, and compressing its text takes a tenth longer.
    write_parquet(path, batches, schema, _REPETITIVE, small=header is None)


class LatticeFile:
    """A lattice file, or a folder of shards, whose header has been read."""

    def __init__(self, path: PathLike = DEFAULT_LATTICES) -> None:
        self.path = Path(path)
        if not self.path.exists():
            raise UserError("no such file. Make lattices with `weaklabel annotate` or `weaklabel import` first.", path)
        self.sentences = 0
        with self.reading():
            self.files, values = read_index(self.path) if self.path.is_dir() else ([self.path], self._stored_header())
            self.header = Header.from_values(values, path)
            for part in self.files:
                with part.open("rb") as stream:
                    file = open_parquet(stream)
                    self.sentences += file.metadata.num_rows
                    if not file.schema_arrow.equals(SCHEMA):
                        raise UserError(_DAMAGED, path)

    def labeller(self) -> Labeller:
        with self.reading():
            return Labeller.from_settings(self.header.labeller)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        """Stream the rows in order."""
        with self.reading():
            yield from read_batches(self.files, columns)

    def reading(self) -> AbstractContextManager[None]:
        """A context in which values that make no sense are reported as damage to this file."""
        return damage_errors(_DAMAGED, self.path)

    def _stored_header(self) -> dict[str, Any]:
        with self.path.open("rb") as stream:
            metadata = open_parquet(stream).metadata.metadata
        if _KEY not in metadata and self.path.with_name(INDEX).exists():
            raise UserError("this is one shard. Name its folder instead.", self.path)
        return json.loads(metadata[_KEY])
