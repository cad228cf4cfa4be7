"""`suggest`: names that a model finds and its dictionaries lack, and terms that it doubts, as a sheet to review."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from weaklabel.corpus.corpus import Corpus
from weaklabel.errors import UserError
from weaklabel.io.outputs import PathLike
from weaklabel.io.table_writing import write_rows
from weaklabel.io.tables import read_rows, unguard_cell
from weaklabel.model.model import Model
from weaklabel.model.storage import DEFAULT_MODEL, as_model
from weaklabel.progress import log
from weaklabel.training.suggestions import NEW, SUGGESTION_HEADER, Suggestion, find_suggestions

DEFAULT_SUGGESTIONS = "suggestions.tsv"


def suggest(
    corpus: Any,
    model: Model | PathLike = DEFAULT_MODEL,
    output: PathLike | None = DEFAULT_SUGGESTIONS,
    *,
    device: str | None = None,
) -> list[Suggestion]:
    """New names, best first, and then doubted terms. Rows that `output` has already are kept, with their answers."""
    corpus = Corpus.of(corpus)
    suggestions: list[Suggestion] = []

    def rows(earlier: list[list[str]]) -> Iterator[list[str]]:
        # The work is done while the output is open, so that one that cannot be written is reported first.
        loaded = as_model(model, device)
        suggestions.extend(find_suggestions(corpus, loaded))
        normalized = loaded.labeller.normalizer.strings
        listed = set(normalized([row[0] for row in earlier[1:]]))
        keys = normalized([suggestion.term for suggestion in suggestions])
        yield from earlier
        yield from (suggestion.row() for suggestion, key in zip(suggestions, keys, strict=True) if key not in listed)
        command.extend(_next_command(corpus, loaded, output))

    command: list[str] = []
    if output is None:
        return find_suggestions(corpus, as_model(model, device))
    write_rows(output, rows(_earlier_rows(Path(output))), corpus.files(), for_excel=str(output) != "-")
    new = sum(suggestion.reason == NEW for suggestion in suggestions)
    log.info("Wrote %s: %s new names and %s doubted terms.", output, f"{new:,}", f"{len(suggestions) - new:,}")
    log.info("Write no in its keep column to block a term. Then run this, and train again:\n%s", " ".join(command))
    return suggestions


def _earlier_rows(path: Path) -> list[list[str]]:
    """The header and the rows of an earlier sheet, which may hold hours of someone's review."""
    rows = [list(map(unguard_cell, cells)) for _, cells in read_rows(path)] if path.is_file() else []
    if rows and rows[0][: len(SUGGESTION_HEADER)] != SUGGESTION_HEADER:
        raise UserError("this exists and is not a sheet of suggestions, so it is left alone. Choose another -o.", path)
    return rows or [SUGGESTION_HEADER]


def _next_command(corpus: Corpus, model: Model, output: PathLike | None) -> list[str]:
    options = [*model.labeller.options, f"--dict={output}"]
    options += [f"--text-column={corpus.text_column}"] if corpus.text_column else []
    words = [word for option in dict.fromkeys(options) for word in option.split("=", 1)]
    sources = [os.path.join(".", path) if str(path).startswith("-") else str(path) for path in corpus.sources]  # noqa: PTH118
    return ["weaklabel", "annotate", *map(_quoted, [*(sources or ["CORPUS"]), *words])]


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w.:/=\\-]+" if os.name == "nt" else r"[\w.:/=-]+", word):
        return word
    return "'" + re.sub("(['‘’])", r"\1\1", word) + "'" if os.name == "nt" else shlex.quote(word)  # For PowerShell.
