"""`predict`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import weaklabel
from weaklabel.cli.options import (
    MODEL,
    Address,
    Device,
    Encoding,
    EngineName,
    ModelFolder,
    ShardSize,
    SkipBad,
    Sources,
    TextColumn,
    Unit,
    Workers,
)


def predict(
    sources: Sources,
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
    keep: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="An input column to copy to the output. Repeatable.")
    ] = None,
    names: Annotated[Path | None, Option(help="Also write a table with a row per canonical name.")] = None,
    pairs: Annotated[Path | None, Option(help="Also write a table of the names that share a sentence.")] = None,
    min_score: Annotated[float, Option(min=0, max=1, help="Leave out entities with a lower score.")] = 0.0,
    workers: Workers = None,
    engine: EngineName = "local",
    address: Address = None,
    shard_size: ShardSize = None,
    skip_bad: SkipBad = False,
    device: Device = None,
    text_column: TextColumn = None,
    unit: Unit = "line",
    encoding: Encoding = None,
) -> None:
    """Find the entities in new text."""
    corpus = weaklabel.Corpus(sources, text_column, encoding, keep or (), unit=unit)
    weaklabel.write_predictions(
        corpus,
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
