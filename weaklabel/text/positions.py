"""Converting spans between the three ways to count positions in a batch.

- *Original* positions count the characters that the user wrote, with a newline after each document.
- *Normalised* positions count those of the same text after normalisation. Matching and rules work in these.
- *Flat* positions count the normalised characters of some sentences laid end to end, as networks read them.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from weaklabel.document import Document, Entity
from weaklabel.text.characters import Ints
from weaklabel.text.normalizer import Normalized
from weaklabel.text.spans import Spans


def to_original(spans: Spans, text: Normalized) -> Spans:
    """From normalised positions. No span may be empty."""
    return replace(spans, starts=text.origin_starts[spans.starts], ends=text.origin_ends[spans.ends - 1])


def from_original(spans: Spans, text: Normalized) -> Spans:
    """To normalised positions. A span of invisible characters becomes empty."""
    return replace(spans, starts=text.position_at(spans.starts), ends=text.position_at(spans.ends))


def to_flat(spans: Spans, sentences: Spans) -> Spans:
    """From normalised positions. Each span lies in one of `sentences`."""
    return spans.shifted((end_to_end(sentences.lengths).starts - sentences.starts)[sentences.holding(spans.starts)])


def from_flat(spans: Spans, sentences: Spans) -> Spans:
    """To the normalised positions of the text that holds `sentences`."""
    flat = end_to_end(sentences.lengths)
    return spans.shifted((sentences.starts - flat.starts)[flat.holding(spans.starts)])


def end_to_end(lengths: Ints) -> Spans:
    """The flat positions of sentences of these lengths."""
    ends = np.cumsum(lengths)
    return Spans(ends - lengths, ends)


def with_entities(
    documents: Sequence[Document], text: Normalized, spans: Spans, types: Sequence[str], parts: Spans | None = None
) -> list[Document]:
    """The documents behind `text`, with normalised `spans` as their entities. Each of `parts` lies in one of those."""
    inner: defaultdict[int, list[Entity]] = defaultdict(list)
    if parts:
        for row, part in zip(spans.holding(parts.starts).tolist(), _entities(text, parts, types, {}), strict=True):
            inner[row].append(part)
    found: list[list[Entity]] = [[] for _ in documents]
    for owner, entity in zip(
        text.document_at(spans.starts).tolist(), _entities(text, spans, types, inner), strict=True
    ):
        found[owner].append(entity)
    return [Document(d.id, d.text, tuple(entities)) for d, entities in zip(documents, found, strict=True)]


def _entities(
    text: Normalized, spans: Spans, types: Sequence[str], parts: Mapping[int, list[Entity]]
) -> Iterator[Entity]:
    written = to_original(spans, text)
    starts = (written.starts - text.original_bounds[text.document_at(spans.starts)]).tolist()
    scores = spans.scores.tolist() or [None] * len(spans)
    columns = zip(starts, spans.types.tolist(), written.strings(text.original), scores, spans.canonicals, strict=True)
    for row, (start, number, name, score, canonical) in enumerate(columns):
        yield Entity(start, start + len(name), types[number], name, score, canonical or None, tuple(parts.get(row, ())))
