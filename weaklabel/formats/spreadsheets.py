"""Writing tables as CSV, TSV, xlsx or Parquet, a batch at a time. Text in them is never a formula."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa
import pyarrow.parquet as pq

from weaklabel import limits
from weaklabel.errors import UserError
from weaklabel.outputs import PathLike, atomic_file
from weaklabel.progress import log
from weaklabel.text.tables import guard_cell

TableWriter = Callable[[pa.Schema, Iterable[pa.RecordBatch]], None]

# What XML cannot hold is written as _x0001_, so text that already looks like that needs escaping too.
_XLSX_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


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
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)

    def cell(sheet: Any, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = _XLSX_ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        if len(text) > limits.MAX_CELL_LENGTH:
            raise UserError(
                f"an .xlsx cell holds {limits.MAX_CELL_LENGTH:,} characters, and {value[:20]!r}... is longer. "
                "Write .csv or .parquet instead."
            )
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"  # Otherwise =1+1 would be a formula, and #N/A an error.
        return written

    def new_sheet() -> Any:
        sheet = book.create_sheet(f"Sheet{len(book.worksheets) + 1}")
        sheet.freeze_panes = "A2"
        header = [cell(sheet, name) for name in schema.names]
        for number, (field, heading) in enumerate(zip(schema, header, strict=True), 1):
            heading.font = Font(bold=True)
            sheet.column_dimensions[get_column_letter(number)].width = 20 if field.type == pa.string() else 11
        sheet.append(header)
        return sheet

    try:
        sheet = new_sheet()
        for number, row in enumerate(_rows(batches)):
            if number and number % (limits.MAX_SHEET_ROWS - 1) == 0:
                sheet = new_sheet()
                log.warning("A sheet is full. The rows go on in %s.", sheet.title)
            sheet.append([cell(sheet, value) for value in row])
        # Not `book.save`, which leaves its archive open on a full disk, to fail once more at exit.
        with ZipFile(path, "w", ZIP_DEFLATED) as archive:
            ExcelWriter(book, archive).write_data()
    finally:
        for sheet in book.worksheets:
            with suppress(Exception):  # A sheet that a failure left open would print a traceback at exit.
                sheet.close()


_WRITERS: dict[str, Callable[[Path, pa.Schema, Iterable[pa.RecordBatch]], None]] = {
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".xlsx": _write_xlsx,
    ".parquet": _write_parquet,
}
