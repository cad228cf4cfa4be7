"""A text with its entities: what is imported, exported, predicted and scored."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Entity:
    """A name in a document. `start` and `end` count code points of the original text."""

    start: int
    end: int
    label: str
    text: str
    score: float | None = None
    canonical: str | None = None


@dataclass(frozen=True, slots=True)
class Document:
    """The user's original text, and its entities in order."""

    id: str
    text: str
    entities: tuple[Entity, ...] = ()
