"""`suggest`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import weaklabel
from weaklabel.cli.corpus import reads_corpus
from weaklabel.cli.options import MODEL, Device, ModelFolder


@reads_corpus
def suggest(
    corpus: "weaklabel.Corpus",
    model: ModelFolder = MODEL,
    output: Annotated[Path, Option("--output", "-o", help="A .tsv, .csv or .xlsx file.")] = Path("suggestions.tsv"),
    device: Device = None,
) -> None:
    """List names that the model finds and the dictionaries lack, and terms that it doubts."""
    weaklabel.suggest(corpus, model, output, device=device)
