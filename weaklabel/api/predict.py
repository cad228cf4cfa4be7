"""`predict`: a corpus through a model, as a stream of documents."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from weaklabel.corpus.corpus import Corpus
from weaklabel.document import Document
from weaklabel.formats.arrow import batch_documents
from weaklabel.io.outputs import PathLike
from weaklabel.lexicon.files.sources import Dictionaries
from weaklabel.model.model import Model
from weaklabel.model.predictor import PredictionRun
from weaklabel.model.storage import DEFAULT_MODEL, as_model
from weaklabel.reviewing.finding import use_answers
from weaklabel.runtime.engine import LOCAL, RAY


def predict(
    corpus: Any,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    min_score: float = 0.0,
    workers: int | None = None,
    device: str | None = None,
    engine: str = LOCAL,
    address: str | None = None,
    dictionaries: Dictionaries = None,
    answers: PathLike | None = ".",
) -> Iterator[Document]:
    """Stream each document of a corpus (paths, a DataFrame or a `Corpus`) with its entities, in order.

    `dictionaries` apply on top of those of the model, with no retraining.
    `answers` is a review's file of answers, a folder to look for one in, or None.
    """
    model = answered_model(model, answers, device, engine)
    for batch in PredictionRun(model, min_score, workers, device, engine, address, dictionaries).batches(
        Corpus.of(corpus)
    ):
        yield from batch_documents(batch)


def answered_model(
    model: Model | PathLike, answers: PathLike | None, device: str | None, engine: str | None
) -> Model | PathLike:
    """The model with a review's latest answers as corrections, if there are any."""
    if not (given := use_answers(answers)):
        return model
    model = as_model(model, "cpu" if engine == RAY else device)
    return replace(model, labeller=given.correcting(model.labeller))
