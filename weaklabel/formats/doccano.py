"""doccano's JSONL for sequence labelling. Its offsets count UTF-16 units, as a browser does."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TextIO

from weaklabel.document import Document
from weaklabel.errors import UserError
from weaklabel.formats.checking import checked_document, stated_entity
from weaklabel.formats.jsonl import json_line

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def is_doccano(record: dict[str, Any]) -> bool:
    if "entities" in record:  # A project with relations exports this shape.
        return any("start_offset" in span for span in record["entities"] or [])
    return "spans" not in record and ("label" in record or "labels" in record)


def from_doccano(record: dict[str, Any], identifier: Any) -> Document:
    text = record["text"]
    spans = next(record[key] for key in ("entities", "label", "labels") if key in record)
    entities = [
        stated_entity(*span)
        if isinstance(span, list)
        else stated_entity(span["start_offset"], span["end_offset"], span["label"])
        for span in spans
    ]
    second_units = [place + count for count, place in enumerate(_wide_places(text), 1)]

    def code_points(units: int) -> int:
        before = bisect_left(second_units, units)
        if second_units[before : before + 1] == [units]:
            raise UserError(
                f"the offset {units} falls inside a character. doccano's offsets count an emoji or a rare character "
                "as two: use a project that does not count grapheme clusters as one character."
            )
        return units - before

    moved = (replace(entity, start=code_points(entity.start), end=code_points(entity.end)) for entity in entities)
    return checked_document(identifier, text, moved if second_units else entities)


def write_doccano(documents: Iterable[Document], file: TextIO) -> None:
    """doccano shows `id` and `scores` as metadata. It refuses an empty text, so those are left out."""
    for document in documents:
        if document.text:
            wide, entities = _wide_places(document.text), document.entities
            spans = [
                [e.start + bisect_left(wide, e.start), e.end + bisect_left(wide, e.end), e.label] for e in entities
            ]
            scores = [entity.score for entity in entities if entity.score is not None]
            file.write(json_line({"id": document.id, "text": document.text, "label": spans, "scores": scores}))


def _wide_places(text: str) -> list[int]:
    return [match.start() for match in _TWO_UNITS.finditer(text)]
