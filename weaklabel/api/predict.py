"""`predict`: a corpus through a model, as a stream of documents."""

from collections.abc import Iterator
from typing import Any

from weaklabel.api.review_answers import prediction_run
from weaklabel.corpus.corpus import Corpus
from weaklabel.document import Document
from weaklabel.formats.arrow import batch_documents
from weaklabel.io.outputs import PathLike
from weaklabel.lexicon.files.sources import Dictionaries
from weaklabel.model.model import Model
from weaklabel.model.storage import DEFAULT_MODEL
from weaklabel.runtime.engine import LOCAL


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
    options = {"min_score": min_score, "workers": workers, "device": device, "engine": engine, "address": address}
    corpus = Corpus.of(corpus)
    run = prediction_run(model, answers, dictionaries=dictionaries, encoding=corpus.encoding, **options)
    for batch in run.batches(corpus):
        yield from batch_documents(batch)
