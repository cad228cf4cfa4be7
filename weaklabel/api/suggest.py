"""`suggest`: names that a model finds and its dictionaries lack, and terms that it doubts, as a sheet to review."""

import os
import re
import shlex
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from weaklabel.api.review_answers import answered_model
from weaklabel.corpus.corpus import Corpus
from weaklabel.io.outputs import PathLike, atomic_file
from weaklabel.model.model import Model
from weaklabel.model.storage import DEFAULT_MODEL, as_model
from weaklabel.progress import log
from weaklabel.report.suggestion_sheet import SUGGESTIONS, write_sheet
from weaklabel.training.answer_sheet import NEW
from weaklabel.training.suggestions import Suggestion, find_suggestions

DEFAULT_SUGGESTIONS = "suggestions.tsv"


def suggest(
    corpus: Any,
    model: Model | PathLike = DEFAULT_MODEL,
    output: PathLike | None = DEFAULT_SUGGESTIONS,
    *,
    device: str | None = None,
    answers: PathLike | None = ".",
) -> list[Suggestion]:
    """New names and doubted terms, in `review`'s order. An `output` that exists only gains the rows that it lacks.

    Names that a review has accepted or rejected are neither new nor doubted.
    `answers` is a review's file of answers, a folder to look for one in, or None.
    """
    corpus = Corpus.of(corpus)
    file = None if str(output) == "-" else output
    with nullcontext() if file is None else atomic_file(file, corpus.files(), SUGGESTIONS) as staged:
        model = as_model(answered_model(model, answers, device), device)
        suggestions = find_suggestions(corpus, model)
        if output is None:
            return suggestions
        added = write_sheet(Path(output), staged, suggestions, model.labeller.normalizer)
    new = sum(suggestion.reason == NEW for suggestion in added)
    log.info("Added to %s: %s new names and %s doubted terms.", output, f"{new:,}", f"{len(added) - new:,}")
    log.info(
        "In its keep column, yes accepts a name, no rejects that string alone, and ? changes nothing. To block a "
        "phrase and the names inside it, give it the type O and yes. Then run this, and train again:\n%s",
        " ".join(_next_command(corpus, model, output)),
    )
    return suggestions


def _next_command(corpus: Corpus, model: Model, output: PathLike | None) -> list[str]:
    """The words of the `annotate` command that adds the sheet to the lists behind the model."""
    options = [*model.labeller.options, f"--dict={output}"]
    options += [f"--text-column={corpus.text_column}"] if corpus.text_column else []
    options += [f"--encoding={corpus.encoding}"] if corpus.encoding else []
    options += [f"--unit={corpus.unit}"] if corpus.unit != "line" else []
    words = [word for option in dict.fromkeys(options) for word in option.split("=", 1)]
    sources = [os.path.join(".", path) if str(path).startswith("-") else str(path) for path in corpus.sources]  # noqa: PTH118
    return ["weaklabel", "annotate", *map(_quoted, [*(sources or ["CORPUS"]), *words])]


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w.:/=\\-]+" if os.name == "nt" else r"[\w.:/=-]+", word):
        return word
    return "'" + re.sub("(['‘’])", r"\1\1", word) + "'" if os.name == "nt" else shlex.quote(word)  # For PowerShell.
