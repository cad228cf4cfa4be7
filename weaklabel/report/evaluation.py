"""`evaluate`: a model, or a file of predictions, against gold."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from weaklabel.errors import UserError
from weaklabel.formats.importing import read_labelled
from weaklabel.outputs import PathLike
from weaklabel.progress import log
from weaklabel.report.charts import ACCENT, GREY, Bar, Chart, bar_chart
from weaklabel.report.pages import Figures, Page, Section
from weaklabel.report.scores import ALL, Scores, check_types, log_ignored, renamed, score, types_in
from weaklabel.report.tables import shown
from weaklabel.text.document import Document
from weaklabel.text.highlighting import type_colour

if TYPE_CHECKING:
    import pandas as pd

    from weaklabel.model.model import Model

Labelled = PathLike | Iterable[Document]
"""A file that `import` reads, or documents."""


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

    def to_frame(self) -> pd.DataFrame:
        """A row for each type, and last `all`, with the baseline's scores in columns named `dict_matched_...`."""
        frame = super().to_frame()
        if self.baseline is None:
            return frame
        return frame.join(self.baseline.to_frame()[["precision", "recall", "f1"]].add_prefix("dict_matched_"))

    def page(self) -> Page:
        figures: dict[str, object] = {"precision": self.precision, "recall": self.recall, "F1": self.f1}
        if self.baseline:
            figures["Dict-Matched F1"] = self.baseline.f1
        blocks = Figures(figures), self.table("Scores", self.baseline), f1_chart(self, self.baseline)
        lead = f"Exact spans and types, on {self.documents:,} gold documents."
        if self.seen_in_training:
            lead += f" {self.seen_in_training:,} of them occur in the training text."
        if self.ignored_types:
            lead += f" Not scored: {', '.join(self.ignored_types)}."
        return Page("Evaluation", lead, [Section("", blocks)])

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()


def f1_chart(scores: Scores, baseline: Scores | None = None) -> Chart:
    bars = []
    for name, row in scores.rows().items():
        bars.append(Bar(name, row.f1, shown(row.f1), ACCENT if name == ALL else type_colour(name)))
        if baseline:
            bars.append(Bar("Dict-Matched", matched := baseline.rows()[name].f1, shown(matched), GREY))
    return bar_chart("F1 by type", bars, full=1)


def labelled(source: Labelled, encoding: str | None = None) -> list[Document]:
    return list(read_labelled(source, encoding) if isinstance(source, str | os.PathLike) else source)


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
    documents = labelled(gold, encoding)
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
    from weaklabel.model.folder import DEFAULT_MODEL, load_model
    from weaklabel.model.model import Model

    if not isinstance(model, Model):
        model = load_model(model or DEFAULT_MODEL, device)
    check_types(gold, model.types, mapping)
    gold = renamed(gold, mapping)
    return Evaluation(
        **vars(score(gold, renamed(model.tag(gold), mapping))),
        baseline=score(gold, renamed(model.labeller.tag(gold), mapping)),
        documents=len(gold),
        seen_in_training=int(model.has_seen(gold).sum()),
    )


def _aligned(gold: Sequence[Document], source: Labelled) -> list[Document]:
    """The prediction for each gold document, found by its text. Space around a text may differ."""
    predictions = labelled(source)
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
                source if isinstance(source, str | os.PathLike) else None,
            )
        shift = _indent(document.text) - _indent(found.text)
        entities = tuple(replace(e, start=e.start + shift, end=e.end + shift) for e in found.entities)
        aligned.append(replace(document, entities=entities))
    return aligned


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
