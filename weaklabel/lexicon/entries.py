"""The rows of a dictionary file: `term [TAB type [TAB canonical name]]`, or any columns under a header."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from weaklabel.errors import UserError
from weaklabel.lexicon.headers import find_columns, is_heading
from weaklabel.lexicon.types import BLOCKED, is_bundled_type, type_name
from weaklabel.limits import MAX_TERM_LENGTH
from weaklabel.text.delimited import Row
from weaklabel.text.tables import heading_key, is_filled, read_tables, split_header, unguard_cell

_LOG = logging.getLogger("weaklabel")

_YES = {"", "yes", "y", "1", "true", "是", "√", "✓", "✔", "保留"}
_NO = {"no", "n", "0", "false", "x", "×", "✗", "否", "不", "删除", "刪除"}
_UNNAMED_SHEET = re.compile(r"(sheet|工作表|表)?\s*[0-9]*", re.IGNORECASE)
_TITLE = re.compile(
    r".*(名[录錄单單]|[词詞字]典|[词詞列览覽]表|清[单單]|\blist|\bdictionary)\W*([(（].*)?", re.IGNORECASE
)
_NUMBER = re.compile(r"[0-9][0-9.,]*(-.*)?")
_BUILD_HINT = "`weaklabel dict build` turns a raw list into a dictionary."


class Entry(NamedTuple):
    """One row of a dictionary. `canonical` is empty if the row gives none."""

    term: str
    type: str
    canonical: str
    line: int


class Sheet(NamedTuple):
    """One table of a file. `default_type` is the unchecked name that types its rows when nothing else does."""

    header: list[str] | None
    rows: Iterator[Row]
    default_type: str


def read_entries(path: Path | str, type: str | None = None, encoding: str | None = None) -> list[Entry]:
    """Read a dictionary, with its terms as written. `type`, if given, types every row except those of type O."""
    forced = None if type is None else type_name(type)
    entries = [entry for words in read_sheets(path, encoding) for entry in _entries(words, forced, path)]
    if not entries:
        raise UserError("the dictionary has no terms. Write one on each line.", path)
    return entries


def read_sheets(path: Path | str, encoding: str | None = None, column: str | None = None) -> list[Sheet]:
    """Split a file into tables, each with its header and its rows. `column` is one more heading to look for."""

    def knows(cell: str) -> bool:
        return is_heading(cell) or (column is not None and heading_key(cell) == heading_key(column))

    stem = Path(re.sub(r"(?i)\.gz$", "", Path(path).name)).stem
    sheets: dict[str, Sheet] = {}
    for table in read_tables(path, encoding, knows):
        # A workbook closes with its last sheet, so its rows cannot wait.
        header, rows = split_header(iter(list(table.rows)) if table.sheet else table.rows, knows)
        top = list(islice(rows, 2))
        if not header and len(top) == 2 and _TITLE.fullmatch("".join(top[0][1]).strip()[:MAX_TERM_LENGTH]):
            del top[0]
        if top:
            sheets[table.sheet] = Sheet(header[1] if header else None, chain(top, rows), stem)
    if any(words.header for words in sheets.values()):
        for sheet in [sheet for sheet, words in sheets.items() if not words.header and not is_bundled_type(sheet)]:
            _LOG.warning("%s: sheet %r has no header, unlike the others, and was not read.", path, sheet)
            del sheets[sheet]
    return [
        words._replace(default_type=sheet) if len(sheets) > 1 and not _UNNAMED_SHEET.fullmatch(sheet) else words
        for sheet, words in sheets.items()
    ]


def is_comment(cells: list[str]) -> bool:
    """Tell whether a row starts with `#`."""
    return cells[0].lstrip().startswith("#")


def _entries(words: Sheet, forced: str | None, path: Path | str) -> list[Entry]:
    header = words.header
    columns = find_columns(header) if header else {"term": 0, "type": 1, "canonical": 2}
    width = len(header) if header else 3
    if header and "term" not in columns:
        columns["term"] = _term_column(header, columns, path)
    # A column that is absent reads from an empty cell added past the end of each row.
    term_at, type_at, canonical_at = (columns.get(role, width) for role in ("term", "type", "canonical"))
    keep_at, blanks = columns.get("keep"), [""] * (width + 1)
    types: dict[str, str] = {}
    entries = []
    line = None
    try:
        for line, cells in words.rows:
            if ("#" in cells[0] and is_comment(cells)) or cells == header:
                continue
            if len(cells) > width and is_filled((line, cells[width:])):
                raise UserError(
                    f"the row has {len(cells)} cells, not {width}. Put quotes around a term that holds the separator, "
                    f"or name the columns in a header (term, type). {_BUILD_HINT}"
                )
            cells += blanks
            term, raw_type, canonical = cells[term_at].strip(), cells[type_at], cells[canonical_at].strip()
            if not term and not is_filled((line, cells)):
                continue
            if not 0 < len(term) <= MAX_TERM_LENGTH or "\n" in term or "\t" in term:
                raise UserError(_term_fault(term))
            if "'" in term or "'" in canonical:
                term, canonical = unguard_cell(term), unguard_cell(canonical)
            if (kind := types.get(raw_type)) is None:
                kind = types[raw_type] = _row_type(raw_type, forced, words.default_type)
            if keep_at is not None and (verdict := heading_key(cells[keep_at])) not in _YES:
                if verdict == "?":
                    continue
                if verdict not in _NO:
                    raise UserError(f"{cells[keep_at][:40]!r} is not an answer in the keep column. Write yes, no or ?.")
                kind, canonical = BLOCKED, ""
            entries.append(Entry(term, kind, canonical, line))
    except UserError as error:
        raise (error if error.path else UserError(error.message, path, line)) from None
    if not forced and len({bool(raw.strip()) for raw in types}) == 2:
        _LOG.warning("%s: rows with no type, unlike the others, are read as %s.", path, type_name(words.default_type))
    return entries


def _term_column(header: list[str], columns: dict[str, int], path: Path | str) -> int:
    """Find the terms under a header that does not name them: its only unknown column, or its aliases."""
    unknown = [position for position, cell in enumerate(header) if cell.strip() and not is_heading(cell)]
    if len(unknown) == 1:
        return unknown[0]
    if not unknown and "canonical" in columns:
        return columns.get("alias", columns["canonical"])
    found = ", ".join(repr(cell[:20]) for cell in header[:20])
    raise UserError(f"the header ({found}) does not say which column holds the terms. Name it term or 名称.", path)


def _row_type(raw: str, forced: str | None, default: str) -> str:
    if not raw.strip():
        return forced or type_name(default)
    if raw.strip() != "0" and _NUMBER.fullmatch(raw.strip()) and (not forced or "-" in raw):
        raise UserError(
            f"{raw[:40]!r} is not a type. Put quotes around a term that holds a comma, such as 2,4-D. "
            f"If this column holds counts: {_BUILD_HINT}"
        )
    if raw.strip() == "0":
        raise UserError("the type is the digit 0. Write the letter O to block a phrase.")
    name = type_name(raw)
    return name if name == BLOCKED else forced or name


def _term_fault(term: str) -> str:
    if not term:
        return "the row has no term. Fill it in, or delete the row."
    if len(term) > MAX_TERM_LENGTH:
        return f"the term is longer than the limit of {MAX_TERM_LENGTH} characters. Is this file a word list?"
    return "the term holds a tab or a line break. Write one term in a cell, and look for a stray quote."
