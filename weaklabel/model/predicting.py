"""`predict`: a whole corpus through a model."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa
import torch

from weaklabel.errors import UserError
from weaklabel.formats.arrow import batch_documents, with_entity_column
from weaklabel.model.folder import DEFAULT_MODEL, load_model
from weaklabel.model.model import Model
from weaklabel.outputs import PathLike
from weaklabel.parallel import map_batches
from weaklabel.progress import Progress
from weaklabel.text.corpus import Corpus
from weaklabel.text.document import Document

_BATCH_CHARACTERS = 50_000


class Predictor:
    """The batch function of `predict`: documents in, and the same batch out with a column of entities."""

    def __init__(self, model: Model | PathLike, device: str | None, min_score: float, threads: int | None) -> None:
        if threads:
            torch.set_num_threads(threads)
        self.model = model if isinstance(model, Model) else load_model(model, device)
        self.min_score = min_score

    def __call__(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return with_entity_column(batch, self.model.tag(batch_documents(batch), self.min_score))


def predict_batches(
    corpus: Any,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    min_score: float = 0.0,
    workers: int = 1,
    device: str | None = None,
) -> Iterator[pa.RecordBatch]:
    """As `predict`, in Arrow batches that also hold the corpus's kept columns."""
    if not 0 <= min_score <= 1:
        raise UserError(f"--min-score must lie between 0 and 1, not {min_score}.")
    threads = max(torch.get_num_threads() // workers, 1) if workers > 1 else None
    load = partial(Predictor, model, device, min_score, threads)
    progress = Progress("Predicting", unit="documents")
    for batch in map_batches(load, Corpus.of(corpus).batches(_BATCH_CHARACTERS), workers):
        progress.advance(len(batch))
        yield batch


def predict(
    corpus: Any,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    min_score: float = 0.0,
    workers: int = 1,
    device: str | None = None,
) -> Iterator[Document]:
    """Stream each document of a corpus (paths, a DataFrame or a `Corpus`) with its entities, in order."""
    for batch in predict_batches(corpus, model, min_score=min_score, workers=workers, device=device):
        yield from batch_documents(batch)
