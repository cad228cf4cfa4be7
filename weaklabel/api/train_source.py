"""`train-source`: the paper's source model, from a tagged corpus."""

import time

from weaklabel.io.outputs import PathLike
from weaklabel.lexicon.labeller import Labeller
from weaklabel.model.hardware import choose_device
from weaklabel.model.model import Model
from weaklabel.model.networks.bilstm import BILSTM
from weaklabel.model.storage import check_output
from weaklabel.text.normalizer import Normalizer
from weaklabel.training.encoders import default_encoder
from weaklabel.training.execution import train_and_save
from weaklabel.training.methods.source_model import DEFAULT_SOURCE, fit_source, read_source
from weaklabel.training.options import Options
from weaklabel.training.run import TrainingRun, check_seed


def train_source(
    corpus: PathLike,
    output: PathLike = DEFAULT_SOURCE,
    *,
    encoder: PathLike | None = BILSTM,
    word_vectors: PathLike | None = None,
    epochs: float | None = None,
    seed: int = 0,
    device: str | None = None,
    encoding: str | None = None,
) -> Model:
    """Train the paper's source model on a tagged corpus (`word/POS` or CoNLL), for `train` to take as `source`."""
    started = time.monotonic()
    options = Options(word_vectors=word_vectors, epochs=epochs)
    options.check("source", encoder)
    check_seed(seed)
    check_output(output)
    labeller = Labeller(Normalizer.load())
    examples, held_out = read_source(corpus, labeller.normalizer, encoding)
    run = TrainingRun(
        examples,
        labeller,
        str(encoder or default_encoder(examples.sentences)),
        choose_device(device),
        seed,
        options=options,
    )
    return train_and_save(run, "source", lambda run: fit_source(run, held_out), output, started)
