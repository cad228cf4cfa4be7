"""Predictions as a page: counts, charts, and every document with its entities highlighted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from weaklabel.corpus.corpus import Corpus
from weaklabel.formats.arrow import batch_documents
from weaklabel.highlighting import Palette
from weaklabel.report.charts import Bar, bar_chart
from weaklabel.report.names import NameCounts
from weaklabel.report.pages import Figures, Page, Passage, Passages, Section
from weaklabel.report.tables import shown

TITLE = "Predicted entities"
_NAMES_DRAWN = 10


def predictions_page(
    batches: Iterable[pa.RecordBatch], keep: Sequence[str], counts: NameCounts, corpus: Corpus
) -> Page:
    colours = Palette()

    def passages() -> Iterator[list[Passage]]:
        for batch in batches:
            kept = [batch[name].to_pylist() for name in keep if name != "text"]
            for document, *values in zip(batch_documents(batch), *kept, strict=True):
                yield [Passage("\n".join(filter(None, [document.id, *values])), document)]

    def sections() -> Iterator[Section]:
        yield Section("", [Passages("Documents", passages(), "Point at a name for its canonical name and score.")])
        yield _summary(counts, colours)

    return Page(TITLE, ", ".join(Path(source).name for source in corpus.sources), sections(), colours)


def _summary(counts: NameCounts, colours: Palette) -> Section:
    rows = counts.names().to_pylist()
    types: Counter[str] = Counter()
    for row in rows:
        types[row["label"]] += row["mentions"]
    figures = {
        "documents": counts.documents,
        "entities": types.total(),
        "distinct names": len(rows),
        "that no dictionary knows": sum(row["status"] == "new" for row in rows),
    }
    by_type = [Bar(label, count, shown(count), colours[label]) for label, count in types.most_common()]
    top = [Bar(r["name"], r["mentions"], shown(r["mentions"]), colours[r["label"]]) for r in rows[:_NAMES_DRAWN]]
    charts = [bar_chart("Entities by type", by_type), bar_chart("Most frequent names", top)] if rows else []
    return Section("", [Figures(figures), *charts], first=True)
