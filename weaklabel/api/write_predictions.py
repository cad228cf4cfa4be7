"""`predict -o`: a corpus through a model, into JSONL, a table or a page."""

from __future__ import annotations

import os
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from weaklabel.corpus.bad_rows import skipping_bad
from weaklabel.corpus.corpus import Corpus
from weaklabel.errors import UserError
from weaklabel.formats.arrow import batch_documents
from weaklabel.formats.entity_rows import entity_rows, entity_schema
from weaklabel.formats.jsonl import write_jsonl
from weaklabel.formats.output_kinds import PREDICTIONS
from weaklabel.io.outputs import PathLike, text_output
from weaklabel.io.replacing import OutputKind
from weaklabel.io.table_writing import is_table, table_kind, table_output
from weaklabel.lexicon.files.sources import dictionary_files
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
    _check_names(output, names, pairs)
    inputs = [*corpus.files(), *(Path(model).glob("*") if isinstance(model, str | os.PathLike) else [])]
    if (dictionaries := options.get("dictionaries")) is not None:
        inputs += (file.path for file in dictionary_files(dictionaries))
    sharded = names_folder(output, shard_size)

    def predicted() -> Iterator[pa.RecordBatch]:
        from weaklabel.api.predict import answered_model  # Once every output has been checked.
        from weaklabel.model.predictor import PredictionRun

        with skipping_bad(corpus, output, skip_bad) as readable:
            answered = answered_model(model, answers, options.get("device"), options.get("engine"))
            run = PredictionRun(answered, **options)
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
    if output and not names_folder(output):
        OutputKind("predictions", [*PREDICTIONS.suffixes, *_ENTITIES.suffixes, *_PAGE.suffixes]).check_suffix(output)
    # Compared without case, as Windows and macOS compare them.
    uses = Counter(str(Path(path).resolve()).casefold() for path in (output, *tables) if path)
    if any(count > 1 for count in uses.values()):
        raise UserError("-o, --names and --pairs name the same file. Give each its own.")
