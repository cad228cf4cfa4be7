"""Writing tables as CSV, TSV, xlsx or Parquet. Text in them is never a formula."""

import csv
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from weaklabel.errors import UserError
from weaklabel.io.outputs import PathLike, atomic_file
from weaklabel.io.parquet import write_parquet
from weaklabel.io.tables import guard_cell
from weaklabel.io.xlsx_writing import write_xlsx

TableWriter = Callable[[pa.Schema, Iterable[pa.RecordBatch]], None]
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")


def is_table(output: PathLike) -> bool:
    return Path(output).suffix.lower() in _SUFFIXES


@contextmanager
def table_output(output: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[TableWriter]:
    """Check `output` now, and yield a function to call once with a table of results. The suffix chooses the format."""
    if not is_table(output):
        raise UserError(f"a table's name must end in one of {', '.join(_SUFFIXES)}.", output)

    def write(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        if (suffix := Path(output).suffix.lower()) == ".parquet":
            return write_parquet(path, filter(len, batches), schema, schema.names)
        rows = (row for batch in batches for row in zip(*(column.to_pylist() for column in batch.columns), strict=True))
        # All text is quoted, so that a program set to split at semicolons finds no formula inside a cell either.
        _write(path, suffix, chain([schema.names], rows), byte_order_mark=True, quote_all=True)

    with atomic_file(output, inputs) as path:
        yield write


def write_rows(
    output: PathLike, rows: Iterable[Sequence[str]], inputs: Iterable[PathLike] = (), for_excel: bool = False
) -> None:
    """Write a word list that `read_rows` reads back: .xlsx or .csv by the name, and otherwise, also for `-`, TSV."""
    suffix = Path(output).suffix.lower()
    if suffix in (".xls", ".xlsm", ".gz"):
        raise UserError(f"tables are not written as {suffix}. Name a .tsv, .csv or .xlsx file.", output)
    if suffix == ".xlsx":  # Readers of word lists take the guard off again, whatever the format.
        rows = (list(map(guard_cell, row)) for row in rows)
    with nullcontext() if output == "-" else atomic_file(output, inputs) as path:
        _write(path, suffix, iter(rows), byte_order_mark=suffix == ".csv" or for_excel, quote_all=False)


def _write(
    path: Path | None, suffix: str, rows: Iterator[Sequence[Any]], byte_order_mark: bool, quote_all: bool
) -> None:
    """The first row is the header. Without a byte order mark, Excel reads text in the system's own encoding."""
    if path and suffix == ".xlsx":
        return write_xlsx(path, next(rows), rows)
    encoding = "utf-8-sig" if byte_order_mark else "utf-8"
    with path.open("w", encoding=encoding, newline="") if path else nullcontext(sys.stdout) as file:
        style: dict[str, Any] = {"quoting": csv.QUOTE_NONNUMERIC} if quote_all else {"lineterminator": "\n"}
        writer = csv.writer(file, delimiter="," if suffix == ".csv" else "\t", **style)
        writer.writerows([guard_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
