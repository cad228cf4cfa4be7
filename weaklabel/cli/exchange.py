"""`import` and `export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import weaklabel
from weaklabel.cli.options import FORESTRY, LATTICES, Encoding, LatticeOutput, OptionalOutput, Rewrites
from weaklabel.errors import UserError


def import_labels(
    file: Annotated[Path, Argument(help="A CoNLL or JSONL file.")],
    partial: Annotated[bool, Option("--partial", help="Unlabelled text may hold entities.")] = False,
    complete: Annotated[bool, Option("--complete", help="Every entity is labelled.")] = False,
    output: LatticeOutput = LATTICES,
    rewrites: Rewrites = FORESTRY,
    encoding: Encoding = None,
) -> None:
    """Turn a labelled file into lattices."""
    if partial == complete:
        raise UserError("give either --partial (unlabelled text may hold entities) or --complete (it holds none).")
    weaklabel.import_labels(file, output, complete=complete, rewrites=rewrites, encoding=encoding)


def export(
    lattices: Annotated[Path, Argument(help="A lattice file.")] = LATTICES,
    format: Annotated[str, Option(help="jsonl or conll.")] = "jsonl",
    output: OptionalOutput = None,
) -> None:
    """Write lattices in another tool's format."""
    weaklabel.export(lattices, output, format=format)
