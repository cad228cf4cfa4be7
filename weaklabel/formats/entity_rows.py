"""Batches of documents as a table with one row per entity."""

from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from weaklabel.formats.arrow import ENTITY, batch_documents
from weaklabel.lattice.documents import to_rows
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.rewrites import RewriteTable

_FIELDS = ("text", "label", "canonical", "score", "start", "end")


def kept_names(keep: Sequence[str], ours: Iterable[str]) -> list[str]:
    """A kept column that has the name of one of ours, such as `label`, becomes `input_label`."""
    taken, kept = set(ours), []
    for name in keep:
        while name in taken:
            name = f"input_{name}"
        taken.add(name)
        kept.append(name)
    return kept


def entity_schema(keep: Sequence[str] = ()) -> pa.Schema:
    kept = [(name, pa.string()) for name in kept_names(keep, [*_FIELDS, "sentence"])]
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
