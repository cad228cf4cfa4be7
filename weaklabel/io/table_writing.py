"""Writing tables as CSV, TSV, xlsx or Parquet. Text in them is never a formula."""

import csv
import sys
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from weaklabel.errors import UserError
from weaklabel.io.outputs import PathLike, atomic_file
from weaklabel.io.parquet import open_parquet, write_parquet
from weaklabel.io.replacing import OutputKind
from weaklabel.io.tables import guard_cell, read_rows
from weaklabel.io.xlsx_writing import is_unedited_xlsx, write_xlsx

TableWriter = Callable[[pa.Schema, Iterable[pa.RecordBatch]], None]
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")
WORD_LIST_SUFFIXES = (".tsv", ".csv", ".xlsx", ".txt")


def is_table(output: PathLike) -> bool:
    return Path(output).suffix.lower() in _SUFFIXES


def table_kind(name: str, columns: Sequence[str]) -> OutputKind:
    """A table of results. Columns kept from the input may follow the first of `columns`."""

    def recognises(path: Path) -> bool:
        header = _unedited_header(path)
        return [header[0], *header[1 - len(columns) :]] == list(columns)

    return OutputKind(name, _SUFFIXES, recognises)


def _unedited_header(path: Path) -> list[str]:
    """The column names, or none if a spreadsheet program has saved the table since `table_output` wrote it."""
    if path.suffix.lower() == ".parquet":
        with path.open("rb") as stream:
            return open_parquet(stream).schema_arrow.names
    with path.open("rb") as stream:
        is_unedited = is_unedited_xlsx(path) if path.suffix.lower() == ".xlsx" else stream.read(4) == BOM_UTF8 + b'"'
    return next(read_rows(path))[1] if is_unedited else []


@contextmanager
def table_output(output: PathLike, kind: OutputKind, inputs: Iterable[PathLike] = ()) -> Iterator[TableWriter]:
    """Check `output` now, and yield a function to call once with a table of results. The suffix chooses the format."""
    if not is_table(output):
        raise UserError(f"a table's name must end in one of {', '.join(_SUFFIXES)}.", output)

    def write(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        if (suffix := Path(output).suffix.lower()) == ".parquet":
            return write_parquet(path, filter(len, batches), schema, schema.names)
        rows = (row for batch in batches for row in zip(*(column.to_pylist() for column in batch.columns), strict=True))
        # All text is quoted, so that a program set to split at semicolons finds no formula inside a cell either.
        _write(path, suffix, chain([schema.names], rows), byte_order_mark=True, quote_all=True)

    with atomic_file(output, inputs, kind) as path:
        yield write


def write_rows(
    output: PathLike, rows: Iterable[Sequence[str]], inputs: Iterable[PathLike] = (), for_excel: bool = False
) -> None:
    """Write a word list that `read_rows` reads back: .xlsx or .csv by the name, and otherwise, also for `-`, TSV.

    The first row is the header, and lists with the same header are one kind of output.
    """
    rows, suffix = iter(rows), Path(output).suffix.lower()
    header = list(next(rows))

    def recognises(path: Path) -> bool:
        return next(read_rows(path))[1] == header and (suffix != ".xlsx" or is_unedited_xlsx(path))

    kind = OutputKind(f"a list with the columns {', '.join(' '.join(header).split())}", WORD_LIST_SUFFIXES, recognises)
    with nullcontext() if str(output) == "-" else atomic_file(output, inputs, kind) as path:
        write_word_list(path, suffix, chain([header], rows), for_excel)


def write_word_list(path: Path | None, suffix: str, rows: Iterable[Sequence[str]], for_excel: bool) -> None:
    """Write to `path` directly, or to standard output. Callers get it from `atomic_file`."""
    if suffix == ".xlsx":  # Readers of word lists take the guard off again, whatever the format.
        rows = (list(map(guard_cell, row)) for row in rows)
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
