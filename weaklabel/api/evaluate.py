"""`evaluate`: a model, or a file of predictions, against gold."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from typing import TYPE_CHECKING

from weaklabel.document import Document
from weaklabel.errors import UserError
from weaklabel.formats.labelled_files import Labelled, as_documents
from weaklabel.io.outputs import PathLike
from weaklabel.lattice.documents import shifted
from weaklabel.progress import log
from weaklabel.report.evaluation import Evaluation
from weaklabel.report.scores import check_types, log_ignored, renamed, score, types_in
from weaklabel.scoring import Score, type_scores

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
) -> Evaluation:
    """Strict span scores of `model` (by default the folder `model`) or of `predictions`. `mapping` renames types."""
    if model is not None and predictions is not None:
        raise UserError("give --model or --predictions, not both.")
    documents = as_documents(gold, encoding)
    if predictions is not None:
        found = _aligned(documents, predictions)
        check_types(documents, types_in(found), mapping)
        scores = score(renamed(documents, mapping), renamed(found, mapping))
        result = Evaluation(**vars(scores), baseline=None, documents=len(documents), seen_in_training=None)
    else:
        result = _evaluate_model(documents, model, mapping, device)
    log_ignored(result)
    if result.seen_in_training:
        log.warning(
            "%s of the %s gold sentences occur in the training text, which may flatter the scores.",
            f"{result.seen_in_training:,}",
            f"{result.documents:,}",
        )
    return result


def _evaluate_model(
    gold: list[Document], model: Model | PathLike | None, mapping: Mapping[str, str] | None, device: str | None
) -> Evaluation:
    from weaklabel.model.storage import DEFAULT_MODEL, as_model

    model = as_model(model or DEFAULT_MODEL, device)
    check_types(gold, model.types, mapping)
    return evaluation_of(model, gold, model.tag(gold), mapping)


def evaluation_of(
    model: Model, gold: list[Document], found: list[Document], mapping: Mapping[str, str] | None
) -> Evaluation:
    """The scores of what a model has `found` in the gold's text, beside those of its dictionaries."""
    gold, found, matched = (renamed(documents, mapping) for documents in (gold, found, model.labeller.tag(gold)))
    scores = score(gold, found)
    unlisted = type_scores(*(_unlisted(side, matched, model) for side in (gold, found)))
    totals = [
        sum(getattr(one, count) for name, one in unlisted.items() if name in scores.per_type)
        for count in ("correct", "predicted", "gold")
    ]
    return Evaluation(
        **vars(scores),
        baseline=score(gold, matched),
        documents=len(gold),
        seen_in_training=int(model.has_seen(gold).sum()),
        unlisted=Score(*totals),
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


def _aligned(gold: Sequence[Document], source: Labelled) -> list[Document]:
    """The prediction for each gold document, found by its text. Space around a text may differ.

    Copies of one text are paired by their ids if both sides have the same ones, and otherwise in order.
    """
    predicted, wanted = _by_text(as_documents(source)), _by_text(gold)
    for text, copies in wanted.items():
        by_id = {document.id: document for document in predicted[text]}
        if len({document.id for document in copies} & by_id.keys()) == len(copies):
            predicted[text] = [by_id[document.id] for document in copies]
    # A text that was predicted once serves each of its copies in the gold.
    remaining = {text: cycle(copies) for text, copies in predicted.items()}
    aligned = []
    for document in gold:
        found = next(remaining[document.text.strip()], None)
        if found is None and document.text.strip():
            raise UserError(
                f"there is no prediction for the gold's {document.id} ({document.text[:30]!r}). "
                "Predict the gold's own text, or pass --model.",
                source if isinstance(source, str | os.PathLike) else None,
            )
        entities = shifted(found.entities, _indent(document.text) - _indent(found.text)) if found else ()
        aligned.append(replace(document, entities=entities))
    return aligned


def _by_text(documents: Sequence[Document]) -> defaultdict[str, list[Document]]:
    copies = defaultdict(list)
    for document in documents:
        copies[document.text.strip()].append(document)
    return copies


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
