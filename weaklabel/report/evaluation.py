"""`evaluate`: a model, or a file of predictions, against gold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from weaklabel.errors import UserError
from weaklabel.formats.importing import read_labelled
from weaklabel.lexicon.types import type_name
from weaklabel.outputs import PathLike
from weaklabel.progress import log
from weaklabel.report.scores import Scores, renamed, require_shared_type, score
from weaklabel.text.document import Document

if TYPE_CHECKING:
    from weaklabel.model.model import Model


@dataclass(frozen=True)
class Evaluation(Scores):
    baseline: Scores | None
    """Dict-Matched: what the dictionaries and rules behind the model score alone."""
    documents: int
    seen_in_training: int | None
    """How many gold documents occur in the training text."""

    def to_json(self) -> dict[str, Any]:
        baseline = self.baseline.to_json() if self.baseline else None
        counts = {"documents": self.documents, "seen_in_training": self.seen_in_training}
        return super().to_json() | {"dict_matched": baseline} | counts


def evaluate(
    gold: PathLike,
    model: Model | PathLike | None = None,
    *,
    predictions: PathLike | None = None,
    mapping: Mapping[str, str] | None = None,
    device: str | None = None,
    encoding: str | None = None,
) -> Evaluation:
    """Strict span scores of `model` (by default the folder `model`) or of `predictions`. `mapping` renames types."""
    if model is not None and predictions is not None:
        raise UserError("give --model or --predictions, not both.")
    documents = renamed(read_labelled(gold, encoding), mapping)
    if predictions is not None:
        found = renamed(_aligned(documents, predictions), mapping)
        result = Evaluation(
            **vars(require_shared_type(score(documents, found))),
            baseline=None,
            documents=len(documents),
            seen_in_training=None,
        )
    else:
        result = _evaluate_model(documents, model, mapping or {}, device)
    if result.ignored_types:
        log.info("Not scored, because the gold never uses them: %s.", ", ".join(result.ignored_types))
    if result.seen_in_training:
        log.warning(
            "%s of the %s gold sentences occur in the training text, which may flatter the scores.",
            f"{result.seen_in_training:,}",
            f"{result.documents:,}",
        )
    return result


def _evaluate_model(
    gold: list[Document], model: Model | PathLike | None, mapping: Mapping[str, str], device: str | None
) -> Evaluation:
    from weaklabel.model.folder import DEFAULT_MODEL, load_model
    from weaklabel.model.model import Model

    if not isinstance(model, Model):
        model = load_model(model or DEFAULT_MODEL, device)
    names = {type_name(old): type_name(new) for old, new in mapping.items()}
    types = [names.get(name, name) for name in model.types]
    require_shared_type(replace(score(gold, []), ignored_types=types), types)
    return Evaluation(
        **vars(score(gold, renamed(model.tag(gold), mapping))),
        baseline=score(gold, renamed(model.labeller.tag(gold), mapping)),
        documents=len(gold),
        seen_in_training=int(model.has_seen(gold).sum()),
    )


def _aligned(gold: Sequence[Document], path: PathLike) -> list[Document]:
    """The prediction for each gold document, found by its text. Space around a text may differ."""
    predictions = list(read_labelled(path))
    if [document.text for document in predictions] == [document.text for document in gold]:
        return predictions
    by_text = {document.text.strip(): document for document in predictions}
    aligned = []
    for document in gold:
        found = by_text.get(document.text.strip()) if document.text.strip() else Document(document.id, document.text)
        if found is None:
            raise UserError(
                f"there is no prediction for the gold's {document.id} ({document.text[:30]!r}). "
                "Predict the gold's own text, or pass --model.",
                path,
            )
        shift = _indent(document.text) - _indent(found.text)
        entities = tuple(replace(e, start=e.start + shift, end=e.end + shift) for e in found.entities)
        aligned.append(replace(document, entities=entities))
    return aligned


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
