"""The rows of a raw word list, whatever its columns."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from weaklabel.errors import UserError
from weaklabel.io.tables import unguard_cell
from weaklabel.lexicon.files.entries import canonical_name, is_kept, row_type
from weaklabel.lexicon.files.layout import ListContext, Sheet
from weaklabel.lexicon.files.raw_names import DITTO, parse_cell, split_names
from weaklabel.lexicon.types import REJECTED
from weaklabel.limits import MAX_NAMES_CELL_LENGTH

# 1.200 and 1 200, as spreadsheets write 1,200 in other locales.
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:[.\s][0-9]{3})+")


class RawRow(NamedTuple):
    """A main name and its aliases. `fault`, if any, says why the row is of no use."""

    names: list[str]
    type: str
    canonical: str
    frequency: int | None
    source: str
    line: int
    fault: str = ""


def raw_rows(sheet: Sheet, context: ListContext) -> Iterator[RawRow]:
    """Yield the rows of one sheet of a raw list."""
    kind = canonical = ""
    for line, cells in sheet.rows:
        values = {role: unguard_cell(cells[at].strip()) for role, at in sheet.columns.items() if at < len(cells)}
        try:
            kept = is_kept(values.get("keep", ""))
            if kept is False and values.get("term"):  # As it is written: to reject 桃、杏 is not to reject 桃.
                yield RawRow([values["term"]], REJECTED, "", None, values.get("source", ""), line)
                continue
            if not (kind and values.get("type") in DITTO):
                kind = row_type(values.get("type", ""), context.forced_type, sheet.default_type)
        except UserError as error:
            raise UserError(error.message, context.path, line) from None
        canonical = canonical_name(values.get("canonical", ""), canonical)
        names, frequency, fault = _names(values, sheet.exact)
        fault = fault or ("undecided" if kept is None else "")
        yield RawRow(names, kind, canonical, frequency, values.get("source", ""), line, fault)


def _names(values: dict[str, str], exact: bool) -> tuple[list[str], int | None, str]:
    """A row's names, their count, and the row's fault, if any."""
    cell, aliases = values.get("term", ""), values.get("alias", "")
    if len(cell) + len(aliases) > MAX_NAMES_CELL_LENGTH:
        return [cell[:40]], None, "too long"
    names, frequency = ([cell], None) if exact else parse_cell(cell)
    if count := values.get("count"):
        with suppress(ValueError, OverflowError):  # A row with no readable count is never rare.
            frequency = int(re.sub(r"\D", "", count) if _GROUPED.fullmatch(count) else float(count.replace(",", "")))
    if not names:
        return [cell], None, "no name"
    return names + (split_names(aliases) if aliases else []), frequency, ""
