"""Drawing sentences for a test set, and the lattices that are left to train on."""

import hashlib
from collections.abc import Iterable, Iterator, Set
from itertools import islice

import numpy as np
import pyarrow as pa

from weaklabel.document import Document, in_batches
from weaklabel.io.arrow import integers
from weaklabel.lattice.columns import SCHEMA
from weaklabel.lattice.documents import shifted, to_rows
from weaklabel.sampling import StreamSample
from weaklabel.text.normalizer import Normalizer

Sentence = tuple[str, int, Document]
"""The normalised text, the place in its document from 0, and the sentence with the document's id."""


def draw_sentences(sentences: Iterable[Sentence], size: int, seed: int) -> dict[str, Document]:
    """Distinct sentences in random order, by their `sentence_key`.

    A sentence's rank is a hash of its text, so annotating again with other dictionaries draws the same sample.
    """
    sample: StreamSample[str, Document] = StreamSample(size)
    for normalized, number, sentence in sentences:
        key = sentence_key(normalized)
        rank = int.from_bytes(hashlib.blake2b(f"{seed} {key}".encode(), digest_size=8).digest())
        if rank < sample.cutoff and any(map(str.isalpha, key)):
            sample.add(rank, key, Document(f"{sentence.id}#{number + 1}", sentence.text, sentence.entities))
    return sample.by_rank()


def cut_into_sentences(documents: Iterable[Document]) -> Iterator[Sentence]:
    """Where lattices would be cut. Unlike lattices, the sentences keep their entities' scores."""
    normalizer = Normalizer.load()
    for batch in in_batches(documents):
        entities = [entity for document in batch for entity in document.entities]
        rows = to_rows(batch, normalizer, sorted({entity.label for entity in entities}), False, "")
        columns = [rows[name].to_pylist() for name in ("normalized", "sentence", "id", "text", "offset")]
        remaining, counts = iter(entities), rows["spans"].value_lengths().to_pylist()
        for normalized, number, identifier, text, offset, count in zip(*columns, counts, strict=True):
            yield normalized, number, Document(identifier, text, shifted(islice(remaining, count), -offset))


def without(batches: Iterable[pa.RecordBatch], keys: Set[str]) -> Iterator[pa.RecordBatch]:
    """The rows of other sentences. Those that are left of a document close up, and make a document."""
    number = offset = 0
    for batch in batches:
        rows = []
        columns = (batch[name].to_pylist() for name in ("sentence", "text", "normalized"))
        for row, (old_number, text, normalized) in enumerate(zip(*columns, strict=True)):
            if old_number == 0:
                number = offset = 0
            if sentence_key(normalized) not in keys:
                rows.append((row, number, offset))
                number, offset = number + 1, offset + len(text)
        taken, numbers, offsets = map(integers, np.array(rows, np.int64).reshape(-1, 3).T)
        kept = dict(zip(SCHEMA.names, batch.take(taken).columns, strict=True))
        kept.update(sentence=numbers, offset=offsets)
        if rows:
            yield pa.RecordBatch.from_arrays(list(kept.values()), schema=SCHEMA)


def sentence_key(normalized: str) -> str:
    """Sentences that differ only in script, width, case, spaces or their end mark count as one."""
    return "".join(normalized.lower().split()).rstrip("。.!?;,")
