"""Documents with entities as Arrow batches: what `predict` passes between processes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from weaklabel.document import Document, Entity
from weaklabel.io.arrow import integers, optional_floats, optional_strings, string_array, struct_lists

_PLACE = [("start", pa.int32()), ("end", pa.int32()), ("label", pa.string()), ("text", pa.string())]
_ENTITY_FIELDS = [*_PLACE, ("score", pa.float64()), ("canonical", pa.string())]
_PART = pa.struct(_ENTITY_FIELDS)
ENTITY = pa.struct([*_ENTITY_FIELDS, ("parts", pa.list_(_PART))])


def with_entity_column(batch: pa.RecordBatch, documents: Sequence[Document]) -> pa.RecordBatch:
    parts = _lists(_PART, [entity.parts for document in documents for entity in document.entities])
    return batch.append_column("entities", _lists(ENTITY, [document.entities for document in documents], parts))


def batch_documents(batch: pa.RecordBatch) -> list[Document]:
    """The documents of a batch that has `id`, `text` and perhaps `entities`."""
    rows = batch["entities"].to_pylist() if "entities" in batch.schema.names else [()] * len(batch)
    return [
        Document(identifier, text, tuple(map(_entity, entities)))
        for identifier, text, entities in zip(batch["id"].to_pylist(), batch["text"].to_pylist(), rows, strict=True)
    ]


def _lists(kind: pa.StructType, groups: Sequence[Sequence[Entity]], *more_fields: pa.Array) -> pa.ListArray:
    """A list of structs for each group of entities."""
    entities = [entity for group in groups for entity in group]
    fields = [
        integers(np.array([entity.start for entity in entities])),
        integers(np.array([entity.end for entity in entities])),
        string_array([entity.label for entity in entities]),
        string_array([entity.text for entity in entities]),
        optional_floats([entity.score for entity in entities]),
        optional_strings([entity.canonical or "" for entity in entities]),
    ]
    owners = np.repeat(np.arange(len(groups)), np.fromiter(map(len, groups), np.int64))
    return struct_lists(kind, [*fields, *more_fields], owners, len(groups))


def _entity(values: dict[str, Any]) -> Entity:
    return Entity(parts=tuple(Entity(**part) for part in values.pop("parts")), **values)
