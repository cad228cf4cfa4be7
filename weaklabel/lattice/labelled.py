"""Between lattice rows and documents with entities."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from weaklabel.lattice.columns import chosen
from weaklabel.lattice.labels import OUTSIDE, UNKNOWN, LabelSet
from weaklabel.lattice.rows import Marked, Origins, fill, lattice_rows
from weaklabel.text.corpus import string_array
from weaklabel.text.document import Document, Entity
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.sentences import split_sentences

DOCUMENT_COLUMNS = ["id", "sentence", "offset", "text", "spans"]


def to_rows(
    documents: Sequence[Document], normalizer: Normalizer, types: Sequence[str], complete: bool, source: str
) -> pa.RecordBatch:
    """Lattice rows for labelled documents. Characters outside entities are O if `complete`, and else unknown."""
    text = normalizer([document.text for document in documents])
    entities = [entity for document in documents for entity in document.entities]
    bases = np.repeat(text.original_bounds[:-1], [len(document.entities) for document in documents])
    numbers = {name: number for number, name in enumerate(types)}
    table = np.array([(e.start, e.end, numbers[e.label]) for e in entities], np.int64).reshape(-1, 3)
    marked = Marked(table[:, 0] + bases, table[:, 1] + bases, chosen(types, table[:, 2]))

    starts, ends = text.from_original(marked.starts), text.from_original(marked.ends)
    visible = starts < ends
    starts, ends, firsts = starts[visible], ends[visible], 2 + 2 * table[visible, 2]
    values = [UNKNOWN, *LabelSet(tuple(types)).tags]
    allowed = np.full(len(text.codes), values.index(OUTSIDE if complete else UNKNOWN), np.int16)
    fill(allowed, starts, ends, firsts, firsts + 1)

    nothing = np.zeros(0, np.int64)
    origins = Origins(
        string_array([source] * len(entities)),
        [entity.canonical or "" for entity in entities],
        Marked(nothing, nothing, string_array([])),
        nothing,
    )
    ids = string_array([document.id for document in documents])
    return lattice_rows(ids, text, split_sentences(text, starts, ends), marked, origins, allowed, values)


def to_documents(batches: Iterable[pa.RecordBatch]) -> Iterator[Document]:
    """The whole documents in a stream of rows that have `DOCUMENT_COLUMNS`."""
    name = ""
    pieces: list[str] = []
    entities: list[Entity] = []
    for batch in batches:
        spans = batch["spans"].flatten()
        found = zip(*(spans.field(field).to_pylist() for field in ("start", "end", "label", "canonical")), strict=True)
        columns = [batch[column].to_pylist() for column in DOCUMENT_COLUMNS[:-1]]
        for identifier, sentence, offset, text, count in zip(
            *columns, batch["spans"].value_lengths().to_pylist(), strict=True
        ):
            if sentence == 0 and pieces:
                yield Document(name, "".join(pieces), tuple(entities))
                pieces, entities = [], []
            name = identifier
            pieces.append(text)
            for _ in range(count):
                start, end, label, canonical = next(found)
                entities.append(Entity(offset + start, offset + end, label, text[start:end], None, canonical))
    if pieces:
        yield Document(name, "".join(pieces), tuple(entities))
