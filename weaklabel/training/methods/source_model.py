"""The paper's source model, which learns entity or not from a tagged corpus, and the target model made from it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from weaklabel.document import Document
from weaklabel.errors import UserError
from weaklabel.formats.labelled_files import read_labelled
from weaklabel.formats.peoples_daily import is_peoples_daily, read_peoples_daily
from weaklabel.io.outputs import PathLike
from weaklabel.lattice.documents import to_rows
from weaklabel.lattice.labels import LabelSet
from weaklabel.lexicon.labeller import Labeller
from weaklabel.model.model import Model
from weaklabel.model.networks.bilstm import BILSTM, WordNetwork
from weaklabel.model.networks.pretrained import PretrainedNetwork
from weaklabel.model.storage import load_model
from weaklabel.model.tagger import Tagger
from weaklabel.progress import log
from weaklabel.scoring import type_scores
from weaklabel.text.normalizer import Normalizer
from weaklabel.training.examples import COMPLETE, Examples
from weaklabel.training.loop import Batch, Objective, Schedule
from weaklabel.training.run import TrainingRun
from weaklabel.training.word_vectors import WordVectorNetwork, WordVectors

DEFAULT_SOURCE = "source-model"
ENTITY = "ENTITY"
HELD_OUT = 4000
EPOCHS = 4


class CrossEntropy(Objective):
    """A softmax at each character, with no CRF. The transitions stay 0, so decoding only keeps the tags legal."""

    def forward(self, tagger: Tagger, emissions: Tensor, batch: Batch) -> Tensor:
        present = torch.arange(emissions.shape[1]) < batch.lengths[:, None]
        return -(emissions.log_softmax(-1) * self.allowed[batch.positions] * present[..., None]).sum((1, 2))


def read_source(
    corpus: PathLike, normalizer: Normalizer, encoding: str | None = None
) -> tuple[Examples, list[Document]]:
    """A tagged corpus without its types: sentences to train on, and the documents held out from them."""
    path = Path(corpus)
    read = read_peoples_daily if is_peoples_daily(path, encoding) else read_labelled
    documents = [replace(d, entities=tuple(replace(e, label=ENTITY) for e in d.entities)) for d in read(path, encoding)]
    # The split is the same for every seed, so that their scores can be compared.
    documents = [documents[row] for row in np.random.default_rng(0).permutation(len(documents)).tolist()]
    held_out = min(HELD_OUT, len(documents) // 4)
    rows = to_rows(documents[held_out:], normalizer, [ENTITY], True, "source")
    tags = rows["allowed"].flatten()
    examples = Examples(
        rows["normalized"].to_pylist(),
        np.full(len(rows), COMPLETE),
        np.from_dlpack(tags.indices).astype(np.int32),
        tags.dictionary.to_pylist(),
        (ENTITY,),
    )
    if not len(examples.names):
        raise UserError("this source corpus marks no entity. Use `word/POS` text with nr, ns and nt, or CoNLL.", path)
    return examples[np.flatnonzero(examples.lengths)], documents[:held_out]


def fit_source(run: TrainingRun, held_out: Sequence[Document]) -> Tagger:
    """Train on the run's examples, which come from `read_source`, and record the score on `held_out`."""
    examples = run.examples
    tagger = run.new_tagger(LabelSet(examples.types))
    schedule = Schedule(run.options.epochs or (EPOCHS if run.encoder == BILSTM else 1), anneal=True)
    items = tagger.network.prepare(examples.sentences)
    run.fit("Source model", tagger, items, examples.lengths, CrossEntropy(examples.allowed(tagger.labels)), schedule)
    tagger.network.finish()
    if any(document.entities for document in held_out):
        scores = type_scores(held_out, Model(tagger, Labeller(run.labeller.normalizer)).tag(held_out))[ENTITY]
        run.record["source_score"] = {"lines": len(held_out), "precision": scores.precision}
        run.record["source_score"] |= {"recall": scores.recall, "f1": scores.f1}
        log.info("Source model: untyped span F1 %.2f on %s held-out lines.", 100 * scores.f1, f"{len(held_out):,}")
    return tagger


def new_target(run: TrainingRun, labels: LabelSet) -> Tagger:
    """An untrained tagger with the source model's word embeddings and LSTMs, or its pretrained encoder."""
    if (path := run.options.source) is None:
        return run.new_tagger(labels)
    source = _source_model(run, Path(path)).network
    if isinstance(source, PretrainedNetwork) and run.encoder != BILSTM:
        return Tagger(PretrainedNetwork(source.encoder, labels.tags).to(run.device), labels)
    if not (isinstance(source, WordNetwork) and run.encoder == BILSTM):
        advice = "Pass --encoder bilstm" if isinstance(source, WordNetwork) else "Leave out --encoder bilstm"
        raise UserError(f"this source model has another kind of encoder. {advice}, or train another.", path)
    table = source.words.weight.data.cpu()
    target = WordVectorNetwork(run.examples.sentences, labels.tags, WordVectors(source.words.strings, table[1:]))
    target.words.weight.data[0] = table[0]
    target.character_lstm.load_state_dict(source.character_lstm.state_dict())
    target.token_lstm.load_state_dict(source.token_lstm.state_dict())
    return Tagger(target.to(run.device), labels)


def _source_model(run: TrainingRun, source: Path) -> Tagger:
    if source.is_dir():
        return load_model(source, "cpu").tagger
    log.info("Training a source model. To train it only once, use `weaklabel train-source` and name its folder.")
    examples, held_out = read_source(source, run.labeller.normalizer)
    return fit_source(replace(run, examples=examples, options=replace(run.options, epochs=None)), held_out)
