"""`evaluate`: a model, or a file of predictions, against gold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from weaklabel.api.review_answers import answered_model
from weaklabel.document import Document
from weaklabel.errors import UserError
from weaklabel.formats.labelled_files import Labelled, as_documents
from weaklabel.io.outputs import PathLike
from weaklabel.progress import log
from weaklabel.report.alignment import aligned_predictions
from weaklabel.report.evaluation import Evaluation
from weaklabel.report.scores import check_types, log_ignored, renamed, score, types_in
from weaklabel.scoring import total, type_scores

if TYPE_CHECKING:
    from weaklabel.model.model import Model


def evaluate(
    gold: Labelled,
    model: Model | PathLike | None = None,
    *,
    predictions: Labelled | None = None,
    mapping: Mapping[str, str] | None = None,
    device: str | None = None,
    encoding: str | None = None,
    answers: PathLike | None = ".",
) -> Evaluation:
    """Strict span scores of `model` (by default the folder `model`) or of `predictions`. `mapping` renames types.

    A model is scored on what `predict` gives with the same `answers`: a review's file of answers, a folder to look for
    one in, or None. `predictions` are scored as they are.
    """
    if model is not None and predictions is not None:
        raise UserError("give --model or --predictions, not both.")
    documents = as_documents(gold, encoding)
    if predictions is not None:
        found = aligned_predictions(documents, predictions)
        check_types(documents, types_in(found), mapping)
        scores = score(renamed(documents, mapping), renamed(found, mapping))
        result = Evaluation(**vars(scores), baseline=None, documents=len(documents), seen_in_training=None)
    else:
        from weaklabel.model.storage import DEFAULT_MODEL, as_model  # Only a model needs torch.

        model = as_model(answered_model(model or DEFAULT_MODEL, answers, device), device)
        check_types(documents, model.types, mapping)
        result = evaluation_of(model, documents, model.tag(documents), mapping)
    log_ignored(result)
    if result.seen_in_training:
        log.warning(
            "%s of the %s gold sentences occur in the training text, which may flatter the scores.",
            f"{result.seen_in_training:,}",
            f"{result.documents:,}",
        )
    return result


def evaluation_of(
    model: Model, gold: list[Document], found: list[Document], mapping: Mapping[str, str] | None
) -> Evaluation:
    """The scores of what a model has `found` in the gold's text, beside those of its dictionaries."""
    gold, found, matched = (renamed(documents, mapping) for documents in (gold, found, model.labeller.tag(gold)))
    scores = score(gold, found)
    unlisted = type_scores(*(_unlisted(side, matched, model) for side in (gold, found)))
    return Evaluation(
        **vars(scores),
        baseline=score(gold, matched),
        documents=len(gold),
        seen_in_training=int(model.has_seen(gold).sum()),
        unlisted=total(one for name, one in unlisted.items() if name in scores.per_type),
    )


def _unlisted(documents: Sequence[Document], matched: Sequence[Document], model: Model) -> list[Document]:
    """The documents with only those entities that are neither a term nor found by matching."""
    rows = iter(
        model.labeller.dictionary.rows_of([entity.text for document in documents for entity in document.entities])
    )
    result = []
    for document, other in zip(documents, matched, strict=True):
        places = {(entity.start, entity.end) for entity in other.entities}
        entities = [
            e for e, row in zip(document.entities, rows, strict=False) if row < 0 and (e.start, e.end) not in places
        ]
        result.append(replace(document, entities=tuple(entities)))
    return result
