"""Documents with entities as Arrow batches: what `predict` passes between processes."""

from collections.abc import Sequence
from dataclasses import fields

import pyarrow as pa

from weaklabel.document import Document, Entity

_COLUMN_TYPES = pa.int32(), pa.int32(), pa.string(), pa.string(), pa.float64(), pa.string()
ENTITY = pa.struct(zip((field.name for field in fields(Entity)), _COLUMN_TYPES, strict=True))


def with_entity_column(batch: pa.RecordBatch, documents: Sequence[Document]) -> pa.RecordBatch:
    rows = [[(e.start, e.end, e.label, e.text, e.score, e.canonical) for e in d.entities] for d in documents]
    return batch.append_column("entities", pa.array(rows, pa.list_(ENTITY)))


def batch_documents(batch: pa.RecordBatch) -> list[Document]:
    """The documents of a batch that has `id`, `text` and perhaps `entities`."""
    rows = batch["entities"].to_pylist() if "entities" in batch.schema.names else [()] * len(batch)
    return [
        Document(identifier, text, tuple(Entity(**values) for values in entities))
        for identifier, text, entities in zip(batch["id"].to_pylist(), batch["text"].to_pylist(), rows, strict=True)
    ]
