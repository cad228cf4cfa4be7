"""Results as pandas frames."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from weaklabel.api.arguments import corpus_with_columns, kept_columns
from weaklabel.api.review_answers import prediction_run
from weaklabel.document import Document, in_batches
from weaklabel.formats.arrow import with_entity_column
from weaklabel.formats.entity_rows import entity_rows, entity_schema
from weaklabel.io.arrow import string_array
from weaklabel.io.outputs import PathLike
from weaklabel.io.tables import find_column
from weaklabel.lattice.columns import SCHEMA
from weaklabel.lattice.store import DEFAULT_LATTICES, LatticeFile
from weaklabel.report.names import NameCounts

if TYPE_CHECKING:
    from weaklabel.model.model import Model


def predict_frame(
    corpus: Any,
    model: Model | PathLike = "model",
    *,
    keep: str | Sequence[str] = (),
    text_column: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """One row per predicted entity, with the input columns in `keep`. `options` are those of `predict`.

    If `corpus` is a frame, each row has the index of the row that it came from, and kept columns keep their types.
    """
    source = corpus_with_columns(corpus, keep, text_column)
    kept = kept_columns(source)
    rows, owners, done = [], [], 0
    for batch in prediction_run(model, encoding=source.encoding, **options).batches(source):
        rows.append(entity_rows(batch, kept))
        owners += (batch["entities"].value_parent_indices().to_numpy() + done).tolist()
        done += len(batch)
    frame = pa.Table.from_batches(rows, entity_schema(kept)).to_pandas()
    if isinstance(corpus, pd.DataFrame | pd.Series):
        corpus = corpus.to_frame("text") if corpus.ndim == 1 else corpus
        frame.index = corpus.index[owners]
        for position, name in enumerate(kept, 1):
            frame.isetitem(position, corpus.iloc[owners, find_column(list(map(str, corpus.columns)), [name])].array)
    return frame


def entity_frame(documents: Iterable[Document]) -> pd.DataFrame:
    """One row per entity of documents, such as those from `predict` or `read_labelled`."""
    return pa.Table.from_batches(map(entity_rows, _batches(documents)), entity_schema()).to_pandas()


def name_frame(documents: Iterable[Document]) -> pd.DataFrame:
    """One row per canonical name: its mentions, its documents, and whether it is known or new."""
    return _counted(documents, pairs=False).names().to_pandas()


def pair_frame(documents: Iterable[Document]) -> pd.DataFrame:
    """One row per two names that share a sentence."""
    return _counted(documents, pairs=True).pairs().to_pandas()


def read_lattices(path: PathLike = DEFAULT_LATTICES) -> pd.DataFrame:
    """One row per sentence. `allowed` holds the tags that each character of `normalized` may take."""
    plain = SCHEMA.set(SCHEMA.get_field_index("allowed"), pa.field("allowed", pa.list_(pa.string())))
    return pa.Table.from_batches((batch.cast(plain) for batch in LatticeFile(path).batches()), plain).to_pandas()


def _counted(documents: Iterable[Document], pairs: bool) -> NameCounts:
    counts = NameCounts(pairs)
    for batch in _batches(documents):
        counts.add(batch)
    return counts


def _batches(documents: Iterable[Document]) -> Iterator[pa.RecordBatch]:
    for group in in_batches(documents):
        columns = {"id": string_array([d.id for d in group]), "text": string_array([d.text for d in group])}
        yield with_entity_column(pa.record_batch(columns), group)
