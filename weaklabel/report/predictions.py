"""`predict -o`: a corpus through a model, into JSONL, a table or a page."""

from __future__ import annotations

import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from weaklabel.errors import UserError
from weaklabel.formats.arrow import batch_documents
from weaklabel.formats.entity_rows import entity_rows, entity_schema
from weaklabel.formats.jsonl import write_jsonl
from weaklabel.formats.spreadsheets import is_table, table_output
from weaklabel.outputs import PathLike, text_output
from weaklabel.progress import log
from weaklabel.report.charts import Bar, bar_chart
from weaklabel.report.names import NAME_SCHEMA, PAIR_SCHEMA, NameCounts
from weaklabel.report.pages import Figures, Page, Passage, Passages, Section
from weaklabel.report.tables import shown
from weaklabel.shards import names_folder
from weaklabel.text.corpus import Corpus
from weaklabel.text.highlighting import type_colour
from weaklabel.text.skipping import skipping_bad

if TYPE_CHECKING:
    from weaklabel.model.model import Model

_PAGES = (".html", ".htm")
_MISLEADING = (".xls", ".xlsm", ".ods", ".docx", ".pdf", ".conll", ".gz", ".zip")
_NAMES_DRAWN = 10
_ROWS = 20_000


def write_predictions(
    corpus: Any,
    model: Model | PathLike = "model",
    output: PathLike | None = None,
    *,
    names: PathLike | None = None,
    pairs: PathLike | None = None,
    shard_size: int | None = None,
    skip_bad: bool = False,
    **options: Any,
) -> None:
    """Predict a corpus into `output`, or into JSONL on standard output. `options` are those of `predict`.

    A name that ends in .csv, .tsv, .xlsx or .parquet gets one row per entity, .html a page, and any other JSONL.
    `names` is a further table with a row per canonical name, and `pairs` one of the names that share a sentence.
    An `output` that is a folder, or has no suffix, gets Parquet shards of about `shard_size` characters, and a rerun
    skips the finished ones. With `skip_bad`, rows that cannot be read go to `OUTPUT.bad.jsonl`.
    """
    corpus = Corpus.of(corpus)
    keep = kept_columns(corpus)
    _check_names(output, names, pairs)
    inputs = [*corpus.files(), *(Path(model).glob("*") if isinstance(model, str | os.PathLike) else [])]

    sharded = names_folder(output, shard_size)

    def predicted() -> Iterator[pa.RecordBatch]:
        from weaklabel.model.predicting import predict_batches, predict_shards  # Once every output has been checked.

        with skipping_bad(corpus, output, skip_bad) as readable:
            if output and sharded:
                yield from predict_shards(readable, model, output, shard_size, **options)
            else:
                yield from predict_batches(readable, model, **options)

    counts = NameCounts(pairs=pairs is not None)
    is_page = Path(output or "").suffix.lower() in _PAGES
    batches = counts.counting(predicted()) if names or pairs or is_page else predicted()
    with ExitStack() as stack:
        write_pairs = stack.enter_context(table_output(pairs, inputs)) if pairs else None
        with ExitStack() as inner:  # Nested, so that a failure is reported under the right file's name.
            write_names = inner.enter_context(table_output(names, inputs)) if names else None
            if sharded:
                deque(batches, 0)
            elif output and is_table(output):
                with table_output(output, inputs) as write:
                    write(entity_schema(keep), (entity_rows(batch, keep) for batch in batches))
            else:
                with text_output(None if str(output) == "-" else output, inputs) as file:
                    if is_page:
                        file.writelines(_page(batches, keep, counts, corpus).html())
                    else:
                        for batch in batches:
                            write_jsonl(batch_documents(batch), file, batch.select(keep).to_pylist())
            if write_names:
                write_names(NAME_SCHEMA, counts.names().to_batches(_ROWS))
        if write_pairs:
            write_pairs(PAIR_SCHEMA, counts.pairs().to_batches(_ROWS))
    if written := [str(path) for path in (output, names, pairs) if path and str(path) != "-"]:
        log.info("Wrote %s.", ", ".join(written))


def kept_columns(corpus: Corpus) -> list[str]:
    """The input columns to carry along, besides the id."""
    if "entities" in corpus.keep:
        raise UserError("a column named 'entities' cannot be kept: the predictions take that name. Rename it.")
    return [name for name in dict.fromkeys(corpus.keep) if name != "id"]


def _check_names(output: PathLike | None, *tables: PathLike | None) -> None:
    if output and Path(output).suffix.lower() in _MISLEADING:
        raise UserError("this format is not written. Use .jsonl, .csv, .tsv, .xlsx, .parquet or .html.", output)
    # Compared without case, as Windows and macOS compare them.
    uses = Counter(str(Path(path).resolve()).casefold() for path in (output, *tables) if path)
    if any(count > 1 for count in uses.values()):
        raise UserError("-o, --names and --pairs name the same file. Give each its own.")


def _page(batches: Iterable[pa.RecordBatch], keep: Sequence[str], counts: NameCounts, corpus: Corpus) -> Page:
    def passages() -> Iterator[list[Passage]]:
        for batch in batches:
            kept = [batch[name].to_pylist() for name in keep if name != "text"]
            for document, *values in zip(batch_documents(batch), *kept, strict=True):
                yield [Passage("\n".join(filter(None, [document.id, *values])), document)]

    def sections() -> Iterator[Section]:
        yield Section("", [Passages("Documents", passages(), "Point at a name for its canonical name and score.")])
        yield _summary(counts)

    return Page("Predicted entities", ", ".join(Path(source).name for source in corpus.sources), sections())


def _summary(counts: NameCounts) -> Section:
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
    by_type = [Bar(label, count, shown(count), type_colour(label)) for label, count in types.most_common()]
    top = [Bar(r["name"], r["mentions"], shown(r["mentions"]), type_colour(r["label"])) for r in rows[:_NAMES_DRAWN]]
    charts = [bar_chart("Entities by type", by_type), bar_chart("Most frequent names", top)] if rows else []
    return Section("", [Figures(figures), *charts], first=True)
