"""The checks that every labelled document from a user's file goes through."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from weaklabel.document import Document, Entity
from weaklabel.errors import UserError
from weaklabel.lexicon.types import BLOCKED, type_name


def stated_entity(start: Any, end: Any, label: Any, text: Any = "", score: Any = None, canonical: Any = None) -> Entity:
    """An entity from JSON values. `text` is what the file says that the span holds, if it says so."""
    if not isinstance(label, str):
        raise UserError(f"the type {str(label)[:40]} is not a name. Write one such as PEST.")
    chance = float(score) if score not in (None, "") and math.isfinite(float(score)) else None
    return Entity(_offset(start), _offset(end), label, str(text or ""), chance, str(canonical) if canonical else None)


def checked_document(identifier: Any, text: Any, entities: Iterable[Entity]) -> Document:
    """With its entities in order, once each, and with standard type names."""
    if not isinstance(text, str):
        raise UserError("the text is not a string. Put it in double quotes.")
    checked: dict[tuple[int, int, str], Entity] = {}
    for entity in entities:
        start, end, label = entity.start, entity.end, type_name(entity.label)
        if not 0 <= start < end <= len(text):
            raise UserError(f"the span {start} to {end} is empty or outside the {len(text)} characters of the text.")
        if entity.text and _visible(entity.text) != _visible(text[start:end]):
            raise UserError(
                f"the span {start} to {end} holds {text[start:end][:40]!r}, not {entity.text[:40]!r}. "
                "Offsets count characters from 0, and the end is exclusive."
            )
        if label != BLOCKED:
            checked[start, end, label] = Entity(start, end, label, text[start:end], entity.score, entity.canonical)
    ordered = tuple(checked[key] for key in sorted(checked))
    for first, second in pairwise(ordered):
        if second.start < first.end:
            raise UserError(f"the spans {first.text[:40]!r} and {second.text[:40]!r} overlap. Keep one of them.")
    try:
        f"{identifier}{text}{''.join(entity.canonical or '' for entity in ordered)}".encode()
    except UnicodeEncodeError:
        raise UserError("the text holds half of a surrogate pair, such as \\ud83c alone. Delete it.") from None
    return Document(str(identifier), text, ordered)


def _offset(value: Any) -> int:
    if isinstance(value, bool) or not float(value).is_integer():
        raise UserError(f"the offset {str(value)[:40]} is not a whole number.")
    return int(float(value))


def _visible(text: str) -> str:
    # Label Studio stores a line break inside a span as a backslash and an n.
    return text.replace("\n", "\\n").replace("\r", "\\n")
