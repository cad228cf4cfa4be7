"""`evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import weaklabel
from weaklabel.cli.options import AsJson, Device, Encoding, TypeMap, type_mapping
from weaklabel.cli.printing import print_json, print_table


def evaluate(
    gold: Annotated[Path, Argument(help="A completely labelled file, in any format that `import` reads.")],
    model: Annotated[Path | None, Option(help="The model's folder. Default: model.")] = None,
    predictions: Annotated[Path | None, Option(help="Score this file instead of a model.")] = None,
    pairs: TypeMap = None,
    as_json: AsJson = False,
    device: Device = None,
    encoding: Encoding = None,
) -> None:
    """Score a model against gold, beside what its dictionaries score alone."""
    result = weaklabel.evaluate(
        gold, model, predictions=predictions, mapping=type_mapping(pairs), device=device, encoding=encoding
    )
    if as_json:
        print_json(result.to_json())
    else:
        table = result.table("", result.baseline)
        print_table(table.headings, table.shown_rows())
        if (unlisted := result.unlisted) and unlisted.gold:
            counts = f"{unlisted.correct:,} of {unlisted.gold:,} mentions"
            print(f"Recall on names that no list holds: {unlisted.recall:.1%} ({counts}).")
