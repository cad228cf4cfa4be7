"""Spreadsheets to rows of text: .xlsx, and the HTML tables that websites export under the name .xls."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from html.parser import HTMLParser
from itertools import islice
from pathlib import Path
from typing import Any

from weaklabel.errors import UserError
from weaklabel.io.delimited import Row
from weaklabel.io.text_files import open_bytes
from weaklabel.limits import MAX_SHEET_CELLS, MAX_SHEET_ROWS, MAX_XLSX_BYTES

UNCALCULATED = "\udcfe"
"""Stands for a formula whose value the file does not hold. No real text has a lone surrogate."""
UNCALCULATED_MESSAGE = "a cell holds a formula with no stored value. Open the workbook in Excel and save it."

# A formula that gave empty text has the type "str" and an empty value.
_NO_VALUE = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,7})"([^>]*)><f\b[^>]*(?:/>|>[^<]*</f>)(<v ?/>|<v></v>)?</c>')
_LONGEST_FORMULA = 1 << 16
_HTML_TAG = re.compile(r"""<(?:[!?]|/?([A-Za-z][\w:-]*)((?:\s(?:[^<>"']|"[^"<]*"|'[^'<]*')*)?)/?>)?""", re.ASCII)
_ATTRIBUTES = re.compile(r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"']+))*[\s/]*""", re.ASCII)
_TABLE_TAGS = {"table", "tr", "td", "th", "col"}
_UNCLOSED_TAGS = {"br", "wbr", "hr", "img", "input", "meta", "link", "p", "li"}
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})([0-9]{1,7}):\1([0-9]{1,7})"')


def read_xlsx(path: Path | str) -> Iterator[tuple[str, Iterator[Row]]]:
    """Yield the name and rows of each visible sheet."""
    import openpyxl

    with open_bytes(path) as stream:
        with _damage_reported(path), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles and extensions, which do not matter here.
            if sum(part.file_size for part in zipfile.ZipFile(stream).infolist()) > MAX_XLSX_BYTES:
                raise UserError(f"unpacks to more than the limit of {MAX_XLSX_BYTES:,} bytes. Save it as CSV.", path)
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                yield sheet.title, _sheet_rows(sheet, path)


@contextmanager
def _damage_reported(path: Path | str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # A damaged workbook makes openpyxl raise errors of nearly any type.
        raise UserError("the workbook is damaged. Open it in Excel and save it again as .xlsx.", path) from error


def _sheet_rows(sheet: Any, path: Path | str) -> Iterator[Row]:
    with _damage_reported(path):
        sheet.reset_dimensions()  # Some programs state a size of one cell.
        merged, uncalculated = _special_cells(sheet)
        spread: dict[int, tuple[int, str]] = {}
        rows, width, size = sheet.iter_rows(), 0, 0
        for number, row in enumerate(islice(rows, MAX_SHEET_ROWS), 1):
            if (size := size + (max(width, len(row)) if row else 0)) > MAX_SHEET_CELLS:
                message = f"a sheet has more than the limit of {MAX_SHEET_CELLS:,} cells. Delete unused columns."
                raise UserError(message, path, number)
            cells = ["" if cell.value is None else _shown(cell) for cell in row]
            for column in uncalculated.get(number, ()):
                cells[column] = UNCALCULATED
            while cells and not cells[-1]:
                cells.pop()
            if not cells:
                continue
            width = max(width, len(cells))
            cells += [""] * (width - len(cells))
            # A cell merged over several rows, such as one type for a run of names, belongs to each of them.
            spread.update({column: (last, cells[column]) for column, last in merged.get(number, ()) if column < width})
            for column, (last, text) in spread.items():
                if number <= last:
                    cells[column] = text
            yield number, cells
        if next(rows, None) is not None:
            raise UserError(f"a sheet has more than the limit of {MAX_SHEET_ROWS:,} rows. Save it as CSV.", path)


def _special_cells(sheet: Any) -> tuple[dict[int, list[tuple[int, int]]], dict[int, list[int]]]:
    """What openpyxl's streaming reader leaves out, by row.

    First the column and last row of each merged range, then the columns of the formulas that have no value.
    """
    from openpyxl.utils import column_index_from_string

    merged: dict[int, list[tuple[int, int]]] = {}
    uncalculated: dict[int, list[int]] = {}
    with sheet._get_source() as source:
        text = b""
        while chunk := source.read(1 << 20):
            text = text[-_LONGEST_FORMULA:] + chunk
            for column, first, last in _MERGED_DOWN.findall(text):
                merged.setdefault(int(first), []).append((column_index_from_string(column.decode()) - 1, int(last)))
            for column, row, attributes, value in _NO_VALUE.findall(text) if b"<f" in text else ():
                if not (value and b't="str"' in attributes):
                    uncalculated.setdefault(int(row), []).append(column_index_from_string(column.decode()) - 1)
    return merged, uncalculated


def _shown(cell: Any) -> str:
    """Return a cell as the user sees it: 12 and not 12.0, and 0107 where the format pads with zeros."""
    value = cell.value
    if isinstance(value, str):
        return value.replace("_x000D_", "")
    if type(value) in (int, float) and value == int(value):
        pattern = cell.number_format
        return str(int(value)).zfill(0 if pattern.strip("0") else len(pattern))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def html_rows(text: str, path: Path | str) -> list[Row]:
    """Return the rows of the tables in an HTML page, numbered as a spreadsheet shows them."""
    parser = _TableParser()
    with _damage_reported(path):
        parser.feed(_escape_stray_brackets(text))
        parser.close()
    return [(number, ["".join(cell).strip() for cell in row]) for number, row in enumerate(parser.rows, 1)]


def _escape_stray_brackets(text: str) -> str:
    """Websites write `LC50<LD50` as it is. A `<` opens a tag only if the tag is well formed and is closed somewhere."""
    closed = _UNCLOSED_TAGS | {name.lower() for name in re.findall(r"</([\w:-]+)\s*>", text)}

    def escaped(tag: re.Match[str]) -> str:
        name = (tag[1] or "").lower()
        is_tag = name in _TABLE_TAGS or (name in closed and _ATTRIBUTES.fullmatch(tag[2]))
        return tag[0] if is_tag or tag[0] in ("<!", "<?") else "&lt;" + tag[0][1:]

    return _HTML_TAG.sub(escaped, text)


class _TableParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[list[str]]] = []
        self.cell: list[str] | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th") and self.rows:
            self.cell = []
            self.rows[-1].append(self.cell)
        elif tag == "br":
            self.handle_data("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "tr", "table"):
            self.cell = None

    def handle_data(self, data: str) -> None:
        if self.cell is not None:
            self.cell.append(data)
