"""`facts`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

import weaklabel
from weaklabel.cli.corpus import reads_corpus
from weaklabel.cli.options import FORESTRY, Device, KeptColumns, MinScore, SkipBad


@reads_corpus
def facts(
    corpus: "weaklabel.Corpus",
    model: Annotated[Path | None, Option(help="The model's folder. Default: `model`, unless --dict is given.")] = None,
    dictionaries: Annotated[
        list[str] | None,
        Option("--dict", help="A word list, such as builtin:all: on top of --model, or else alone. Repeatable."),
    ] = None,
    relations: Annotated[str, Option(help="A TOML file of relations, or builtin:forestry.")] = FORESTRY,
    outputs: Annotated[
        list[str] | None,
        Option(
            "--output",
            "-o",
            help="A row per fact in .csv or .tsv, a row per piece of evidence in .jsonl or .parquet, both in .xlsx, "
            "or an .html page. Repeatable. Default: JSONL on standard output.",
        ),
    ] = None,
    graph: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write node and edge tables for Neo4j and Gephi.")
    ] = None,
    keep: KeptColumns = None,
    rules: Annotated[str | None, Option(help="Without a model: the rules that join matches, as in annotate.")] = None,
    min_score: MinScore = 0.0,
    workers: Annotated[int | None, Option(min=1, help="The number of processes that run the model.")] = None,
    skip_bad: SkipBad = False,
    device: Device = None,
) -> None:
    """Find which pest attacks which plant, and what controls it at which dose."""
    weaklabel.write_facts(
        replace(corpus, keep=keep or ()),
        model,
        outputs,
        graph=graph,
        skip_bad=skip_bad,
        dictionaries=dictionaries,
        relations=relations,
        rules=rules,
        min_score=min_score,
        workers=workers,
        device=device,
    )
