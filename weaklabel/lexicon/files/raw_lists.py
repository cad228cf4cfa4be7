"""The rows of a raw word list, whatever its columns."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from weaklabel.errors import UserError
from weaklabel.io.tables import find_column, unguard_cell
from weaklabel.lexicon.files.entries import row_type
from weaklabel.lexicon.files.headers import find_columns
from weaklabel.lexicon.files.raw_names import parse_cell, split_names
from weaklabel.lexicon.files.sheets import Sheet, header_columns, is_kept, read_sheets
from weaklabel.lexicon.types import BLOCKED, is_bundled_type, type_name
from weaklabel.limits import MAX_NAMES_CELL_LENGTH
from weaklabel.progress import log

_SAMPLE_ROWS = 200


class RawRow(NamedTuple):
    """A main name and its aliases. `fault`, if any, says why the row is of no use."""

    names: list[str]
    type: str
    canonical: str
    frequency: int | None
    source: str
    line: int
    fault: str = ""


def read_raw_rows(path: Path, type: str | None, column: str | None, encoding: str | None) -> Iterator[RawRow]:
    """Yield a list's rows. `column` is the heading of the names, or its number from 1."""
    forced = None if type is None else type_name(type)
    heading = None if column is None or column.isdecimal() else column
    for sheet in read_sheets(path, encoding, heading):
        top = list(islice(sheet.rows, _SAMPLE_ROWS))
        columns = _columns(sheet, [cells for _, cells in top], column, path)
        for line, cells in chain(top, sheet.rows):
            values = {role: cells[at].strip() for role, at in columns.items() if at < len(cells)}
            try:
                yield _row(values, row_type(values.get("type", ""), forced, sheet.default_type), line)
            except UserError as error:
                raise UserError(error.message, path, line) from None


def _row(values: dict[str, str], kind: str, line: int) -> RawRow:
    cell, aliases, canonical, source = (
        unguard_cell(values.get(role, "")) for role in ("term", "alias", "canonical", "source")
    )
    if len(cell) + len(aliases) > MAX_NAMES_CELL_LENGTH:
        return RawRow([cell[:40]], kind, "", None, source, line, "too long")
    names, frequency = parse_cell(cell)
    if count := values.get("count"):
        with suppress(ValueError, OverflowError):  # A row with no readable count is never rare.
            frequency = int(float(count.replace(",", "")))
    kept = is_kept(values["keep"]) if "keep" in values else True
    if kept is None or not names:
        return RawRow(names or [cell], kind, "", None, source, line, "undecided" if names else "no name")
    names += split_names(aliases) if aliases else []
    return RawRow(names, kind if kept else BLOCKED, canonical, frequency, source, line)


def _columns(sheet: Sheet, top: list[list[str]], column: str | None, path: Path) -> dict[str, int]:
    width = max(map(len, top), default=1)
    chosen = None
    if column is not None:
        chosen = int(column[:9]) - 1 if column.isdecimal() else find_column(sheet.header or [], [column])
        if chosen is None or not 0 <= chosen < width:
            found = ", ".join(repr(cell[:20]) for cell in (sheet.header or next(iter(top), []))[:20])
            raise UserError(f"there is no column {column!r} (found: {found}). Give a heading or a number.", path)
    if sheet.header and chosen is None:
        return header_columns(sheet.header, path)
    if sheet.header and chosen is not None:
        return {role: at for role, at in find_columns(sheet.header).items() if at != chosen} | {"term": chosen}
    return _guess_columns(top, width, chosen, path)


def _guess_columns(top: list[list[str]], width: int, chosen: int | None, path: Path) -> dict[str, int]:
    """With no header, the names are the first column of words. A count, or a type and a canonical name, may follow."""
    filled = [[row[at].strip() for row in top if at < len(row) and row[at].strip()] for at in range(min(width, 50))]
    is_words = [2 * sum(any(map(str.isalpha, cell)) for cell in cells) > len(cells) for cells in filled]
    term = chosen if chosen is not None else is_words.index(True) if any(is_words) else 0
    columns = {"term": term}
    following = filled[term + 1] if term + 1 < len(filled) else []
    if following and not is_words[term + 1]:
        columns["count"] = term + 1
    elif following and _are_types(following):
        columns |= {"type": term + 1, "canonical": term + 2}
        if term + 2 < len(filled) and not is_words[term + 2]:
            columns["count"] = columns.pop("canonical")
    if chosen is None and any(words and at not in columns.values() for at, words in enumerate(is_words)):
        log.info("%s: the names are taken from column %d. Choose another with --column.", path, term + 1)
    return columns


def _are_types(cells: list[str]) -> bool:
    if all(is_bundled_type(cell) or (cell.isascii() and cell.isupper()) for cell in cells):
        return True
    # A few values, repeated, are types, unless they are jieba's parts of speech.
    return 2 * len(set(cells)) <= len(cells) and not all(len(cell) < 3 and cell.islower() for cell in cells)
