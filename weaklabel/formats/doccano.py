"""doccano's JSONL for sequence labelling. Its offsets count UTF-16 units, as a browser does."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from typing import TextIO

from weaklabel.document import Document, Entity
from weaklabel.errors import UserError
from weaklabel.formats.jsonl import json_line

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def from_utf16(text: str, entities: list[Entity]) -> list[Entity]:
    """The entities with their offsets in code points."""
    second_units = [place + count for count, place in enumerate(_wide_places(text), 1)]

    def code_points(units: int) -> int:
        before = bisect_left(second_units, units)
        if second_units[before : before + 1] == [units]:
            raise UserError(
                f"the offset {units} falls inside a character. doccano's offsets count an emoji or a rare character "
                "as two: use a project that does not count grapheme clusters as one character."
            )
        return units - before

    return [replace(entity, start=code_points(entity.start), end=code_points(entity.end)) for entity in entities]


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
