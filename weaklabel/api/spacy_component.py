"""A weaklabel model as a spaCy pipeline component: `nlp.add_pipe("weaklabel", config={"model": "model"})`."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.tokens import SpanGroup
from spacy.util import minibatch

from weaklabel.document import Document, Entity

if TYPE_CHECKING:
    from weaklabel.model.model import Model


class Component:
    """Adds to `doc.ents`, where earlier components' entities stay, and lists its own in `doc.spans[name]`."""

    def __init__(self, name: str, folder: Path, min_score: float, device: str | None) -> None:
        self.name, self.folder, self.min_score, self.device = name, folder, min_score, device

    @cached_property
    def _model(self) -> Model:
        # Not `model`: spaCy probes for that attribute, which would load it too early.
        # spaCy imports this module for every pipeline, and a saved one names its folder only after it is built.
        from weaklabel.model.storage import load_model

        return load_model(self.folder, self.device)

    def __call__(self, doc: Any) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Any], *, batch_size: int = 256) -> Iterator[Any]:
        for docs in minibatch(stream, batch_size):
            tagged = self._model.tag([Document("", doc.text) for doc in docs], self.min_score)
            for doc, document in zip(docs, tagged, strict=True):
                self._add(doc, document.entities)
                yield doc

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        from weaklabel.model.storage import save_model

        save_model(self._model, path)

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> Self:
        self.folder = Path(path).resolve()
        vars(self).pop("_model", None)
        return self

    def _add(self, doc: Any, entities: Sequence[Entity]) -> None:
        taken = {place for span in doc.ents for place in range(span.start_char, span.end_char)}
        entities = [entity for entity in entities if taken.isdisjoint(range(entity.start, entity.end))]
        _split_tokens(doc, sorted({edge for entity in entities for edge in (entity.start, entity.end)}))
        found = [
            (span, entity.score)
            for entity in entities
            if (
                span := doc.char_span(
                    entity.start, entity.end, entity.label, entity.canonical or 0, alignment_mode="contract"
                )
            )
        ]
        spans = [span for span, _ in found]
        doc.ents = [*doc.ents, *spans]
        doc.spans[self.name] = SpanGroup(doc, spans=spans, attrs={"scores": [score for _, score in found]})


@Language.factory(
    "weaklabel",
    assigns=["doc.ents", "doc.spans"],
    retokenizes=True,
    default_config={"model": "model", "min_score": 0.0, "device": None},
)
def make_component(nlp: Any, name: str, model: str, min_score: float, device: str | None) -> Component:
    return Component(name, Path(model).resolve(), min_score, device)


def _split_tokens(doc: Any, edges: Sequence[int]) -> None:
    """Word boundaries often cross entities, and spaCy's entities are made of whole tokens."""
    with doc.retokenize() as retokenizer:
        for token in doc:
            start, end = token.idx, token.idx + len(token)
            if inner := edges[bisect_right(edges, start) : bisect_left(edges, end)]:
                pieces = [token.text[low - start : high - start] for low, high in pairwise([start, *inner, end])]
                retokenizer.split(token, pieces, [(token, 0)] * len(pieces))
