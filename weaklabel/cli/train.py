"""`train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import weaklabel
from weaklabel.cli.options import LATTICES, MODEL, Device, Seed


def train(
    lattices: Annotated[list[Path] | None, Argument(help="Lattice files. Default: lattices.parquet.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="The model folder to write.")] = MODEL,
    method: Annotated[str, Option(help="How unlabelled text is treated.")] = "prior",
    encoder: Annotated[
        str | None, Option(help="bilstm, a hub id or a folder. Default: google-bert/bert-base-chinese.")
    ] = None,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Train a recogniser on lattices. It needs no gold."""
    weaklabel.train(lattices or LATTICES, output, method=method, encoder=encoder, seed=seed, device=device)
