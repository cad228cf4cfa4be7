"""`predict`: a whole corpus through a model."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import torch

from weaklabel.errors import UserError
from weaklabel.formats.arrow import ENTITY, batch_documents, with_entity_column
from weaklabel.model.folder import DEFAULT_MODEL, as_model
from weaklabel.model.hardware import choose_device, choose_precision, predicts_in_int8
from weaklabel.model.model import Model
from weaklabel.outputs import PathLike
from weaklabel.parallel import LOCAL, RAY, Engine
from weaklabel.progress import Progress
from weaklabel.shards import Batches, check_folder, in_groups, read_batches, write_parquet, write_shards
from weaklabel.text.corpus import Corpus
from weaklabel.text.document import Document

_BATCH_CHARACTERS = 50_000
_SHARD_CHARACTERS = 500_000


class Predictor:
    """The batch function of `predict`: documents in, and the same batch out with a column of entities."""

    def __init__(self, model: Model | PathLike, device: str | None, min_score: float, threads: int | None) -> None:
        if threads:
            torch.set_num_threads(threads)
        self.model = as_model(model, device)
        if device:
            self.model.tagger.network.to(choose_device(device))
        self.min_score = min_score

    def __call__(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return with_entity_column(batch, self.model.tag(batch_documents(batch), self.min_score))


@dataclass
class _Run:
    """The options of `predict`."""

    model: Model | PathLike
    min_score: float = 0.0
    workers: int | None = None
    device: str | None = None
    engine: str = LOCAL
    address: str | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.min_score <= 1:
            raise UserError(f"--min-score must lie between 0 and 1, not {self.min_score}.")
        self._engine = Engine(self.workers, self.engine, self.address)

    def loaded(self) -> Model:
        self.model = as_model(self.model, "cpu" if self.engine == RAY else self.device)
        return self.model

    def work(self, batches: Batches) -> Iterator[pa.RecordBatch]:
        if self.engine == RAY:  # Other machines cannot read this one's folder.
            load = partial(Predictor, self.loaded(), self.device, self.min_score, 1)
        else:
            workers = self.workers or 1
            threads = max(torch.get_num_threads() // workers, 1) if workers > 1 else None
            load = partial(Predictor, self.model, self.device, self.min_score, threads)
        progress = Progress("Predicting", unit="documents")
        for batch in self._engine.map(load, batches, gpu=(self.device or "").lower().startswith("cuda")):
            progress.advance(len(batch))
            yield batch


def predict_batches(corpus: Any, model: Model | PathLike = DEFAULT_MODEL, **options: Any) -> Iterator[pa.RecordBatch]:
    """As `predict`, in Arrow batches that also hold the corpus's kept columns."""
    yield from _Run(model, **options).work(Corpus.of(corpus).batches(_BATCH_CHARACTERS))


def predict_shards(
    corpus: Corpus, model: Model | PathLike, output: PathLike, shard_size: int | None = None, **options: Any
) -> Iterator[pa.RecordBatch]:
    """Predict into a folder of shards, and skip those that are finished. Returns a stream of all its rows."""
    run = _Run(model, **options)
    check_folder(output, corpus)
    device = run.loaded().tagger.network.device
    precision = [str(choose_precision(device)), predicts_in_int8(device), run.device]
    settings = {"model": _digest(run.loaded()), "min_score": run.min_score, "precision": precision}
    if run.engine == LOCAL and (run.workers or 1) > 1:
        run.model = model  # Reading the folder is quicker than being sent the weights.

    def write(path: Path, batches: Batches) -> None:
        schema = corpus.schema.append(pa.field("entities", pa.list_(ENTITY)))
        write_parquet(path, batches, schema, ["entities.list.element.label"])

    groups = in_groups(corpus, shard_size or _SHARD_CHARACTERS, _BATCH_CHARACTERS)
    return read_batches(write_shards(output, groups, run.work, write, settings)[0])


def predict(
    corpus: Any,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    min_score: float = 0.0,
    workers: int | None = None,
    device: str | None = None,
    engine: str = LOCAL,
    address: str | None = None,
) -> Iterator[Document]:
    """Stream each document of a corpus (paths, a DataFrame or a `Corpus`) with its entities, in order."""
    run = _Run(model, min_score, workers, device, engine, address)
    for batch in run.work(Corpus.of(corpus).batches(_BATCH_CHARACTERS)):
        yield from batch_documents(batch)


def _digest(model: Model) -> str:
    tagger = model.tagger
    settings = tagger.labels.tags, tagger.network.settings(), model.labeller.settings(), asdict(model.decoding)
    digest = hashlib.sha256(json.dumps(settings).encode())
    for tensor in tagger.state_dict().values():
        digest.update(tensor.contiguous().numpy(force=True).data)
    return digest.hexdigest()
