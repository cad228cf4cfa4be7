"""`predict`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

import weaklabel
from weaklabel.cli.corpus import reads_corpus
from weaklabel.cli.options import (
    MODEL,
    Address,
    Device,
    EngineName,
    KeptColumns,
    MinScore,
    ModelFolder,
    ShardSize,
    SkipBad,
    Workers,
)


@reads_corpus
def predict(
    corpus: "weaklabel.Corpus",
    model: ModelFolder = MODEL,
    output: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            help="A .jsonl file, an .html page, a row per entity in .csv, .tsv, .xlsx or .parquet, or a folder for "
            "shards that a rerun skips. Default: JSONL on standard output.",
        ),
    ] = None,
    dictionaries: Annotated[
        list[str] | None,
        Option("--dict", help="A list to apply on top of the model's own, with no retraining. Repeatable."),
    ] = None,
    keep: KeptColumns = None,
    names: Annotated[Path | None, Option(help="Also write a table with a row per canonical name.")] = None,
    pairs: Annotated[Path | None, Option(help="Also write a table of the names that share a sentence.")] = None,
    min_score: MinScore = 0.0,
    workers: Workers = None,
    engine: EngineName = "local",
    address: Address = None,
    shard_size: ShardSize = None,
    skip_bad: SkipBad = False,
    device: Device = None,
) -> None:
    """Find the entities in new text."""
    weaklabel.write_predictions(
        replace(corpus, keep=keep or ()),
        model,
        output,
        dictionaries=dictionaries,
        names=names,
        pairs=pairs,
        min_score=min_score,
        workers=workers,
        device=device,
        engine=engine,
        address=address,
        shard_size=shard_size,
        skip_bad=skip_bad,
    )
