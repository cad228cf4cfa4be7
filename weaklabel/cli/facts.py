"""`facts`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import weaklabel
from weaklabel.cli.options import FORESTRY, Device, Encoding, SkipBad, Sources, TextColumn, Unit


def facts(
    sources: Sources,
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
    keep: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="An input column to copy to the output. Repeatable.")
    ] = None,
    rules: Annotated[str | None, Option(help="Without a model: the rules that join matches, as in annotate.")] = None,
    min_score: Annotated[float, Option(min=0, max=1, help="Leave out entities with a lower score.")] = 0.0,
    workers: Annotated[int | None, Option(min=1, help="The number of processes that run the model.")] = None,
    skip_bad: SkipBad = False,
    device: Device = None,
    text_column: TextColumn = None,
    unit: Unit = "line",
    encoding: Encoding = None,
) -> None:
    """Find which pest attacks which plant, and what controls it at which dose."""
    weaklabel.write_facts(
        weaklabel.Corpus(sources, text_column, encoding, keep or (), unit=unit),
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
