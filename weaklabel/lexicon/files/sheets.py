"""A word list's file, cut into sheets: without its titles and comments, and with a role for each column."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from weaklabel.errors import UserError
from weaklabel.io.delimited import Row
from weaklabel.io.tables import (
    HEADINGS,
    TITLE_ROWS,
    filled_cells,
    heading_key,
    heading_pattern,
    is_filled,
    quoted,
    read_tables,
    report_titles,
    split_header,
)
from weaklabel.io.text_files import file_format
from weaklabel.io.workbooks import UNCALCULATED, UNCALCULATED_MESSAGE
from weaklabel.lexicon.files.headed import headed_sheets
from weaklabel.lexicon.files.headerless import headerless_sheets
from weaklabel.lexicon.files.headers import heading_type, is_heading, read_heading
from weaklabel.lexicon.files.layout import ListContext, Sheet, cell_at
from weaklabel.lexicon.files.spacy_patterns import PATTERN_FORMATS, pattern_sheet
from weaklabel.lexicon.types import bundled_type
from weaklabel.limits import MAX_TERM_LENGTH
from weaklabel.progress import log

_UNNAMED_SHEET, _NOTES_SHEET = (heading_pattern("word_list", key) for key in ("unnamed_sheet", "notes_sheet"))
_TITLE, _CAPTION, _TOTAL = (heading_pattern("word_list", key) for key in ("title", "caption", "total"))
_NUMBER = re.compile(r"[0-9][0-9.,\s]*%?")
_HEADER_WORDS = {form for word in HEADINGS["later_header"]["words"] for form in (word, word.title(), word.upper())}

# A header, or None, and the rows below it.
_Part = tuple[list[str] | None, list[Row]]


def read_sheets(context: ListContext, encoding: str | None = None) -> list[Sheet]:
    """Read the file at `context.path`."""
    path = context.path
    if file_format(path) in PATTERN_FORMATS:
        return [pattern_sheet(path, encoding)]
    if file_format(path) == ".parquet":
        raise UserError("a word list cannot be a Parquet file. Save it as .tsv, .csv or .xlsx.", path)

    def is_known_heading(cell: str) -> bool:
        column = context.column or ""
        return is_heading(cell) or (not column.isdecimal() and heading_key(cell) == heading_key(column) != "")

    tables = [
        (table, parts)
        for table in read_tables(path, encoding, is_known_heading)
        if (parts := _parts(table.rows, is_known_heading, path))
    ]
    if len(tables) > 1:
        has_headers = any(header for _, parts in tables for header, _ in parts)
        tables = [(table, parts) for table, parts in tables if _is_list(table.sheet, parts, has_headers, path)]
    stem = Path(re.sub(r"(?i)\.gz$", "", path.name)).stem
    sheets = []
    for table, parts in tables:
        is_named = bundled_type(table.sheet) or (len(tables) > 1 and not _UNNAMED_SHEET.fullmatch(table.sheet))
        own = replace(context, default_type=table.sheet if is_named else stem)
        for header, rows in parts:
            found = headed_sheets(header, rows, own) if header else headerless_sheets(rows, table.separator, own)
            if table.sheet:
                _refuse_uncalculated(found, path)
            sheets += found
    return sheets


def _is_list(name: str, parts: list[_Part], has_headers: bool, path: Path) -> bool:
    """Of several sheets, one with no header holds notes if its name says so, or if others have headers."""
    if bundled_type(name) or any(header for header, _ in parts) or not (has_headers or _NOTES_SHEET.fullmatch(name)):
        return True
    log.warning("%s: sheet %r has no header, and was taken for notes. To read it, add the heading term.", path, name)
    return False


def _parts(table: Iterator[Row], is_known_heading: Callable[[str], bool], path: Path) -> list[_Part]:
    """Cut a table at each header. Lists that were joined into one file have several, or terms above the first."""
    above, header_row, below = split_header(table, is_known_heading)
    above, rows = _uncommented(above), _uncommented(below)
    if header_row:
        header: list[str] | None = header_row[1]
        parts = _parts_above(above, header_row[1], is_known_heading, path)
    else:
        parts, (header, rows) = [], _below_titles(rows, path)
    if len(rows) > 1 and _is_total(rows[-1][1]):
        line, cells = rows.pop()
        log.info("%s, line %d: taken for a total, and not read: %s.", path, line, quoted(cells))
    start = 0
    candidates = [at for at, (_, cells) in enumerate(rows) if cells == header or not _HEADER_WORDS.isdisjoint(cells)]
    for position in candidates:
        line, cells = rows[position]
        if cells != header:
            if not _is_later_header(cells, header):
                continue
            log.info("%s, line %d: taken for a header: %s.", path, line, quoted(cells))
        parts.append((header, rows[start:position]))
        header, start = cells, position + 1
    parts.append((header, rows[start:] if start else rows))
    # A sheet from `suggest` may have nothing to add, and is a dictionary all the same.
    return [(top, rows) for top, rows in parts if rows or "keep" in _roles(top or [])]


def _uncommented(rows: Iterable[Row]) -> list[Row]:
    """The filled rows that are no comments. Most have a first cell, which settles both questions."""
    return [row for row in rows if (first[0] != "#" if row[1] and (first := row[1][0].lstrip()) else is_filled(row))]


def _roles(cells: list[str]) -> list[str]:
    return [heading.role for cell in cells if (heading := read_heading(cell))]


def _is_later_header(cells: list[str], header: list[str] | None) -> bool:
    """`term, type` is a header. `type, KEYWORD` is the term "type", and so is `type` on its own."""
    roles = _roles(cells)
    if len(filled_cells(cells)) == 1:
        return roles == ["term"] and header is None
    return len(roles) > 1 and "term" in roles


def _parts_above(
    rows: list[Row], header: list[str], is_known_heading: Callable[[str], bool], path: Path
) -> list[_Part]:
    """Sort the rows above the header into titles and terms."""
    width = len(filled_cells(header))

    def is_title_row(cells: list[str]) -> bool:
        filled = filled_cells(cells)
        if len(filled) > 1 and any(map(bundled_type, filled)):
            return False
        if len(filled) < width:
            return len(rows) <= TITLE_ROWS or _is_caption(filled[0])
        return width == 1 and (_is_caption(filled[0]) or bool(heading_type(filled[0])))

    count = next((at for at, (_, cells) in enumerate(rows) if not is_title_row(cells)), len(rows))
    report_titles(rows[:count], path)
    parts = _parts(iter(rows[count:]), is_known_heading, path) if rows[count:] else []
    # Rows of the header's own shape are taken to have its columns.
    return [(top or (header if _fits(part, header) else None), part) for top, part in parts]


def _fits(rows: list[Row], header: list[str]) -> bool:
    types = [heading is not None and heading.role == "type" for heading in map(read_heading, header)]
    return all(
        len(cells) == len(header) > 1 and all(types[at] for at, cell in enumerate(cells) if bundled_type(cell))
        for _, cells in rows
    )


def _below_titles(rows: list[Row], path: Path) -> _Part:
    """With no heading in sight: drop the titles, and find a header that is made of types, such as 害虫, 病害."""
    top = [filled_cells(cells) for _, cells in rows[: TITLE_ROWS + 1]]
    lone = next((at for at, cells in enumerate(top) if len(cells) > 1), len(top))
    header = rows[lone][1] if lone < len(top) and _names_types(top[lone]) else None
    if header:
        count = lone
    else:
        # Above rows that all have several cells, a row with one needs less to pass for a title.
        stands_out = 0 < lone < len(top) and all(len(filled_cells(cells)) > 1 for _, cells in rows[lone:])
        is_title = _is_caption if stands_out else _is_title
        count = len(list(takewhile(is_title, (cells[0] for cells in top[: min(lone, len(rows) - 1)]))))
    report_titles(rows[:count], path)
    return header, rows[count + bool(header) :] if count or header else rows


def _names_types(cells: list[str]) -> bool:
    """`host, pest` is a header, and `host, PEST` is a term with its type."""
    types = [heading_type(cell) for cell in cells]
    return len(set(types) - {None}) > 1 and all(types[:2]) and (cells[0].isupper() or not cells[1].isupper())


def _is_title(text: str) -> bool:
    return bool(_TITLE.fullmatch(text[:MAX_TERM_LENGTH]))


def _is_caption(text: str) -> bool:
    return _is_title(text) or bool(_CAPTION.fullmatch(text[:MAX_TERM_LENGTH]))


def _is_total(cells: list[str]) -> bool:
    word, *sums = filled_cells(cells)
    return bool(sums and _TOTAL.fullmatch(heading_key(word)) and all(map(_NUMBER.fullmatch, sums)))


def _refuse_uncalculated(sheets: list[Sheet], path: Path) -> None:
    for sheet in sheets:
        used = [at for role, at in sheet.columns.items() if role != "number"]
        for line, cells in sheet.rows:
            if UNCALCULATED in cells and any(cell_at(cells, at) == UNCALCULATED for at in used):
                raise UserError(UNCALCULATED_MESSAGE, path, line)
