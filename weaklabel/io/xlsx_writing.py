"""Writing rows as a workbook in which text is never a formula."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from weaklabel import limits
from weaklabel.errors import UserError
from weaklabel.progress import log

# What XML cannot hold is written as _x0001_, so text that already looks like that needs escaping too.
_XLSX_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_xlsx(path: Path, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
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
        header = [cell(sheet, name) for name in names]
        for number, heading in enumerate(header, 1):
            heading.font = Font(bold=True)
            sheet.column_dimensions[get_column_letter(number)].width = 16
        sheet.append(header)
        return sheet

    try:
        sheet = new_sheet()
        for number, row in enumerate(rows):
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
