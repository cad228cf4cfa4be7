"""`suggest` and `distill`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import weaklabel
from weaklabel.cli.options import MODEL, Device, Encoding, ModelFolder, Seed, Sources, TextColumn, Unit


def suggest(
    sources: Sources,
    model: ModelFolder = MODEL,
    output: Annotated[Path, Option("--output", "-o", help="A .tsv, .csv or .xlsx file.")] = Path("suggestions.tsv"),
    device: Device = None,
    text_column: TextColumn = None,
    unit: Unit = "line",
    encoding: Encoding = None,
) -> None:
    """List names that the model finds and the dictionaries lack, and terms that it doubts."""
    weaklabel.suggest(weaklabel.Corpus(sources, text_column, encoding, unit=unit), model, output, device=device)


def distill(
    sources: Sources,
    output: Annotated[Path, Option("--output", "-o", help="The model folder to write.")],
    model: ModelFolder = MODEL,
    seed: Seed = 0,
    device: Device = None,
    text_column: TextColumn = None,
    unit: Unit = "line",
    encoding: Encoding = None,
) -> None:
    """Make a small, fast tagger from a trained model and raw text."""
    weaklabel.distill(
        weaklabel.Corpus(sources, text_column, encoding, unit=unit), output, model, seed=seed, device=device
    )
