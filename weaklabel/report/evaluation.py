"""The result of `evaluate`, as JSON, a frame and a page."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from weaklabel.highlighting import Palette
from weaklabel.report.charts import ACCENT, GREY, Bar, Chart, bar_chart
from weaklabel.report.pages import Figures, Page, Section
from weaklabel.report.scores import ALL, Scores
from weaklabel.report.tables import shown
from weaklabel.scoring import Score

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Evaluation(Scores):
    baseline: Scores | None
    """Dict-Matched: what the dictionaries and rules behind the model score alone."""
    documents: int
    seen_in_training: int | None
    """How many gold documents occur in the training text."""
    unlisted: Score | None = None
    """On the mentions that no list holds and no rule finds. Its recall is what training has added."""

    def to_json(self) -> dict[str, Any]:
        baseline = self.baseline.to_json() if self.baseline else None
        counts = {
            "documents": self.documents,
            "seen_in_training": self.seen_in_training,
            "unlisted": self.unlisted and self.unlisted.to_json(),
        }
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
        if self.unlisted and self.unlisted.gold:
            figures["recall on unlisted names"] = self.unlisted.recall
        colours = Palette()
        blocks = Figures(figures), self.table("Scores", self.baseline), f1_chart(self, colours, self.baseline)
        lead = f"Exact spans and types, on {self.documents:,} gold documents."
        if self.seen_in_training:
            lead += f" {self.seen_in_training:,} of them occur in the training text."
        if self.ignored_types:
            lead += f" Not scored: {', '.join(self.ignored_types)}."
        return Page("Evaluation", lead, [Section("", blocks)], colours)

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()


def f1_chart(scores: Scores, colours: Palette, baseline: Scores | None = None) -> Chart:
    bars = []
    for name, row in scores.rows().items():
        bars.append(Bar(name, row.f1, shown(row.f1), ACCENT if name == ALL else colours[name]))
        if baseline:
            bars.append(Bar("Dict-Matched", matched := baseline.rows()[name].f1, shown(matched), GREY))
    return bar_chart("F1 by type", bars, full=1)
