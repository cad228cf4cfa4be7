"""A text with its entities: what is imported, exported, predicted and scored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from weaklabel.highlighting import STYLE, Palette, highlight


@dataclass(frozen=True, slots=True)
class Entity:
    """A name in a document. `start` and `end` count code points of the original text."""

    start: int
    end: int
    label: str
    text: str
    score: float | None = None
    canonical: str | None = None
    parts: tuple[Entity, ...] = field(default=(), compare=False)
    """The dictionary matches inside a longer name: 黄瓜 and 霜霉病 in 黄瓜霜霉病. Their offsets count like its own."""


@dataclass(frozen=True, slots=True)
class Document:
    """The user's original text, and its entities in order."""

    id: str
    text: str
    entities: tuple[Entity, ...] = ()

    def to_html(self, colours: Palette | None = None) -> str:
        """The text with its entities highlighted. Pointing at one shows its canonical name and score."""
        notes = (f"{e.canonical or ''} {'' if e.score is None else f'{e.score:.2f}'}".strip() for e in self.entities)
        spans = ((e.start, e.end, e.label, note) for e, note in zip(self.entities, notes, strict=True))
        return highlight(self.text, spans, Palette() if colours is None else colours)

    def _repr_html_(self) -> str:
        return f"<style>{STYLE}</style>{self.to_html()}"


def in_batches(documents: Iterable[Document], characters: int = 500_000) -> Iterator[list[Document]]:
    """Lists of whole documents, each of about this many characters."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 1
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
