"""The training methods by name."""

from collections.abc import Callable

from weaklabel.errors import UserError
from weaklabel.model.tagger import Tagger
from weaklabel.training.methods.paper import PAPER_METHODS
from weaklabel.training.methods.prior import prior
from weaklabel.training.run import TrainingRun

METHODS: dict[str, Callable[[TrainingRun], Tagger]] = {"prior": prior, **PAPER_METHODS}


def check_method(method: str) -> None:
    if method not in METHODS:
        raise UserError(f"there is no method {method!r}. Use one of {', '.join(METHODS)}.")
