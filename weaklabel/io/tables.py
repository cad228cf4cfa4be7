"""Reading tables as people save them: their rows and their header."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from weaklabel.bundled_files import bundled
from weaklabel.errors import UserError
from weaklabel.io.delimited import HEADER_SEARCH_ROWS, Row, Table, split_table
from weaklabel.io.text_files import file_format, open_bytes, read_line_blocks, read_text
from weaklabel.io.workbooks import UNCALCULATED, UNCALCULATED_MESSAGE, html_rows, read_xlsx
from weaklabel.progress import log

WORKBOOK_FORMATS = (".xlsx", ".xlsm", ".xls")
TABLE_FORMATS = (".csv", ".tsv", *WORKBOOK_FORMATS)

HEADINGS = tomllib.loads(bundled("dictionaries/headings.toml").read_text("utf-8"))

# How many rows may stand above a table without looking like titles.
TITLE_ROWS = 3
_HEADER_SEARCH_COLUMNS = 1000

# Quotes already in front count too, so that guarding can always be undone.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")


class HeadedRows(NamedTuple):
    """A table cut at its header. Without one, all rows are `below`."""

    above: list[Row]
    header: Row | None
    below: Iterator[Row]


def read_rows(path: Path | str, encoding: str | None = None) -> Iterator[Row]:
    """Yield the line number and cells of each row that is not blank, sheet after sheet."""
    for table in read_tables(path, encoding):
        for line, cells in filter(is_filled, table.rows):
            if UNCALCULATED in cells:
                raise UserError(UNCALCULATED_MESSAGE, path, line)
            yield line, cells


def read_tables(
    path: Path | str,
    encoding: str | None = None,
    is_heading: Callable[[str], bool] | None = None,
    *,
    lenient: bool = False,
) -> Iterator[Table]:
    """Yield a file's tables. `is_heading` knows the column names that the caller expects.

    A workbook's cell may be `UNCALCULATED`, which the caller must refuse if it uses that cell.
    """
    suffix = file_format(path)
    if suffix in WORKBOOK_FORMATS:
        # The name says little: websites export HTML, and even plain text, as .xls.
        with open_bytes(path) as stream:
            start = stream.read(64)
        if start.startswith(b"\xd0\xcf\x11\xe0"):
            raise UserError("this workbook is in the old .xls format or has a password. Save it as plain .xlsx.", path)
        if start.startswith(b"PK") or suffix != ".xls":
            yield from (Table(name, rows) for name, rows in read_xlsx(path))
            return
        if start.lstrip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n").startswith(b"<"):
            yield Table("", iter(html_rows(read_text(path, encoding), path)))
            return
    lines = chain.from_iterable(read_line_blocks(path, encoding, lenient=lenient))
    yield split_table(lines, suffix, is_heading)


def is_filled(row: Row) -> bool:
    """Tell whether any cell holds more than white space."""
    return any(map(str.strip, row[1]))


def split_header(rows: Iterator[Row], is_heading: Callable[[str], bool]) -> HeadedRows:
    """Find the header among the first filled rows."""
    top = list(islice(filter(is_filled, rows), HEADER_SEARCH_ROWS))
    widths = [len(filled_cells(cells)) for _, cells in top]
    most, found = 0, None
    for position, (_, cells) in enumerate(top):
        headings = sum(map(is_heading, cells[:_HEADER_SEARCH_COLUMNS]))
        above = [width for width, row in zip(widths, top[:position], strict=False) if not row[1][0].startswith("#")]
        # A lone heading below rows of its own shape is a word of the data, such as the term "name".
        below_titles = all(width < widths[position] for width in above) or above in ([1], [1, 1])
        if headings > most and (headings > 1 or below_titles):
            most, found = headings, position
    if found is None:
        return HeadedRows([], None, chain(top, rows))
    return HeadedRows(top[:found], top[found], chain(top[found + 1 :], rows))


def filled_cells(cells: Sequence[str]) -> list[str]:
    """The cells that hold more than white space, stripped."""
    return [text for cell in cells if (text := cell.strip())]


def quoted(cells: Sequence[str]) -> str:
    """The first few cells, for a message."""
    filled = filled_cells(cells)
    return ", ".join(repr(cell[:30]) for cell in filled[:20]) + (", ..." if len(filled) > 20 else "")


def report_titles(rows: Sequence[Row], path: Path | str) -> None:
    """Tell the user which rows were taken for titles."""
    if rows:
        titles = quoted([" ".join(filled_cells(cells)) for _, cells in rows])
        log.info("%s, line %d: taken for a title, and not read: %s.", path, rows[0][0], titles)


def heading_key(cell: str) -> str:
    """Fold a column name's width, case, spaces and underscores."""
    return re.sub(r"[\s_\ufeff\u200b]+", "", unicodedata.normalize("NFKC", cell[:200])).casefold().strip("#*:")


def find_column(header: Sequence[str], names: Sequence[str]) -> int | None:
    """Return the position of the first of `names` in a header. `Year-年` answers to both of its halves."""
    keys = [heading_key(cell) for cell in header]
    for name in names:
        if name in header:
            return header.index(name)
        wanted = heading_key(name)
        if wanted in keys:
            return keys.index(wanted)
        for position, key in enumerate(keys):
            if not key.isascii() and wanted in key.split("-"):
                return position
    return None


def as_text(value: Any) -> str:
    """A value from JSON, Parquet or pandas as a cell's text."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    if isinstance(value, float) and value.is_integer():  # pandas turns whole numbers beside a gap into floats.
        return str(int(value))
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else str(value)


def frame_columns(frame: Any) -> list[tuple[str, list[Any]]]:
    """The name and values of each column of a DataFrame, with None for those that are missing."""
    return [(str(name), column.astype(object).where(column.notna(), None).tolist()) for name, column in frame.items()]


def guard_cell(text: str) -> str:
    """Put `'` before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguard_cell(text: str) -> str:
    """Undo `guard_cell`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def heading_pattern(section: str, name: str) -> re.Pattern[str]:
    """One expression of `dictionaries/headings.toml`."""
    return re.compile(HEADINGS[section][name], re.IGNORECASE)
