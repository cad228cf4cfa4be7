"""Running a model over a whole corpus."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa
import torch

from weaklabel.corpus.corpus import Corpus
from weaklabel.errors import UserError
from weaklabel.formats.arrow import ENTITY, batch_documents, with_entity_column
from weaklabel.io.outputs import PathLike
from weaklabel.io.parquet import Batches, read_batches, write_parquet
from weaklabel.lexicon.files.sources import Dictionaries
from weaklabel.model.hardware import choose_device, choose_precision, predicts_in_int8
from weaklabel.model.model import Model
from weaklabel.model.storage import as_model
from weaklabel.progress import Progress
from weaklabel.runtime.engine import LOCAL, RAY, Engine
from weaklabel.runtime.shards import check_folder, in_groups, write_shards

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
class PredictionRun:
    """The options of `predict`."""

    model: Model | PathLike
    min_score: float = 0.0
    workers: int | None = None
    device: str | None = None
    engine: str = LOCAL
    address: str | None = None
    dictionaries: Dictionaries = None
    encoding: str | None = None
    """That of `dictionaries`."""

    def __post_init__(self) -> None:
        if not 0 <= self.min_score <= 1:
            raise UserError(f"--min-score must lie between 0 and 1, not {self.min_score}.")
        self._engine = Engine(self.workers, self.engine, self.address)
        if self.dictionaries is not None:
            self.model = self.loaded().corrected(self.dictionaries, self.encoding)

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

    def batches(self, corpus: Corpus) -> Iterator[pa.RecordBatch]:
        """The corpus's batches, each with a column of entities."""
        return self.work(corpus.batches(_BATCH_CHARACTERS))

    def shards(self, corpus: Corpus, output: PathLike, shard_size: int | None = None) -> Iterator[pa.RecordBatch]:
        """Predict into a folder of shards, and skip those that are finished. Returns a stream of all its rows."""
        check_folder(output, corpus)
        given, device = self.model, self.loaded().tagger.network.device
        precision = [str(choose_precision(device)), predicts_in_int8(device), self.device]
        settings = {"model": _digest(self.loaded()), "min_score": self.min_score, "precision": precision}
        if self.engine == LOCAL and (self.workers or 1) > 1:
            self.model = given  # Reading the folder is quicker than being sent the weights.

        def write(path: Path, batches: Batches) -> None:
            schema = corpus.schema.append(pa.field("entities", pa.list_(ENTITY)))
            write_parquet(path, batches, schema, ["entities.list.element.label"])

        groups = in_groups(corpus, shard_size or _SHARD_CHARACTERS, _BATCH_CHARACTERS)
        return read_batches(write_shards(output, groups, self.work, write, settings)[0])


def _digest(model: Model) -> str:
    tagger = model.tagger
    settings = tagger.labels.tags, tagger.network.settings(), model.labeller.settings(), asdict(model.decoding)
    digest = hashlib.sha256(json.dumps(settings).encode())
    for tensor in tagger.state_dict().values():
        digest.update(tensor.contiguous().numpy(force=True).data)
    return digest.hexdigest()
