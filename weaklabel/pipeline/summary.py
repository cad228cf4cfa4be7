"""What a run comes to, as a table and as a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weaklabel.highlighting import Palette
from weaklabel.report.charts import GREY, Bar, bar_chart
from weaklabel.report.pages import Page, Section
from weaklabel.report.tables import Table, shown

_MEASURES = ("precision", "recall", "f1")


@dataclass(frozen=True)
class Outcome:
    name: str
    model: Path
    seconds: float
    """Of the run that trained the model."""
    scores: dict[str, Any] | None
    """As `evaluate --json` prints them, if the pipeline has gold."""


def summary_table(outcomes: Sequence[Outcome]) -> Table:
    if not all(outcome.scores for outcome in outcomes):
        return Table("Models", ["Model", "Seconds"], [[outcome.name, round(outcome.seconds)] for outcome in outcomes])
    rows = [
        [outcome.name, *_measures(scores), scores["dict_matched"]["f1"], round(outcome.seconds)]
        for outcome in outcomes
        if (scores := outcome.scores)
    ]
    return Table("Models", ["Model", "P", "R", "F1", "Dict-Matched F1", "Seconds"], rows)


def summary_page(title: str, outcomes: Sequence[Outcome]) -> Page:
    sections, colours = [Section("", [summary_table(outcomes)])], Palette()
    for outcome in outcomes:
        if scores := outcome.scores:
            rows, bars = [], []
            for name, score in scores["per_type"].items():
                matched = scores["dict_matched"]["per_type"][name]["f1"]
                rows.append([name, score["gold"], *_measures(score), matched])
                bars.append(Bar(name, score["f1"], shown(score["f1"]), colours[name]))
                bars.append(Bar("Dict-Matched", matched, shown(matched), GREY))
            table = Table("Scores", ["Type", "Gold", "P", "R", "F1", "Dict-Matched F1"], rows)
            sections.append(Section(outcome.name, [table, bar_chart("F1 by type", bars, full=1)]))
    lead = "Each model's folder holds a report of its training, and run.json all settings."
    return Page(title, lead, sections, colours)


def _measures(score: dict[str, Any]) -> list[float]:
    return [score[name] for name in _MEASURES]
