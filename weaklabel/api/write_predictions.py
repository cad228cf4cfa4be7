"""`predict -o`: a corpus through a model, into JSONL, a table or a page."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from weaklabel.api.arguments import kept_columns, model_inputs, refuse_same_file
from weaklabel.api.review_answers import prediction_run
from weaklabel.corpus.bad_rows import skipping_bad
from weaklabel.corpus.corpus import Corpus
from weaklabel.formats.arrow import batch_documents
from weaklabel.formats.entity_rows import entity_rows, entity_schema
from weaklabel.formats.jsonl import write_jsonl
from weaklabel.formats.output_kinds import PREDICTIONS
from weaklabel.io.outputs import PathLike, text_output
from weaklabel.io.replacing import OutputKind
from weaklabel.io.table_writing import is_table, table_kind, table_output
from weaklabel.progress import log
from weaklabel.report.names import NAME_SCHEMA, PAIR_SCHEMA, NameCounts
from weaklabel.report.pages import page_kind
from weaklabel.report.predictions_page import TITLE, predictions_page
from weaklabel.runtime.shards import names_folder, shard_folder

if TYPE_CHECKING:
    from weaklabel.model.model import Model

_PAGE = page_kind(TITLE)
_ENTITIES = table_kind("a table of entities", entity_schema().names)
_NAMES = table_kind("a table of names", NAME_SCHEMA.names)
_PAIRS = table_kind("a table of pairs", PAIR_SCHEMA.names)
_ANY_FILE = OutputKind("predictions", [*PREDICTIONS.suffixes, *_ENTITIES.suffixes, *_PAGE.suffixes])
_ROWS_PER_BATCH = 20_000


def write_predictions(
    corpus: Any,
    model: Model | PathLike = "model",
    output: PathLike | None = None,
    *,
    names: PathLike | None = None,
    pairs: PathLike | None = None,
    shard_size: int | None = None,
    skip_bad: bool = False,
    answers: PathLike | None = ".",
    **options: Any,
) -> None:
    """Predict a corpus into `output`, or into JSONL on standard output. `options` are those of `predict`.

    A name that ends in .csv, .tsv, .xlsx or .parquet gets one row per entity, .html a page, and .jsonl JSONL.
    `names` is a further table with a row per canonical name, and `pairs` one of the names that share a sentence.
    An `output` that is a folder, or has no suffix, gets Parquet shards of about `shard_size` characters, and a rerun
    skips the finished ones. With `skip_bad`, rows that cannot be read go to `OUTPUT.bad.jsonl`.
    """
    corpus = Corpus.of(corpus)
    keep = kept_columns(corpus)
    if output and not names_folder(output):
        _ANY_FILE.check_suffix(output)
    refuse_same_file([output, names, pairs], "-o, --names and --pairs")
    inputs = [*corpus.files(), *model_inputs(model, options.get("dictionaries"))]
    sharded = names_folder(output, shard_size)

    def predicted() -> Iterator[pa.RecordBatch]:
        """The model is opened for the first batch, and so only once every output has been checked."""
        with skipping_bad(corpus, output, skip_bad) as readable:
            run = prediction_run(model, answers, encoding=corpus.encoding, **options)
            yield from run.shards(readable, output, shard_size) if output and sharded else run.batches(readable)

    counts = NameCounts(pairs=pairs is not None)
    is_page = Path(output or "").suffix.lower() in _PAGE.suffixes
    batches = counts.counting(predicted()) if names or pairs or is_page else predicted()
    with ExitStack() as stack:
        write_pairs = stack.enter_context(table_output(pairs, _PAIRS, inputs)) if pairs else None
        with ExitStack() as inner:  # Nested, so that a failure is reported under the right file's name.
            write_names = inner.enter_context(table_output(names, _NAMES, inputs)) if names else None
            if output and sharded:
                with shard_folder(output, corpus, predictions=True):
                    deque(batches, 0)
            elif output and is_table(output):
                with table_output(output, _ENTITIES, inputs) as write:
                    write(entity_schema(keep), (entity_rows(batch, keep) for batch in batches))
            else:
                kind = _PAGE if is_page else PREDICTIONS
                with text_output(None if str(output) == "-" else output, inputs, kind=kind) as file:
                    if is_page:
                        file.writelines(predictions_page(batches, keep, counts, corpus).html())
                    else:
                        for batch in batches:
                            write_jsonl(batch_documents(batch), file, batch.select(keep).to_pylist())
            if write_names:
                write_names(NAME_SCHEMA, counts.names().to_batches(_ROWS_PER_BATCH))
        if write_pairs:
            write_pairs(PAIR_SCHEMA, counts.pairs().to_batches(_ROWS_PER_BATCH))
    if written := [str(path) for path in (output, names, pairs) if path and str(path) != "-"]:
        log.info("Wrote %s.", ", ".join(written))
