"""A word list's file as tables, each with its header, its rows and the name that types them."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from weaklabel.errors import UserError
from weaklabel.io.delimited import Row
from weaklabel.io.tables import heading_key, heading_pattern, read_tables, split_header
from weaklabel.lexicon.files.headers import find_columns, is_heading
from weaklabel.lexicon.types import BLOCKED, is_bundled_type, type_name
from weaklabel.limits import MAX_TERM_LENGTH
from weaklabel.progress import log

_UNNAMED_SHEET, _TITLE, _YES, _NO = (
    heading_pattern("word_list", name) for name in ("unnamed_sheet", "title", "yes", "no")
)


class Sheet(NamedTuple):
    """One table of a file. `default_type` is the unchecked name that types its rows when nothing else does."""

    header: list[str] | None
    rows: Iterator[Row]
    default_type: str


def read_sheets(path: Path | str, encoding: str | None = None, column: str | None = None) -> list[Sheet]:
    """Split a file into tables, without titles and `#` comments. `column` is one more heading to look for."""

    def knows(cell: str) -> bool:
        return is_heading(cell) or (column is not None and heading_key(cell) == heading_key(column))

    stem = Path(re.sub(r"(?i)\.gz$", "", Path(path).name)).stem
    sheets: dict[str, Sheet] = {}
    for table in read_tables(path, encoding, knows):
        # A workbook closes with its last sheet, so its rows cannot wait.
        header_row, rows = split_header(iter(list(table.rows)) if table.sheet else table.rows, knows)
        header = header_row[1] if header_row else None
        rows = _data_rows(rows, header)
        top = list(islice(rows, 2))
        if not header and len(top) == 2 and _TITLE.fullmatch("".join(top[0][1]).strip()[:MAX_TERM_LENGTH]):
            del top[0]
        if not header and len(top) == 2 and all(_starts_with_type(cells) for _, cells in top):
            header = ["type", "term", "canonical"]
        if top:
            sheets[table.sheet] = Sheet(header, chain(top, rows), stem)
    if any(sheet.header for sheet in sheets.values()):
        for name in [name for name, sheet in sheets.items() if not sheet.header and not is_bundled_type(name)]:
            log.warning("%s: sheet %r has no header, unlike the others, and was not read.", path, name)
            del sheets[name]
    for name, sheet in sheets.items():
        if is_bundled_type(name) or (len(sheets) > 1 and not _UNNAMED_SHEET.fullmatch(name)):
            sheets[name] = sheet._replace(default_type=name)
    return [part for sheet in sheets.values() for part in _by_column(sheet)]


def header_columns(header: list[str], path: Path | str) -> dict[str, int]:
    """Map roles to columns. If none is named for the terms, they are the only unknown column, or the aliases."""
    columns = find_columns(header)
    if "term" in columns:
        return columns
    unknown = [position for position, cell in enumerate(header) if cell.strip() and not is_heading(cell)]
    if len(unknown) == 1:
        return {**columns, "term": unknown[0]}
    if not unknown and "canonical" in columns:
        return {**columns, "term": columns["canonical"]}
    found = ", ".join(repr(cell[:20]) for cell in header[:20])
    raise UserError(f"the header ({found}) does not say which column holds the terms. Name it term or 名称.", path)


def is_kept(answer: str) -> bool | None:
    """Read a cell of the `keep` column. None stands for `?`, a row that nobody has decided on."""
    key = heading_key(answer)
    if not _YES.fullmatch(key) and not _NO.fullmatch(key) and key != "?":
        raise UserError(f"{answer[:40]!r} is not an answer in the keep column. Write yes, no or ?.")
    return None if key == "?" else bool(_YES.fullmatch(key))


def _data_rows(rows: Iterator[Row], header: list[str] | None) -> Iterator[Row]:
    for row in rows:
        cells = row[1]
        first = cells[0].lstrip() if cells else ""
        # Files joined together repeat their header.
        if (first[0] != "#" if first else any(map(str.strip, cells))) and cells != header:
            yield row


def _starts_with_type(cells: list[str]) -> bool:
    return len(cells) > 1 and is_bundled_type(cells[0]) and bool(cells[1].strip()) and not is_bundled_type(cells[1])


def _by_column(sheet: Sheet) -> list[Sheet]:
    """Split a table whose columns are headed by types, such as 害虫, 病害 and 农药, into one list for each."""
    first = next(sheet.rows)
    names = {position: cell for position, cell in enumerate(first[1]) if cell.strip()}
    types = {type_name(name) for name in names.values() if is_bundled_type(name)} - {BLOCKED}
    if sheet.header or len(types) < max(len(names), 2):
        return [sheet._replace(rows=chain([first], sheet.rows))]
    rows = list(sheet.rows)
    return [
        Sheet(None, iter([(line, [cells[at]]) for line, cells in rows if at < len(cells) and cells[at].strip()]), name)
        for at, name in names.items()
    ]
