"""The kinds of labelled file that weaklabel writes, and how each is recognised by its content."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from weaklabel.formats.docbin import is_our_docbin
from weaklabel.formats.jsonl import json_line
from weaklabel.io.parquet import is_damaged_parquet
from weaklabel.io.replacing import OutputKind
from weaklabel.lattice.store import LatticeFile

_JSONL_SUFFIXES = (".jsonl", ".json", ".ndjson", ".txt")


def lattice_kind(imported: bool) -> OutputKind:
    """`annotate` and `import` have the same default output, and neither may replace the other's."""

    def recognises(path: Path) -> bool:
        return (LatticeFile(path).header.labels != "matched") == imported

    name = f"lattices from `{'import' if imported else 'annotate'}`"
    return OutputKind(name, (".parquet",), recognises, nothing_to_lose=is_damaged_parquet)


def _records(path: Path) -> Iterator[dict[str, Any]]:
    """Raises at a line that is not spaced and escaped exactly as `json_line` writes it."""
    with path.open(encoding="utf-8", newline="\n") as lines:
        for line in lines:
            if json_line(record := json.loads(line)) != line:
                raise ValueError(line)
            yield record


def _is_our_jsonl(path: Path, scored: bool | None) -> bool:
    """Each entity of a prediction has a score, and none from lattices has. None accepts both."""
    return all(
        [next(iter(record)), *list(record)[-2:]] == ["id", "text", "entities"]
        and isinstance(record["id"], str)
        and all(record["text"][e["start"] : e["end"]] == e["text"] for e in record["entities"])
        and all(scored in (None, "score" in entity) for entity in record["entities"])
        for record in _records(path)
    )


def _is_our_doccano(path: Path) -> bool:
    return all(list(record) == ["id", "text", "label", "scores"] for record in _records(path))


def _is_our_tasks(path: Path) -> bool:
    tasks = json.loads(path.read_bytes())
    return all(list(task) == ["data", "predictions"] and "document_id" in task["data"] for task in tasks)


PREDICTIONS = OutputKind("predictions", _JSONL_SUFFIXES, partial(_is_our_jsonl, scored=True))
EXPORTS = {
    "jsonl": OutputKind("a JSONL export", _JSONL_SUFFIXES, partial(_is_our_jsonl, scored=False)),
    "conll": OutputKind("a CoNLL export", (".conll", ".tsv", ".txt")),
    "doccano": OutputKind("a doccano export", _JSONL_SUFFIXES, _is_our_doccano),
    "label-studio": OutputKind("Label Studio tasks", (".json", ".txt"), _is_our_tasks),
    "spacy": OutputKind("a spaCy export", (".spacy",), is_our_docbin),
}
"""By the name that `export --format` takes."""
CONVERTED_JSONL = replace(EXPORTS["jsonl"], recognises=partial(_is_our_jsonl, scored=None))
"""Exported from a labelled file, whose scores it keeps."""
LABELLING_CONFIG = OutputKind("a labelling config", (".xml",))
