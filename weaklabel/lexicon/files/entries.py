"""The rows of a dictionary file: `term [TAB type [TAB canonical name]]`, or any columns under a header."""

import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from weaklabel.errors import UserError
from weaklabel.io.tables import read_rows, unguard_cell
from weaklabel.lexicon.files.headers import find_columns
from weaklabel.lexicon.files.raw_names import RAW_LINE, split_names
from weaklabel.lexicon.files.sheets import Sheet, header_columns, is_kept, read_sheets
from weaklabel.lexicon.types import BLOCKED, type_name
from weaklabel.limits import MAX_TERM_LENGTH
from weaklabel.progress import log

_NUMBER = re.compile(r"[0-9][0-9.,]*(-.*)?")
_BUILD_HINT = "`weaklabel dict build` turns a raw list into a dictionary."


class Entry(NamedTuple):
    """One row of a dictionary. `canonical` is empty if the row gives none."""

    term: str
    type: str
    canonical: str
    line: int


def read_entries(path: Path | str, type: str | None = None, encoding: str | None = None) -> list[Entry]:
    """Read a dictionary, with its terms as written. `type`, if given, types every row except those of type O."""
    forced = None if type is None else type_name(type)
    entries = [entry for sheet in read_sheets(path, encoding) for entry in _entries(sheet, forced, path)]
    if not entries and not _is_review(path, encoding):
        raise UserError("the dictionary has no terms. Write one on each line.", path)
    if [entry.term for entry in entries[:3]] in (["0", "1", "2"], ["1", "2", "3"]) and (
        forced or len({entry.type for entry in entries[:3]}) == 3
    ):
        message = f"the first column holds row numbers. Name the columns in a header (id, term, type). {_BUILD_HINT}"
        raise UserError(message, path, entries[0].line)
    if raw := next((entry for entry in entries[:1000] if RAW_LINE.search(entry.term)), None):
        log.warning("%s, line %d: %r is matched just as it is written. %s", path, raw.line, raw.term, _BUILD_HINT)
    return entries


def _entries(sheet: Sheet, forced: str | None, path: Path | str) -> list[Entry]:
    columns = header_columns(sheet.header, path) if sheet.header else {"term": 0, "type": 1, "canonical": 2}
    width = len(sheet.header) if sheet.header else 3
    # A column that is absent reads from an empty cell added past the end of each row.
    term_at, type_at, canonical_at, alias_at, keep_at = (
        columns.get(role, width) for role in ("term", "type", "canonical", "alias", "keep")
    )
    blanks = [""] * (width + 1)
    types: dict[str, str] = {}
    entries = []
    line = untyped = None
    try:
        for line, cells in sheet.rows:
            if len(cells) > width and "".join(cells[width:]).strip():
                raise UserError(
                    f"the row has {len(cells)} cells, not {width}. Put quotes around a term that holds the separator, "
                    f"or name the columns in a header (term, type). {_BUILD_HINT}"
                )
            cells += blanks
            term, raw_type, canonical = cells[term_at].strip(), cells[type_at], cells[canonical_at].strip()
            if not 0 < len(term) <= MAX_TERM_LENGTH or "\n" in term or "\t" in term:
                raise UserError(_term_fault(term))
            if "'" in term or "'" in canonical:
                term, canonical = unguard_cell(term), unguard_cell(canonical)
            if (kind := types.get(raw_type)) is None:
                kind = types[raw_type] = row_type(raw_type, forced, sheet.default_type)
                untyped = untyped or (None if raw_type.strip() else Entry(term, kind, canonical, line))
            if cells[keep_at] and (kept := is_kept(cells[keep_at])) is not True:
                if kept is None:
                    continue
                kind, canonical = BLOCKED, ""
            entries.append(Entry(term, kind, canonical, line))
            if cells[alias_at]:
                aliases = split_names(cells[alias_at])
                if faulty := [alias for alias in aliases if len(alias) > MAX_TERM_LENGTH]:
                    raise UserError(_term_fault(faulty[0]))
                entries += [Entry(alias, kind, canonical or term, line) for alias in aliases]
    except UserError as error:
        raise (error if error.path else UserError(error.message, path, line)) from None
    if untyped and not forced and any(raw.strip() and kind != BLOCKED for raw, kind in types.items()):
        message = "%s, line %d: %r has no type, unlike other rows, and is read as %s. Put # before a title."
        log.warning(message, path, untyped.line, untyped.term, untyped.type)
    return entries


def row_type(cell: str, forced: str | None, default: str) -> str:
    """The type of a row, from its own cell, the type given for the file, or the file's name."""
    raw = cell.strip()
    if not raw:
        return forced or type_name(default)
    if _NUMBER.fullmatch(raw) and (not forced or "-" in raw):
        if raw == "0":
            raise UserError(f"0 is not a type. Write the letter O to block a phrase. If this is a count: {_BUILD_HINT}")
        raise UserError(
            f"{raw[:40]!r} is not a type. Put quotes around a term that holds a comma, such as 2,4-D. "
            f"If this column holds counts: {_BUILD_HINT}"
        )
    name = type_name(unguard_cell(raw))
    return name if name == BLOCKED else forced or name


def _term_fault(term: str) -> str:
    if not term:
        return "the row has no term. Fill it in, or delete the row."
    if len(term) > MAX_TERM_LENGTH:
        return f"the term is longer than the limit of {MAX_TERM_LENGTH} characters. Is this file a word list?"
    return "the term holds a tab or a line break. Write one term in a cell, and look for a stray quote."


def _is_review(path: Path | str, encoding: str | None) -> bool:
    """A sheet from `suggest` may have nothing to add, and the command that it printed must still run."""
    return any("keep" in find_columns(cells) for _, cells in islice(read_rows(path, encoding), 1))
