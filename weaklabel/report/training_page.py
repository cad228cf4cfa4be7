"""The report that `train` leaves in the model folder."""

from contextlib import suppress
from pathlib import Path

from weaklabel.errors import UserError
from weaklabel.highlighting import Palette
from weaklabel.io.outputs import PathLike, text_output
from weaklabel.model.model import Model
from weaklabel.progress import log
from weaklabel.report.charts import Bar, bar_chart, line_chart
from weaklabel.report.pages import Figures, Page, Section
from weaklabel.report.tables import Table, shown

REPORT = "report.html"
_NAMES_LISTED, _NAMES_DRAWN = 500, 14


def training_report(model: Model) -> Page:
    """How a model was trained: its curves, and the names that it found beyond its dictionaries."""
    record, colours = model.record, Palette()
    settings = [f"{key} {record[key]}" for key in ("method", "encoder", "seed") if key in record]
    names = sorted(record.get("new_names", []), key=lambda name: -name["count"])
    figures = {
        "sentences": record.get("sentences"),
        "labelled entities": record.get("entities"),
        "of the mentions seem to be covered by the labels": record.get("coverage", {}).get("all"),
        "new names": len(names) if "new_names" in record else None,
        "seconds": round(record["seconds"]) if "seconds" in record else None,
    }
    sections = [Section("", [Figures({name: value for name, value in figures.items() if value is not None})])]
    if coverage := record.get("coverage"):
        bars = [
            Bar(name, float(share), shown(float(share)), colours[name])
            for name, share in coverage.items()
            if name != "all"
        ]
        sections.append(Section("Estimated coverage", [bar_chart("Mentions that the labels cover", bars, full=1)]))
    if names:
        rows = [(name["name"], name["type"], name["count"], float(name["confidence"])) for name in names]
        bars = [Bar(name, count, shown(count), colours[label]) for name, label, count, _ in rows[:_NAMES_DRAWN]]
        note = "The dictionaries lack these. Run `weaklabel suggest` for a list to review and add."
        table = Table("New names", ["Name", "Type", "Count", "Confidence"], rows[:_NAMES_LISTED], note)
        sections.append(Section("Newly found names", [bar_chart("Most frequent new names", bars), table]))
    curves = record.get("curves", {})
    if charts := [line_chart(stage, losses, "Share of the stage done") for stage, losses in curves.items() if losses]:
        sections.append(Section("Loss in each stage", charts))
    return Page("Training report", f"Types {', '.join(model.types)}; {'; '.join(settings)}.", sections, colours)


def write_training_report(model: Model, folder: PathLike) -> None:
    """The model is stored by now, so a report that cannot be written is only worth a warning."""
    path = Path(folder, REPORT)
    try:
        with text_output(path) as file:
            file.writelines(training_report(model).html())
    except UserError as error:
        log.warning("The model is whole, but its report is not. %s", error)
        with suppress(OSError):
            path.unlink()  # It would describe the previous model.
    else:
        log.info("Its report is %s.", path)
