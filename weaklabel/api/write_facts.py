"""`facts -o`: one pass over a corpus, into any number of outputs."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any

import pyarrow as pa

from weaklabel.api.arguments import model_inputs, refuse_same_file
from weaklabel.api.facts import FactRun
from weaklabel.corpus.bad_rows import skipping_bad
from weaklabel.corpus.corpus import Corpus
from weaklabel.errors import UserError
from weaklabel.formats.jsonl import json_line
from weaklabel.io.outputs import PathLike, atomic_file, text_output, write_errors
from weaklabel.io.replacing import OutputKind
from weaklabel.io.table_writing import table_kind, table_output
from weaklabel.io.xlsx_writing import write_sheets
from weaklabel.progress import log
from weaklabel.relations.tables import FactTable
from weaklabel.report.facts_graph import GRAPH_FILES, write_graph
from weaklabel.report.facts_page import TITLE, facts_page
from weaklabel.report.pages import page_kind

if TYPE_CHECKING:
    from weaklabel.model.model import Model

_LINES, _WORKBOOK, _EVIDENCE_TABLE = ".jsonl", ".xlsx", ".parquet"
_FACT_TABLES, _PAGES = (".csv", ".tsv"), (".html", ".htm")
_FACTS = table_kind("facts", ["head", "head_text", "tail_text"])
_EVIDENCE = table_kind("evidence of facts", ["id", "sentence_start", "tail_sentence_start"])
_EVIDENCE_LINES = OutputKind("evidence of facts", (_LINES,))
_GRAPH = OutputKind("a graph table", (".csv",))


def write_facts(
    corpus: Any,
    model: Model | PathLike | None = None,
    output: PathLike | Sequence[PathLike] | None = None,
    *,
    graph: PathLike | None = None,
    skip_bad: bool = False,
    **options: Any,
) -> None:
    """Write the facts of a corpus to each `output`, or as JSONL to standard output. `options` are those of `facts`.

    .jsonl and .parquet get a row per piece of evidence, .csv and .tsv a row per fact, .xlsx a sheet of each, and .html
    a page. `graph` is a folder for the node and edge tables of Neo4j and Gephi.
    """
    corpus, run = Corpus.of(corpus), FactRun(model, **options)
    outputs = [output] if isinstance(output, str | os.PathLike) else list(output or ([] if graph else ["-"]))
    graph_files = [Path(graph, name) for name in GRAPH_FILES] if graph else []
    formats = {str(path): _format(path) for path in outputs}
    refuse_same_file([*outputs, *graph_files], "two outputs")
    inputs, table = [*corpus.files(), *model_inputs(run.model, run.dictionaries)], FactTable(run.columns(corpus))
    needs_table = bool(graph) or not {_LINES, _EVIDENCE_TABLE}.issuperset(formats.values())

    with ExitStack() as stack:
        # Every output is opened first, so that one that cannot be written is reported before the work.
        opened = {path: stack.enter_context(_open(path, suffix, inputs)) for path, suffix in formats.items()}
        graph_opened = [stack.enter_context(text_output(path, inputs, kind=_GRAPH)) for path in graph_files]
        spool = stack.enter_context(TemporaryFile()) if {_WORKBOOK, _EVIDENCE_TABLE} & {*formats.values()} else None
        readable = stack.enter_context(skipping_bad(corpus, outputs[0] if outputs else graph, skip_bad))
        count = 0
        for batch in run.evidence(readable):
            count += sum(map(len, batch))
            for path in (path for path, suffix in formats.items() if suffix == _LINES):
                with write_errors(path):
                    opened[path].writelines(json_line(row) for rows in batch for row in rows)
            if spool:
                spool.write(table.columns.to_batch(batch).serialize())
            if needs_table:
                table.add(batch)
        for path, suffix in formats.items():
            with write_errors(path):
                _finish(opened[path], suffix, table, _spooled(spool, table.columns.evidence), corpus)
        if graph:
            with write_errors(graph):
                write_graph(table, graph_opened)
    written = [str(path) for path in (*outputs, graph) if path and str(path) != "-"]
    summary = [f"Facts: {len(table):,}."] if needs_table else []
    summary.append(f"Pieces of evidence: {count:,}.")
    if written:
        summary.append(f"Wrote {', '.join(written)}.")
    log.info("%s", " ".join(summary))


def _format(output: PathLike) -> str:
    suffix = Path(output).suffix.lower()
    if str(output) == "-" or Path(output).is_char_device() or Path(output).is_fifo():
        return _LINES
    if suffix not in (_LINES, _WORKBOOK, _EVIDENCE_TABLE, *_FACT_TABLES, *_PAGES):
        raise UserError(
            "name a .jsonl, .xlsx, .csv, .tsv, .parquet or .html file. For node and edge tables, use --graph FOLDER.",
            output,
        )
    return suffix


def _open(output: str, suffix: str, inputs: Sequence[PathLike]) -> Any:
    if suffix == _WORKBOOK:
        return atomic_file(output, inputs, _FACTS)
    if suffix in (_LINES, *_PAGES):
        return text_output(output, inputs, kind=_EVIDENCE_LINES if suffix == _LINES else page_kind(TITLE))
    return table_output(output, _EVIDENCE if suffix == _EVIDENCE_TABLE else _FACTS, inputs)


def _spooled(spool: IO[bytes] | None, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """The evidence waits in a temporary file, because the table of facts comes first and is known last."""
    if spool:
        spool.seek(0)
        for message in pa.ipc.MessageReader.open_stream(spool):
            yield pa.ipc.read_record_batch(message, schema)


def _finish(opened: Any, suffix: str, table: FactTable, evidence: Iterator[pa.RecordBatch], corpus: Corpus) -> None:
    columns = table.columns
    if suffix == _WORKBOOK:
        facts = (list(table.row(fact).values()) for fact in table.facts())
        pieces = (list(row.values()) for batch in evidence for row in batch.to_pylist())
        write_sheets(opened, {"Facts": (columns.facts.names, facts), "Evidence": (columns.evidence.names, pieces)})
    elif suffix == _EVIDENCE_TABLE:
        opened(columns.evidence, evidence)
    elif suffix in _FACT_TABLES:
        opened(columns.facts, table.to_arrow().to_batches())
    elif suffix in _PAGES:
        opened.writelines(facts_page(table, ", ".join(Path(source).name for source in corpus.sources)))
