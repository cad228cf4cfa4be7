"""`suggest`: names that a model finds and its dictionaries lack, and terms that it doubts, as a sheet to review."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from weaklabel.corpus.corpus import Corpus
from weaklabel.io.delimited import HEADER_SEARCH_ROWS
from weaklabel.io.outputs import PathLike, atomic_file
from weaklabel.io.replacing import OutputKind
from weaklabel.io.table_writing import WORD_LIST_SUFFIXES, write_word_list
from weaklabel.io.tables import find_column, guard_cell, read_tables, unguard_cell
from weaklabel.io.xlsx_writing import extend_xlsx
from weaklabel.model.model import Model
from weaklabel.model.storage import DEFAULT_MODEL, as_model
from weaklabel.progress import log
from weaklabel.text.normalizer import Normalizer
from weaklabel.training.answer_sheet import NEW
from weaklabel.training.suggestions import SUGGESTION_HEADER, Suggestion, find_suggestions

DEFAULT_SUGGESTIONS = "suggestions.tsv"


def suggest(
    corpus: Any,
    model: Model | PathLike = DEFAULT_MODEL,
    output: PathLike | None = DEFAULT_SUGGESTIONS,
    *,
    device: str | None = None,
) -> list[Suggestion]:
    """New names and doubted terms, in `review`'s order. An `output` that exists only gains the rows that it lacks."""
    corpus = Corpus.of(corpus)
    if output is None:
        return find_suggestions(corpus, as_model(model, device))
    kind = OutputKind("a sheet of suggestions", WORD_LIST_SUFFIXES, _holds_suggestions, _holds_suggestions)
    with nullcontext() if str(output) == "-" else atomic_file(output, corpus.files(), kind) as staged:
        model = as_model(model, device)
        suggestions = find_suggestions(corpus, model)
        added = _write_sheet(Path(output), staged, suggestions, model.labeller.normalizer)
    new = sum(suggestion.reason == NEW for suggestion in added)
    log.info("Added to %s: %s new names and %s doubted terms.", output, f"{new:,}", f"{len(added) - new:,}")
    log.info(
        "In its keep column, yes accepts a name, no rejects that string alone, and ? changes nothing. To block a "
        "phrase and the names inside it, give it the type O and yes. Then run this, and train again:\n%s",
        " ".join(_next_command(corpus, model, output)),
    )
    return suggestions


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


def _write_sheet(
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


def _next_command(corpus: Corpus, model: Model, output: PathLike | None) -> list[str]:
    options = [*model.labeller.options, f"--dict={output}"]
    options += [f"--text-column={corpus.text_column}"] if corpus.text_column else []
    options += [f"--unit={corpus.unit}"] if corpus.unit != "line" else []
    words = [word for option in dict.fromkeys(options) for word in option.split("=", 1)]
    sources = [os.path.join(".", path) if str(path).startswith("-") else str(path) for path in corpus.sources]  # noqa: PTH118
    return ["weaklabel", "annotate", *map(_quoted, [*(sources or ["CORPUS"]), *words])]


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w.:/=\\-]+" if os.name == "nt" else r"[\w.:/=-]+", word):
        return word
    return "'" + re.sub("(['‘’])", r"\1\1", word) + "'" if os.name == "nt" else shlex.quote(word)  # For PowerShell.
