"""The checks that every labelled document from a user's file goes through."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from weaklabel.document import Document, Entity
from weaklabel.errors import UserError
from weaklabel.formats.reading import LabelledSource
from weaklabel.lexicon.types import BLOCKED, type_name


def stated_entity(start: Any, end: Any, label: Any, text: Any = "", score: Any = None, canonical: Any = None) -> Entity:
    """An entity from JSON values. `text` is what the file says that the span holds, if it says so."""
    if not isinstance(label, str):
        raise UserError(f"the type {str(label)[:40]} is not a name. Write one such as PEST.")
    chance = float(score) if score not in (None, "") and math.isfinite(float(score)) else None
    return Entity(_offset(start), _offset(end), label, str(text or ""), chance, str(canonical) if canonical else None)


def checked_document(identifier: Any, text: Any, entities: Iterable[Entity]) -> Document:
    """With its entities in order, once each, without white space at their edges, and with standard type names."""
    if not isinstance(text, str):
        raise UserError("the text is not a string. Put it in double quotes.")
    checked = {(e.start, e.end, e.label): e for e in (checked_entity(entity, text) for entity in entities)}
    ordered = tuple(checked[key] for key in sorted(checked) if checked[key].label != BLOCKED)
    for first, second in pairwise(ordered):
        if second.start < first.end:
            raise UserError(f"the spans {first.text[:40]!r} and {second.text[:40]!r} overlap. Keep one of them.")
    try:
        f"{identifier}{text}{''.join(e.canonical or '' for whole in ordered for e in (whole, *whole.parts))}".encode()
    except UnicodeEncodeError:
        raise UserError("the text holds half of a surrogate pair, such as \\ud83c alone. Delete it.") from None
    return Document(str(identifier), text, ordered)


def checked_entity(entity: Entity, text: str) -> Entity:
    start, end = entity.start, entity.end
    if not 0 <= start < end <= len(text):
        raise UserError(f"the span {start} to {end} is empty or outside the {len(text)} characters of the text.")
    held = text[start:end]
    if entity.text and entity.text != held and _visible(entity.text) != _visible(held):
        raise UserError(
            f"the span {start} to {end} holds {held[:40]!r}, not {entity.text[:40]!r}. "
            "Offsets count characters from 0, and the end is exclusive."
        )
    name = held.strip() or held
    start += held.index(name)
    parts = tuple(checked_entity(part, text) for part in entity.parts)
    return Entity(start, start + len(name), type_name(entity.label), name, entity.score, entity.canonical, parts)


def outermost(entities: Iterable[Entity], source: LabelledSource) -> list[Entity]:
    """For formats in which mentions may overlap. Of those that do, the longest is kept."""
    kept: list[Entity] = []
    for entity in sorted(dict.fromkeys(entities), key=lambda entity: entity.start - entity.end):
        at = bisect_left(kept, entity.end, key=lambda other: other.start)
        if at and kept[at - 1].end > entity.start:
            source.note("mentions left out because they overlap one that is at least as long", entity.text)
        else:
            kept.insert(at, entity)
    return kept


def _offset(value: Any) -> int:
    if isinstance(value, bool) or not float(value).is_integer():
        raise UserError(f"the offset {str(value)[:40]} is not a whole number.")
    return int(float(value))


def _visible(text: str) -> str:
    # Label Studio collapses and trims a span's white space, and stores a line break as a backslash and an n.
    return "".join(text.replace("\\n", " ").split())
