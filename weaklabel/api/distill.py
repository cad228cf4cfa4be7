"""`distill`: a small, fast tagger that learns from a trained model's output."""

import time
from dataclasses import replace
from typing import Any

from weaklabel.api.review_answers import answered_model
from weaklabel.corpus.corpus import Corpus
from weaklabel.errors import UserError
from weaklabel.io.outputs import PathLike, refuse_input
from weaklabel.model.hardware import choose_device
from weaklabel.model.model import Model
from weaklabel.model.networks.compact import CompactNetwork
from weaklabel.model.storage import DEFAULT_MODEL, as_model, check_output
from weaklabel.training.distillation import fit_student
from weaklabel.training.examples import Examples
from weaklabel.training.execution import train_and_save
from weaklabel.training.run import TrainingRun, check_seed
from weaklabel.training.tagged_sample import tag_sample

_TOKENS = 2_000_000


def distill(
    corpus: Any,
    output: PathLike,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    seed: int = 0,
    device: str | None = None,
    answers: PathLike | None = ".",
) -> Model:
    """Tag raw text with `model`, train a small BiLSTM on the result, and store that in the folder `output`.

    `answers` is a review's file of answers, a folder to look for one in, or None.
    """
    started = time.monotonic()
    check_seed(seed)
    refuse_input(output, [] if isinstance(model, Model) else [model])
    check_output(output)
    teacher = as_model(answered_model(model, answers, device), device)
    sample = tag_sample(Corpus.of(corpus), teacher, _TOKENS, seed)
    if not len(sample.found):
        raise UserError("the model finds no entity in this text, so there is nothing to learn. Give it other text.")
    examples = Examples.of(sample.examples.sentences, sample.found, teacher.types).filled()
    # Many passes over fixed labels leave the student surer of new names than its teacher, and less often right.
    old = teacher.decoding
    decoding = replace(old, bonus=old.bonus + 2, entity_bias=old.entity_bias - 2, temperature=2 * old.temperature)
    run = TrainingRun(examples, teacher.labeller, CompactNetwork.kind, choose_device(device), seed, decoding=decoding)
    run.record.update({key: teacher.record[key] for key in ("doubted_names",) if key in teacher.record})
    return train_and_save(run, "distill", lambda run: fit_student(run, teacher), output, started)
