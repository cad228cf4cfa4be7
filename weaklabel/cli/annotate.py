"""`annotate` and `normalize`."""

from typing import Annotated

from typer import Option

import weaklabel
from weaklabel.cli.options import (
    FORESTRY,
    LATTICES,
    Address,
    Dictionaries,
    Encoding,
    EngineName,
    Rewrites,
    Rules,
    ShardSize,
    SkipBad,
    Sources,
    TextColumn,
    Unit,
    Workers,
)


def annotate(
    sources: Sources,
    dictionaries: Dictionaries = None,
    rules: Rules = FORESTRY,
    rewrites: Rewrites = FORESTRY,
    output: Annotated[
        str, Option("--output", "-o", help="The lattice file to write, or a folder for shards that a rerun skips.")
    ] = str(LATTICES),
    workers: Workers = None,
    engine: EngineName = "local",
    address: Address = None,
    shard_size: ShardSize = None,
    skip_bad: SkipBad = False,
    text_column: TextColumn = None,
    unit: Unit = "line",
    encoding: Encoding = None,
) -> None:
    """Match dictionaries against raw text, and store the labels that each character may take."""
    corpus = weaklabel.Corpus(sources, text_column, encoding, unit=unit)
    weaklabel.annotate(
        corpus,
        dictionaries,
        output,
        rules=rules,
        rewrites=rewrites,
        workers=workers,
        engine=engine,
        address=address,
        shard_size=shard_size,
        skip_bad=skip_bad,
    )


def normalize(
    sources: Sources,
    rewrites: Rewrites = FORESTRY,
    text_column: TextColumn = None,
    unit: Unit = "line",
    encoding: Encoding = None,
) -> None:
    """Print each document as matching and training see it."""
    for line in weaklabel.normalize(weaklabel.Corpus(sources, text_column, encoding, unit=unit), rewrites=rewrites):
        print(line)
