"""Batches of documents as a table with one row per entity."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from weaklabel.formats.arrow import ENTITY, batch_documents
from weaklabel.lattice.documents import to_rows
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.rewrites import RewriteTable

_FIELDS = ("text", "label", "canonical", "score", "start", "end")


def entity_schema(keep: Sequence[str] = ()) -> pa.Schema:
    """A kept column that has the name of one of ours, such as `label`, becomes `input_label`."""
    taken = {*_FIELDS, "sentence"}
    kept = []
    for name in keep:
        while name in taken:
            name = f"input_{name}"
        taken.add(name)
        kept.append((name, pa.string()))
    return pa.schema([("id", pa.string()), *kept, *map(ENTITY.field, _FIELDS), ("sentence", pa.string())])


def entity_rows(batch: pa.RecordBatch, keep: Sequence[str] = ()) -> pa.RecordBatch:
    """From a batch that has `id`, `text`, `entities` and the columns in `keep`."""
    owners, entities = batch["entities"].value_parent_indices(), batch["entities"].flatten()
    sentences, holders = entity_sentences(batch)
    columns = [batch[name].take(owners) for name in ("id", *keep)]
    columns += map(entities.field, _FIELDS)
    return pa.RecordBatch.from_arrays([*columns, sentences.take(holders)], schema=entity_schema(keep))


def entity_sentences(batch: pa.RecordBatch) -> tuple[pa.Array, pa.Array]:
    """The sentences of a batch, and for each entity the index of the one that holds it."""
    types = batch["entities"].flatten().field("label").unique().to_pylist()
    rows = to_rows(batch_documents(batch), Normalizer(RewriteTable()), types, complete=True, source="")
    return pc.utf8_trim_whitespace(rows["text"]), rows["spans"].value_parent_indices()
