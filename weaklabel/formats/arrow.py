"""Documents with entities as Arrow batches: what `predict` passes between processes."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from weaklabel.document import Document, Entity

_PLACE = [("start", pa.int32()), ("end", pa.int32()), ("label", pa.string()), ("text", pa.string())]
_ENTITY_FIELDS = [*_PLACE, ("score", pa.float64()), ("canonical", pa.string())]
ENTITY = pa.struct([*_ENTITY_FIELDS, ("parts", pa.list_(pa.struct(_ENTITY_FIELDS)))])


def with_entity_column(batch: pa.RecordBatch, documents: Sequence[Document]) -> pa.RecordBatch:
    rows = [[(*_values(e), list(map(_values, e.parts))) for e in d.entities] for d in documents]
    return batch.append_column("entities", pa.array(rows, pa.list_(ENTITY)))


def batch_documents(batch: pa.RecordBatch) -> list[Document]:
    """The documents of a batch that has `id`, `text` and perhaps `entities`."""
    rows = batch["entities"].to_pylist() if "entities" in batch.schema.names else [()] * len(batch)
    return [
        Document(identifier, text, tuple(map(_entity, entities)))
        for identifier, text, entities in zip(batch["id"].to_pylist(), batch["text"].to_pylist(), rows, strict=True)
    ]


def _values(entity: Entity) -> tuple[Any, ...]:
    return entity.start, entity.end, entity.label, entity.text, entity.score, entity.canonical


def _entity(values: dict[str, Any]) -> Entity:
    return Entity(parts=tuple(Entity(**part) for part in values.pop("parts")), **values)
