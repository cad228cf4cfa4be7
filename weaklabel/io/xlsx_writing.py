"""Writing a workbook, or adding rows to one. Text in them is never a formula."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from weaklabel import limits
from weaklabel.errors import UserError
from weaklabel.progress import log

# What XML cannot hold is written as _x0001_, so text that already looks like that needs escaping too.
_XLSX_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ROW = re.compile(r"<(?:\w+:)?row\b([^>]*?)(?:/>|>(.*?)</(?:\w+:)?row>)", re.DOTALL)
_CONTENT = re.compile(r"<(?:\w+:)?(?:v|is|f)\b")


def write_xlsx(path: Path, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    write_sheets(path, {"": (names, rows)})


def write_sheets(path: Path, tables: Mapping[str, tuple[Sequence[str], Iterable[Sequence[Any]]]]) -> None:
    """Each table is its column names and its rows, under the title of its sheet. An empty title gives Sheet1."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)

    def cell(sheet: Any, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = _escaped(value)
        if len(text) > limits.MAX_CELL_LENGTH:
            raise UserError(
                f"an .xlsx cell holds {limits.MAX_CELL_LENGTH:,} characters, and {value[:20]!r}... is longer. "
                "Write .csv or .parquet instead."
            )
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"  # Otherwise =1+1 would be a formula, and #N/A an error.
        return written

    def new_sheet(title: str, names: Sequence[str]) -> Any:
        sheet = book.create_sheet(title or f"Sheet{len(book.worksheets) + 1}")
        sheet.freeze_panes = "A2"
        header = [cell(sheet, name) for name in names]
        for number, heading in enumerate(header, 1):
            heading.font = Font(bold=True)
            sheet.column_dimensions[get_column_letter(number)].width = 16
        sheet.append(header)
        return sheet

    try:
        for title, (names, rows) in tables.items():
            sheet = new_sheet(title, names)
            for number, row in enumerate(rows):
                if number and number % (limits.MAX_SHEET_ROWS - 1) == 0:
                    sheet = new_sheet(title, names)
                    log.warning("A sheet is full. The rows go on in %s.", sheet.title)
                sheet.append([cell(sheet, value) for value in row])
        # Not `book.save`, which leaves its archive open on a full disk, to fail once more at exit.
        with ZipFile(path, "w", ZIP_DEFLATED) as archive:
            ExcelWriter(book, archive).write_data()
    finally:
        for sheet in book.worksheets:
            with suppress(Exception):  # A sheet that a failure left open would print a traceback at exit.
                sheet.close()


def is_unedited_xlsx(path: Path) -> bool:
    """Excel, WPS and LibreOffice note who saved a workbook last, and `write_xlsx` does not."""
    with ZipFile(path) as archive:
        properties = archive.read("docProps/core.xml")
    return b">openpyxl<" in properties and b"lastModifiedBy" not in properties


def extend_xlsx(source: Path, path: Path, sheet: str, rows: Sequence[Sequence[str]]) -> None:
    """Copy a workbook to `path`, with `rows` below the last filled row of one sheet.

    Only that sheet's XML is changed. Saving through openpyxl would lose charts, pictures and the values of formulas.
    """
    from openpyxl import load_workbook

    with source.open("rb") as stream:
        part = load_workbook(stream, read_only=True, keep_links=False)[sheet]._worksheet_path
        with ZipFile(stream) as old, ZipFile(path, "w", ZIP_DEFLATED) as new:
            for name in old.namelist():
                content = old.read(name)
                new.writestr(name, _with_rows(content.decode(), rows) if name == part else content)


def _with_rows(xml: str, rows: Sequence[Sequence[str]]) -> str:
    from openpyxl.utils import get_column_letter

    numbered: list[tuple[int, re.Match[str]]] = []
    for row in _ROW.finditer(xml):
        stated = re.search(r"""\br=["'](\d+)""", row[1])
        numbered.append((int(stated[1]) if stated else numbered[-1][0] + 1 if numbered else 1, row))
    last, filled = next((number, row) for number, row in reversed(numbered) if _CONTENT.search(row[2] or ""))
    # Empty rows that only hold formatting make way for the new ones.
    rest = max(row.end() for number, row in numbered if number <= last + len(rows))
    prefix = filled[0][1 : filled[0].index("row")]
    added = []
    for number, cells in enumerate(rows, last + 1):
        written = "".join(
            f'<{prefix}c r="{get_column_letter(column)}{number}" t="inlineStr"><{prefix}is>'
            f'<{prefix}t xml:space="preserve">{escape(_escaped(text))}</{prefix}t></{prefix}is></{prefix}c>'
            for column, text in enumerate(cells, 1)
            if text
        )
        added.append(f'<{prefix}row r="{number}">{written}</{prefix}row>')
    # The sheet's stated size is optional, and would now be too small.
    return re.sub(r"<(\w+:)?dimension\b[^>]*/>", "", xml[: filled.end()], count=1) + "".join(added) + xml[rest:]


def _escaped(text: str) -> str:
    return _XLSX_ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
