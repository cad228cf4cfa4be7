"""Between lattice rows and documents with entities."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, islice

import numpy as np
import pyarrow as pa

from weaklabel.document import Document, Entity
from weaklabel.io.arrow import string_array
from weaklabel.lattice.labels import OUTSIDE, UNKNOWN, LabelSet
from weaklabel.lattice.rows import fill, lattice_rows
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.positions import from_original
from weaklabel.text.sentences import split_sentences
from weaklabel.text.spans import Spans

DOCUMENT_COLUMNS = ["id", "sentence", "text", "spans"]
"""The columns that `to_documents` needs by default."""


def to_rows(
    documents: Sequence[Document], normalizer: Normalizer, types: Sequence[str], complete: bool, source: str
) -> pa.RecordBatch:
    """Lattice rows for labelled documents. Characters outside entities are O if `complete`, and else unknown."""
    text = normalizer([document.text for document in documents])
    entities = [entity for document in documents for entity in document.entities]
    bases = np.repeat(text.original_bounds[:-1], [len(document.entities) for document in documents])
    numbers = {name: number for number, name in enumerate(types)}
    table = np.array([(e.start, e.end, numbers[e.label]) for e in entities], np.int64).reshape(-1, 3)
    canonicals = np.array([entity.canonical or "" for entity in entities], object)
    spans = Spans(table[:, 0], table[:, 1], table[:, 2], sources=np.zeros_like(bases), canonicals=canonicals)
    spans = spans.shifted(bases)

    visible = from_original(spans, text)
    visible = visible[visible.lengths > 0]
    values = [UNKNOWN, *LabelSet(tuple(types)).tags]
    allowed = np.full(len(text.codes), values.index(OUTSIDE if complete else UNKNOWN), np.int16)
    fill(allowed, visible.starts, visible.ends, 2 + 2 * visible.types, 3 + 2 * visible.types)

    ids, sentences = string_array([document.id for document in documents]), split_sentences(text, visible)
    return lattice_rows(ids, text, sentences, spans, Spans(), allowed, types=types, sources=[source], values=values)


def to_sentences(batch: pa.RecordBatch) -> Iterator[Document]:
    """Each row as a document of its own, with the id of the whole."""
    spans = batch["spans"].flatten()
    found = zip(*(spans.field(field).to_pylist() for field in ("start", "end", "label", "canonical")), strict=True)
    counts = batch["spans"].value_lengths().to_pylist()
    for identifier, text, count in zip(batch["id"].to_pylist(), batch["text"].to_pylist(), counts, strict=True):
        entities = (
            Entity(start, end, label, text[start:end], None, name) for start, end, label, name in islice(found, count)
        )
        yield Document(identifier, text, tuple(entities))


def with_blocked(batch: pa.RecordBatch) -> Iterator[Document]:
    """As `to_sentences`, and with an entity of type O for each character that is fixed to O."""
    rows = zip(to_sentences(batch), batch["allowed"].to_pylist(), batch["offset_map"].to_pylist(), strict=True)
    for sentence, allowed, offset_map in rows:
        listed = {entry["at"]: (entry["start"], entry["end"]) for entry in offset_map}
        blocked, end = set(), 0
        for place, value in enumerate(allowed if OUTSIDE in allowed else ()):
            start, end = listed.get(place, (end, end + 1))
            if value == OUTSIDE:
                blocked.add(Entity(start, end, OUTSIDE, sentence.text[start:end]))
        yield replace(sentence, entities=tuple(sorted([*sentence.entities, *blocked], key=lambda entity: entity.start)))


def to_documents(
    batches: Iterable[pa.RecordBatch], read: Callable[[pa.RecordBatch], Iterator[Document]] = to_sentences
) -> Iterator[Document]:
    """The whole documents in a stream of rows."""
    sentences: list[Document] = []
    for batch in batches:
        for number, sentence in zip(batch["sentence"].to_pylist(), read(batch), strict=True):
            if number == 0 and sentences:
                yield _joined(sentences)
                sentences = []
            sentences.append(sentence)
    if sentences:
        yield _joined(sentences)


def shifted(entities: Iterable[Entity], shift: int) -> tuple[Entity, ...]:
    return tuple(
        Entity(
            e.start + shift, e.end + shift, e.label, e.text, e.score, e.canonical, e.parts and shifted(e.parts, shift)
        )
        for e in entities
    )


def _joined(sentences: Sequence[Document]) -> Document:
    if len(sentences) == 1:
        return sentences[0]
    offsets = accumulate((len(sentence.text) for sentence in sentences), initial=0)
    entities = chain.from_iterable(map(shifted, (sentence.entities for sentence in sentences), offsets))
    return Document(sentences[0].id, "".join(sentence.text for sentence in sentences), tuple(entities))
