"""Applying the names that a user has accepted or rejected in `review`, for every command that finds entities.

`answers` is a review's file of answers, a folder to look for one in, or None. Only the answers about names apply. The
corrected sentences are for training and scoring, so a test sentence's labels never reach what is scored on it.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from weaklabel.io.outputs import PathLike
from weaklabel.lexicon.labeller import Labeller
from weaklabel.reviewing.finding import use_answers
from weaklabel.runtime.engine import RAY

if TYPE_CHECKING:
    from weaklabel.model.model import Model
    from weaklabel.model.predictor import PredictionRun


def answered_labeller(labeller: Labeller, answers: PathLike | None) -> Labeller:
    given = use_answers(answers)
    return given.correcting(labeller) if given else labeller


def answered_model(model: Model | PathLike, answers: PathLike | None, device: str | None) -> Model | PathLike:
    """With no answers, a folder is left unopened, so that each worker process can read it for itself."""
    from weaklabel.model.storage import as_model

    if not (given := use_answers(answers)):
        return model
    model = as_model(model, device)
    return replace(model, labeller=given.correcting(model.labeller))


def prediction_run(model: Model | PathLike, answers: PathLike | None = ".", **options: Any) -> PredictionRun:
    """The run that the options of `predict` ask for. This imports torch."""
    from weaklabel.model.predictor import PredictionRun

    device = "cpu" if options.get("engine") == RAY else options.get("device")  # Ray's workers move it to theirs.
    return PredictionRun(answered_model(model, answers, device), **options)
