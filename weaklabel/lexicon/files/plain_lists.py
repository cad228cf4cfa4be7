"""A word list with one column, as people type it: on one line, under the names of types, or with spaces for tabs."""

import re

from weaklabel.io.delimited import Row
from weaklabel.io.tables import filled_cells, quoted
from weaklabel.lexicon.files.layout import DEFAULT_COLUMNS, ListContext, Sheet
from weaklabel.lexicon.files.raw_names import has_chinese, marks_aliases, split_names
from weaklabel.lexicon.types import BLOCKED, bundled_type, folded_type
from weaklabel.progress import log

# 害虫, 害虫：, 【害虫】, 一、害虫 and `[pests]`. Names may follow a colon.
_SECTION = re.compile(
    r"(?:[一二三四五六七八九十]+、|[(（][一二三四五六七八九十]+[)）])?[\s\[【]*([\w ]{1,30})[\]】]?\s*(?:[:：](.*))?"
)
_SAMPLE = 200


def plain_sheets(rows: list[Row], context: ListContext) -> list[Sheet]:
    """One sheet, or one for each type whose name stands above its terms."""
    if _has_types_after_spaces(rows):
        rows = [(line, cells[0].strip().rsplit(maxsplit=1)) for line, cells in rows]
    return _sections(rows, context) or [Sheet(rows, DEFAULT_COLUMNS, context.default_type)]


def names_on_one_line(row: Row, context: ListContext) -> list[Row]:
    """The names of a list typed on one line, a row for each. Empty if the line may be a single entry."""
    line, cells = row[0], filled_cells(row[1])
    if (1 < len(cells) <= len(DEFAULT_COLUMNS) and not context.known_type) or _section(cells[0], context):
        return []
    if context.raw and any(map(marks_aliases, cells)):
        return []
    names = [name for cell in cells for name in _listed_names(cell)]
    # Two parts may be one English term with a comma, or to `dict build` a name and its alias.
    if len(names) < (2 if all(map(has_chinese, names)) and not context.raw else 3):
        return []
    log.info("%s: its one line is read as a list of %d terms.", context.path, len(names))
    return [(line, [name]) for name in names]


def _listed_names(text: str) -> list[str]:
    return [name for part in re.split(r",\s+(?![0-9])", text) for name in split_names(part)]


def _has_types_after_spaces(rows: list[Row]) -> bool:
    """`油松 PLANT` on every line. In `Dutch elm disease` and `vitamin C`, the last word is part of the term."""
    types = []
    for _, cells in rows[:: len(rows) // _SAMPLE + 1]:
        *words, last = cells[0].split() or [""]
        is_capitals = last.isascii() and last.isupper()
        if not words or not (is_capitals or has_chinese(last)):
            return False
        if not bundled_type(last) and not (is_capitals and len(last) > 1 and has_chinese(words[-1])):
            return False
        types.append(last)
    return any(map(bundled_type, types)) or 2 * len(set(types)) <= len(types)


def _section(cell: str, context: ListContext) -> tuple[str, str] | None:
    """If a line names a type: that type, and what follows it on the line."""
    if not (found := _SECTION.fullmatch(cell.strip())):
        return None
    own = context.forced_type or folded_type(context.default_type)
    is_own = own.removesuffix("S") == folded_type(found[1]).removesuffix("S")
    kind = bundled_type(found[1]) or (own if is_own else None)
    return (kind, found[2] or "") if kind and kind != BLOCKED else None


def _sections(rows: list[Row], context: ListContext) -> list[Sheet]:
    """Empty unless the list starts with the name of a type."""
    if not _section(rows[0][1][0], context):
        return []
    sheets: list[Sheet] = []
    headings = []
    for line, cells in rows:
        if section := _section(cells[0], context):
            headings.append(cells[0].removesuffix(section[1]))
            sheets.append(Sheet([(line, [name]) for name in _listed_names(section[1])], DEFAULT_COLUMNS, section[0]))
        else:
            sheets[-1].rows.append((line, cells))
    types = [sheet.default_type for sheet in sheets]
    # A heading has terms below it, and a list of a known type has a heading for that type.
    if not all(sheet.rows for sheet in sheets[:2]) or context.known_type not in (None, *types):
        return []
    log.info("%s: taken for the names of types, not for terms: %s.", context.path, quoted(headings))
    if others := [kind for kind in types if context.forced_type not in (None, kind)]:
        log.warning("%s: only %s was asked for. Not read: %s.", context.path, context.forced_type, ", ".join(others))
    return [sheet for sheet in sheets if sheet.default_type not in others]
