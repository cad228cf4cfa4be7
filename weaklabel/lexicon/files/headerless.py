"""A word list without a header: what its columns hold, judged by their cells."""

import re
from itertools import pairwise, takewhile
from operator import itemgetter

from weaklabel.errors import UserError
from weaklabel.io.delimited import Row
from weaklabel.io.tables import TITLE_ROWS, filled_cells, heading_pattern, quoted, report_titles
from weaklabel.lexicon.files.headed import chosen_column
from weaklabel.lexicon.files.layout import DEFAULT_COLUMNS, ListContext, Sheet, cell_at
from weaklabel.lexicon.files.plain_lists import names_on_one_line, plain_sheets
from weaklabel.lexicon.files.raw_names import NO_VALUE, has_chinese
from weaklabel.lexicon.types import BLOCKED, bundled_type, folded_type
from weaklabel.progress import log

_SAMPLE = 200
_COLUMNS = 50
# With more values than this, most of them used once, a column does not hold types.
_MANY_TYPES = 20
_NUMBER = re.compile(r"[-+(（]?[0-9][0-9.,]*[%)）、]?")
_USUAL_TYPE = heading_pattern("word_list", "usual_type")
_ADD_HEADER = "Add a header that names the columns (term, type, canonical, aliases)"


class _Column:
    """A sample of the filled cells of one column."""

    def __init__(self, rows: list[Row], position: int, forced_type: str | None) -> None:
        step = len(rows) // _SAMPLE + 1
        written, self.size = _written(rows[::step], position), len(rows)
        if len(written) < len(rows[::step]):  # A column with gaps may have all its cells between the sampled rows.
            written = _written(rows, position)
            self.size, written = len(written), written[:: len(written) // _SAMPLE + 1]
        self.is_empty = not filled_cells(written)
        self.follows_space = any(cell.startswith(" ") for cell in written)
        self.cells = cells = [cell for cell in filled_cells(written) if cell not in NO_VALUE]
        values = set(cells)
        self.distinct = len(values)
        self.is_numbers = 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells)
        self.is_chinese = 2 * sum(map(has_chinese, cells)) > len(cells)
        self.is_repetitive = 2 * len(values) <= len(cells)
        self.is_varied = len(values) > _MANY_TYPES and not self.is_repetitive
        types = {cell: bundled_type(cell) for cell in values}
        known = sum(bool(types[cell] or (forced_type and folded_type(cell) == forced_type)) for cell in cells)
        self.is_known_types = bool(cells) and (2 * known >= len(cells) or BLOCKED in types.values())
        self.is_capitals = bool(cells) and all(types[cell] or (cell.isascii() and cell.isupper()) for cell in values)
        self.is_usual_types = 2 * sum(bool(types[cell] or _USUAL_TYPE.fullmatch(cell)) for cell in cells) > len(cells)

    @property
    def names_types(self) -> bool:
        return self.is_known_types or self.is_capitals

    @property
    def is_types(self) -> bool:
        """A few values, repeated, are types too, unless they are jieba's parts of speech."""
        is_tags = all(len(cell) < 3 and cell.islower() for cell in self.cells)
        return self.names_types or (self.is_repetitive and not is_tags and not self.is_numbers)


def _written(rows: list[Row], position: int) -> list[str]:
    return [cell for _, cells in rows if len(cells) > position and (cell := cells[position])]


def headerless_sheets(rows: list[Row], separator: str, context: ListContext) -> list[Sheet]:
    """Read `term, type, canonical name`, unless the cells plainly show another order, row numbers or counts."""
    width = min(max(map(len, map(itemgetter(1), rows))), _COLUMNS)
    if width == 1 and len(rows) > 1 and context.column is None:
        return plain_sheets(rows, context)
    # Empty columns past the last one spare every rule below a check of the width.
    columns = [_Column(rows if at < width else [], at, context.forced_type) for at in range(width + 3)]
    if context.column is not None:
        return [_sheet(rows, columns, {"term": chosen_column(rows[0][1], width, context)}, context)]
    is_one_line = len(rows) == 1 and not any(column.names_types or column.is_numbers for column in columns)
    if is_one_line and (names := names_on_one_line(rows[0], context)):
        return plain_sheets(names, context)
    if all(column.is_empty for column in columns[1:]):
        return plain_sheets(rows, context)
    if _cuts_terms(separator, columns[0], columns[1], len(rows), context):
        return plain_sheets([(line, [separator.join(cells).rstrip(separator)]) for line, cells in rows], context)
    start = _first_column(columns, context)
    # Where the type comes first, a top row with one cell has no term, and is a title.
    titles = list(takewhile(lambda row: len(filled_cells(row[1])) == 1, rows[:TITLE_ROWS]))
    if titles and _is_type_first(_Column(rows[len(titles) :], start, context.forced_type), columns[start + 1]):
        report_titles(titles, context.path)
        return headerless_sheets(rows[len(titles) :], separator, context)
    if _is_type_first(columns[start], columns[start + 1]):
        log.info("%s: column %d is read as the type, and the next as the term.", context.path, start + 1)
        return [_sheet(rows, columns, {"type": start, "term": start + 1}, context)]
    return [_sheet(rows, columns, {"term": start}, context)]


def _cuts_terms(separator: str, first: _Column, second: _Column, lines: int, context: ListContext) -> bool:
    """Tell whether the separator is part of the lines' text, as in `leukemia, acute myeloid`."""
    if separator not in (",", "，", ";", "；") or first.is_chinese != second.is_chinese:
        return False
    if first.is_numbers or first.is_known_types or second.is_numbers or second.names_types:
        return False
    needs_no_types = bool(context.known_type) or second.is_varied
    if first.is_chinese:  # A spreadsheet writes an ASCII separator, and writes it on every line.
        is_typed_by_hand = not separator.isascii() or second.size < lines
        return is_typed_by_hand and not second.is_repetitive and (needs_no_types or context.raw)
    is_phrases = not second.is_repetitive and any(" " in cell for cell in second.cells)
    return separator == "," and second.follows_space and (needs_no_types or is_phrases)


def _first_column(columns: list[_Column], context: ListContext) -> int:
    """The first column after empty ones and row numbers. Numbers followed only by their types are terms."""
    start = next(at for at, column in enumerate(columns) if not column.is_empty)
    numbers, following = columns[start], columns[start + 1]
    if not numbers.is_numbers or not following.cells:
        return start
    digits = [int(found[0]) for cell in numbers.cells if (found := re.search("[0-9]{1,9}", cell))]
    counts_up = len(digits) > 1 and digits[0] <= 1 and all(before < after for before, after in pairwise(digits))
    if context.raw:
        return next((at for at, column in enumerate(columns) if column.cells and not column.is_numbers), start)
    if following.is_types:
        is_row_numbers = counts_up and bool(columns[start + 2].cells)
    else:
        is_row_numbers = not following.is_numbers and (counts_up or bool(context.known_type))
    return start + 1 if is_row_numbers else start


def _is_type_first(first: _Column, second: _Column) -> bool:
    if not first.cells or second.is_known_types or second.is_numbers or second.size < 0.9 * first.size:
        return False
    if first.is_known_types:
        return first.distinct <= second.distinct
    is_typed_in_capitals = second.is_capitals and not first.is_capitals  # As in `drug, CHEM`.
    if first.is_usual_types and not second.is_usual_types and not is_typed_in_capitals:
        return first.distinct <= second.distinct
    # A list has more terms than types, but one term may be listed under a few types.
    return first.distinct < second.distinct and not first.is_varied and not (second.is_capitals and second.distinct < 5)


def _sheet(rows: list[Row], columns: list[_Column], roles: dict[str, int], context: ListContext) -> Sheet:
    """Give roles to the columns after the terms."""
    term = roles["term"]
    second, third = columns[term + 1], columns[term + 2]
    if "type" in roles:
        roles["count" if second.is_numbers else "canonical"] = term + 1
    elif second.is_numbers and (context.raw or context.known_type or third.names_types):
        roles |= {"count": term + 1} | ({"type": term + 2} if third.names_types else {})
    elif _holds_types(second, context):
        roles |= {"type": term + 1, "count" if third.is_numbers else "canonical": term + 2}
    elif not context.raw and (second.is_chinese == columns[term].is_chinese or not context.known_type):
        raise UserError(
            f"columns {term + 1} and {term + 2} both seem to hold names ({quoted(filled_cells(rows[0][1])[:3])}). "
            f"{_ADD_HEADER}, or choose one with `weaklabel dict build --column`.",
            context.path,
            rows[0][0],
        )
    first = min(roles.values())
    width = len(columns) if context.raw else first + len(DEFAULT_COLUMNS)
    # Where the file has a type of its own, values that only may be types go unused.
    overruled = [at for at in [roles.get("type")] if at and context.forced_type and not columns[at].names_types]
    for at, column in enumerate(columns[:width]):
        if column.cells and (at in overruled or at not in roles.values()) and not column.is_numbers:
            example = next(cell for _, cells in rows if (cell := cell_at(cells, at)))
            advice = "Choose another with --column" if context.raw else _ADD_HEADER
            message = "%s: the terms are read from column %d, and column %d (%r) is not read. %s."
            log.warning(message, context.path, term + 1, at + 1, example[:30], advice)
        elif at == roles.get("count") and not context.raw:
            log.info("%s: column %d is taken for counts, which are not used.", context.path, at + 1)
    sheet = Sheet(rows, roles, context.default_type, width)
    _report_doubtful_roles(sheet, columns, context)
    return sheet


def _report_doubtful_roles(sheet: Sheet, columns: list[_Column], context: ListContext) -> None:
    """Say how a column is read if only its position, and nothing in its cells, gives it that role."""
    term, types, canonical = (sheet.columns.get(role, -1) for role in ("term", "type", "canonical"))
    doubts = []
    if types > term and not context.forced_type and not (columns[types].is_types or columns[types].is_usual_types):
        doubts.append((types, "type"))
    if canonical > term and (names := set(columns[canonical].cells)):
        # A canonical name is usually a term of the list too, and a remark is not.
        doubts += (
            [] if any(cell_at(cells, term) in names for _, cells in sheet.rows) else [(canonical, "canonical name")]
        )
    for at, role in doubts:
        if cells := next((cells for _, cells in sheet.rows if cell_at(cells, at)), None):
            message = "%s: column %d is read as the %s, so %r is that of %r. %s if that is wrong."
            log.info(message, context.path, at + 1, role, cells[at][:30], cells[term][:30], _ADD_HEADER)


def _holds_types(column: _Column, context: ListContext) -> bool:
    """Tell whether the column after the terms holds their types, as it does unless something speaks against it."""
    if column.is_types or not column.cells:
        return True
    if context.raw or (column.is_varied and not column.is_numbers):
        return False
    return not context.forced_type or all(cell.isascii() and cell.isalpha() and cell.istitle() for cell in column.cells)
