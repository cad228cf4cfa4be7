"""The sheet that `suggest` writes. A later run adds rows to it, and keeps the user's answers and changes."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from weaklabel.io.delimited import HEADER_SEARCH_ROWS
from weaklabel.io.replacing import OutputKind
from weaklabel.io.table_writing import WORD_LIST_SUFFIXES, write_word_list
from weaklabel.io.tables import find_column, guard_cell, read_tables, unguard_cell
from weaklabel.io.xlsx_writing import extend_xlsx
from weaklabel.text.normalizer import Normalizer
from weaklabel.training.suggestions import SUGGESTION_HEADER, Suggestion


class _Sheet(NamedTuple):
    """An earlier sheet of suggestions, in which columns may have been moved, added or deleted."""

    name: str
    rows: list[list[str]]
    columns: dict[str, int]
    terms: list[str]

    def row(self, suggestion: Suggestion) -> list[str]:
        cells = [""] * max(map(len, self.rows[:HEADER_SEARCH_ROWS]))
        for heading, value in zip(SUGGESTION_HEADER, suggestion.row(), strict=True):
            if heading in self.columns:
                cells[self.columns[heading]] = value
        return cells


def _earlier_sheets(path: Path) -> Iterator[_Sheet]:
    """Sheets with other columns, such as notes, are passed over."""
    for table in read_tables(path) if path.is_file() and path.stat().st_size else ():
        rows = [list(map(unguard_cell, cells)) for _, cells in table.rows]
        for number, header in enumerate(rows[:HEADER_SEARCH_ROWS]):
            columns = {name: at for name in SUGGESTION_HEADER if (at := find_column(header, [name])) is not None}
            # A dictionary can have the first three columns too.
            if columns.keys() > {"term", "type", "keep"}:
                terms = [row[columns["term"]].strip() for row in rows[number + 1 :] if len(row) > columns["term"]]
                yield _Sheet(table.sheet, rows, columns, terms)
                break


def _holds_suggestions(path: Path) -> bool:
    return any(_earlier_sheets(path))


SUGGESTIONS = OutputKind("a sheet of suggestions", WORD_LIST_SUFFIXES, _holds_suggestions, _holds_suggestions)


def write_sheet(
    output: Path, staged: Path | None, suggestions: list[Suggestion], normalizer: Normalizer
) -> list[Suggestion]:
    """Write what `output` holds, and the suggestions that it lacks, to `staged`. Returns those suggestions."""
    sheets = list(_earlier_sheets(output))
    listed = set(normalizer.strings([term for sheet in sheets for term in sheet.terms]))
    keys = normalizer.strings([suggestion.term for suggestion in suggestions])
    added = [suggestion for suggestion, key in zip(suggestions, keys, strict=True) if key not in listed]
    rows = list(map(sheets[0].row if sheets else Suggestion.row, added))
    if staged and sheets and sheets[0].name:
        extend_xlsx(output, staged, sheets[0].name, [list(map(guard_cell, row)) for row in rows])
    else:
        earlier = sheets[0].rows if sheets else [SUGGESTION_HEADER]
        write_word_list(staged, output.suffix.lower(), earlier + rows, for_excel=staged is not None)
    return added
