"""`review`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import weaklabel
from weaklabel.cli.options import LATTICES, MODEL, Device


def review(
    lattices: Annotated[Path, Argument(help="What `annotate` or `import` wrote.")] = LATTICES,
    model: Annotated[Path, Option("--model", help="The model folder that the page scores and trains into.")] = MODEL,
    answers: Annotated[
        Path | None, Option(help="A .tsv or .csv file. Default: answers.tsv, or the one used last in this folder.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    encoder: Annotated[str | None, Option(help="A hub id or a folder. Default: one for the text's language.")] = None,
    device: Device = None,
) -> None:
    """Improve the model by answering questions in a browser."""
    weaklabel.review(lattices, model, answers, port=port, browser=not no_browser, encoder=encoder, device=device)
