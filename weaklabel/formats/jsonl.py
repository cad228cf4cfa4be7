"""JSONL: one document on each line, with its entities."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, repeat
from pathlib import Path
from typing import Any, TextIO

from weaklabel.errors import UserError
from weaklabel.lexicon.types import BLOCKED, type_name
from weaklabel.text.decoding import read_lines
from weaklabel.text.document import Document, Entity

_SHAPE = '{"text": "…", "entities": [{"start": 0, "end": 2, "label": "PEST"}]}'
_encode = json.JSONEncoder(ensure_ascii=False).encode


def read_jsonl(path: Path, encoding: str | None = None) -> Iterator[Document]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        try:
            yield _document(json.loads(line), f"{path.name}:{number}")
        except UserError as error:
            raise UserError(error.message, path, number) from None
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise UserError(f"the line is not a labelled document. Write it as {_SHAPE}.", path, number) from None


def write_jsonl(documents: Iterable[Document], file: TextIO, kept: Iterable[dict[str, str]] = ()) -> None:
    """`kept` holds further columns for each document."""
    for document, more in zip(documents, chain(kept, repeat({})), strict=False):
        entities = list(map(_values, document.entities))
        line = _encode({"id": document.id, **more, "text": document.text, "entities": entities})
        # JSON leaves these as they are, but many programs take them for the end of a line.
        file.write(line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085") + "\n")


def checked_entities(text: str, entities: Iterable[Entity]) -> tuple[Entity, ...]:
    """Entities from a user's file, in order and with standard type names. An empty `Entity.text` is filled in."""
    checked = set()
    for entity in entities:
        start, end, label = entity.start, entity.end, type_name(entity.label)
        if not 0 <= start < end <= len(text):
            raise UserError(f"the span {start} to {end} is empty or outside the {len(text)} characters of the text.")
        if entity.text and entity.text != text[start:end]:
            raise UserError(
                f"the span {start} to {end} holds {text[start:end][:40]!r}, not {entity.text[:40]!r}. "
                "Offsets count characters from 0, and the end is exclusive."
            )
        if label != BLOCKED:
            checked.add(Entity(start, end, label, text[start:end], entity.score, entity.canonical))
    ordered = sorted(checked, key=lambda entity: (entity.start, entity.end, entity.label))
    for first, second in pairwise(ordered):
        if second.start < first.end:
            raise UserError(f"the spans {first.text[:40]!r} and {second.text[:40]!r} overlap. Keep one of them.")
    return tuple(ordered)


def _values(entity: Entity) -> dict[str, Any]:
    values: dict[str, Any] = {"start": entity.start, "end": entity.end, "label": entity.label, "text": entity.text}
    if entity.score is not None:
        values["score"] = entity.score
    if entity.canonical:
        values["canonical"] = entity.canonical
    return values


def _document(record: dict[str, Any], default_id: str) -> Document:
    text, identifier = record["text"], default_id if record.get("id") is None else str(record["id"])
    entities = [
        Entity(
            span["start"].__index__(),
            span["end"].__index__(),
            str(span.get("label") or span["type"]),
            str(span.get("text") or ""),
            None if span.get("score") is None else float(span["score"]),
            str(span["canonical"]) if span.get("canonical") else None,
        )
        for span in record["entities"]
    ]
    (text + identifier).encode()  # Refuses what is not text, and half a surrogate pair.
    return Document(identifier, text, checked_entities(text, entities))
