"""`annotate` and `normalize`."""

from typing import Annotated

from typer import Option

import weaklabel
from weaklabel.cli.corpus import reads_corpus
from weaklabel.cli.options import (
    FORESTRY,
    LATTICES,
    Address,
    Dictionaries,
    EngineName,
    Rewrites,
    Rules,
    ShardSize,
    SkipBad,
    Workers,
)


@reads_corpus
def annotate(
    corpus: "weaklabel.Corpus",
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
) -> None:
    """Match dictionaries against raw text, and store the labels that each character may take."""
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


@reads_corpus
def normalize(corpus: "weaklabel.Corpus", rewrites: Rewrites = FORESTRY) -> None:
    """Print each document as matching and training see it."""
    for line in weaklabel.normalize(corpus, rewrites=rewrites):
        print(line)
