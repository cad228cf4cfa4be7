"""Writing JSONL: one document on each line, with its entities."""

import json
from collections.abc import Iterable, Mapping
from itertools import chain, repeat
from typing import Any, TextIO

from weaklabel.document import Document, Entity

_encode = json.JSONEncoder(ensure_ascii=False).encode


def json_line(record: Mapping[str, Any]) -> str:
    # JSON leaves these as they are, but many programs take them for the end of a line.
    return _encode(record).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085") + "\n"


def write_jsonl(documents: Iterable[Document], file: TextIO, extras: Iterable[Mapping[str, Any]] = ()) -> None:
    """`extras` holds further keys for each document."""
    for document, extra in zip(documents, chain(extras, repeat({})), strict=False):
        entities = list(map(_values, document.entities))
        file.write(json_line({"id": document.id, **extra, "text": document.text, "entities": entities}))


def _values(entity: Entity) -> dict[str, Any]:
    values: dict[str, Any] = {"start": entity.start, "end": entity.end, "label": entity.label, "text": entity.text}
    if entity.score is not None:
        values["score"] = entity.score
    if entity.canonical:
        values["canonical"] = entity.canonical
    if entity.parts:
        values["parts"] = list(map(_values, entity.parts))
    return values
