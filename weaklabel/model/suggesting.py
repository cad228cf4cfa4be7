"""`suggest`: names that a model finds and its dictionaries lack, and terms that it doubts, as a sheet to review."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from weaklabel.errors import UserError
from weaklabel.limits import MAX_TERM_LENGTH
from weaklabel.model import mining
from weaklabel.model.folder import DEFAULT_MODEL, as_model
from weaklabel.model.model import Model
from weaklabel.model.reading import Reading, read_sample
from weaklabel.model.tagger import Found
from weaklabel.outputs import PathLike
from weaklabel.progress import log
from weaklabel.text.corpus import Corpus
from weaklabel.text.tables import read_rows, unguard_cell, write_rows

DEFAULT_SUGGESTIONS = "suggestions.tsv"
HEADER = ["term", "type", "keep", "count", "confidence", "reason", "example"]
NEW, DOUBTED = "new", "doubted"
_CHARACTERS = 2_000_000
_CONTEXT = 60


@dataclass(frozen=True)
class Suggestion:
    term: str
    """As it is written in the example."""
    type: str
    count: int
    confidence: float
    reason: str
    example: str

    def row(self) -> list[str]:
        # A doubted term stays as it is until someone answers.
        keep = "yes" if self.reason == NEW else "?"
        return [self.term, self.type, keep, str(self.count), f"{self.confidence:.2f}", self.reason, self.example]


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
        suggestions.extend(_suggestions(corpus, loaded))
        normalized = loaded.labeller.normalizer.strings
        listed = set(normalized([row[0] for row in earlier[1:]]))
        keys = normalized([suggestion.term for suggestion in suggestions])
        yield from earlier
        yield from (suggestion.row() for suggestion, key in zip(suggestions, keys, strict=True) if key not in listed)
        command.extend(_next_command(corpus, loaded, output))

    command: list[str] = []
    if output is None:
        return _suggestions(corpus, as_model(model, device))
    write_rows(output, rows(_earlier_rows(Path(output))), corpus.files(), for_excel=str(output) != "-")
    new = sum(suggestion.reason == NEW for suggestion in suggestions)
    log.info("Wrote %s: %s new names and %s doubted terms.", output, f"{new:,}", f"{len(suggestions) - new:,}")
    log.info("Write no in its keep column to block a term. Then run this, and train again:\n%s", " ".join(command))
    return suggestions


def _suggestions(corpus: Corpus, model: Model) -> list[Suggestion]:
    # With their bonus, the dictionaries' terms would confirm themselves.
    reading = read_sample(corpus, replace(model, decoding=replace(model.decoding, bonus=0)), _CHARACTERS)
    examples, terms = reading.examples, model.labeller.dictionary.index
    new = [name for name in mining.mine(examples, reading.found, least=1) if name.name not in terms]
    new.sort(key=lambda name: -name.confidence * (name.count + 1) / (name.count + 1.5))
    # The network has learnt the terms by heart, so the scout's doubts from training count too.
    doubted = {values["name"]: mining.Name(**values) for values in model.record.get("doubted_names", [])}
    doubted |= {name.name: name for name in mining.doubt(examples, reading.found)}
    worst = sorted((doubted[term] for term in doubted if term in terms), key=lambda n: n.count * (n.confidence - 1))
    return [*_shown(new, NEW, reading.found, reading, model), *_shown(worst, DOUBTED, examples.names, reading, model)]


def _shown(
    names: Sequence[mining.Name], reason: str, mentions: Found, reading: Reading, model: Model
) -> Iterator[Suggestion]:
    """Each name as the user wrote it, in the sentence of its best mention."""
    examples = reading.examples
    mentions = mentions[np.argsort(mentions.scores, kind="stable")]
    best = dict(zip(examples.strings(mentions), mentions.starts.tolist(), strict=True))
    names = [name for name in names if name.name in best]
    positions = np.array([best[name.name] for name in names], np.int64)
    rows = np.searchsorted(examples.starts, positions, side="right") - 1
    text = model.labeller.normalizer([reading.originals[row] for row in rows])
    firsts = text.bounds[:-1] + positions - examples.starts[rows]
    starts, ends = text.to_original(firsts, firsts + np.array([len(name.name) for name in names], np.int64))
    for name, start, end, low, high in zip(
        names, starts, ends, text.original_bounds[:-1], text.original_bounds[1:], strict=True
    ):
        term, example = text.original[start:end], text.original[max(low, start - _CONTEXT) : min(high, end + _CONTEXT)]
        # Anything else would not come back from the sheet as one term.
        if len(term) <= MAX_TERM_LENGTH and not re.search(r"^#|[^\S ]", term):
            yield Suggestion(term, name.type, name.count, name.confidence, reason, " ".join(example.split()))


def _earlier_rows(path: Path) -> list[list[str]]:
    """The header and the rows of an earlier sheet, which may hold hours of someone's review."""
    rows = [list(map(unguard_cell, cells)) for _, cells in read_rows(path)] if path.is_file() else []
    if rows and rows[0][: len(HEADER)] != HEADER:
        raise UserError("this exists and is not a sheet of suggestions, so it is left alone. Choose another -o.", path)
    return rows or [HEADER]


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
