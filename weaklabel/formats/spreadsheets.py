"""Writing tables as CSV, TSV, xlsx or Parquet, a batch at a time. Text in them is never a formula."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from weaklabel.errors import UserError
from weaklabel.outputs import PathLike, atomic_file
from weaklabel.text.tables import guard_cell
from weaklabel.text.xlsx_writing import write_xlsx

TableWriter = Callable[[pa.Schema, Iterable[pa.RecordBatch]], None]


@contextmanager
def table_output(output: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[TableWriter]:
    """Check `output` now, and yield a function to call once with the table. The suffix chooses the format."""
    if not is_table(output):
        raise UserError(f"a table's name must end in one of {', '.join(_WRITERS)}.", output)
    with atomic_file(output, inputs) as path:
        yield partial(_WRITERS[Path(output).suffix.lower()], path)


def is_table(output: PathLike) -> bool:
    return Path(output).suffix.lower() in _WRITERS


def _rows(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[Any, ...]]:
    for batch in batches:
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _write_delimited(separator: str, path: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    # Without the BOM, Excel reads the file in the system's own encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # All text is quoted, so that a program set to split at semicolons finds no formula inside a cell either.
        writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(guard_cell, schema.names))
        writer.writerows([guard_cell(c) if isinstance(c, str) else c for c in row] for row in _rows(batches))


def _write_parquet(path: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        for batch in filter(len, batches):
            writer.write_batch(batch)


def _write_xlsx(path: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    write_xlsx(path, schema.names, _rows(batches))


_WRITERS: dict[str, Callable[[Path, pa.Schema, Iterable[pa.RecordBatch]], None]] = {
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".xlsx": _write_xlsx,
    ".parquet": _write_parquet,
}
