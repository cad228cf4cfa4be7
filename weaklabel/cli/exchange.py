"""`import` and `export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import weaklabel
from weaklabel.cli.options import FORESTRY, LATTICES, Encoding, LatticeOutput, OptionalOutput, Rewrites
from weaklabel.errors import UserError


def import_labels(
    file: Annotated[Path, Argument(help="A CoNLL, JSONL, doccano or Label Studio file.")],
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
    source: Annotated[
        Path, Argument(metavar="[LATTICES]", help="Lattices, or the JSONL that `predict` wrote.")
    ] = LATTICES,
    format: Annotated[
        str | None, Option(help="jsonl, conll, doccano, label-studio or spacy. Default: by the suffix of -o, or jsonl.")
    ] = None,
    output: OptionalOutput = None,
    sample: Annotated[int | None, Option(min=1, help="Only this many distinct sentences, drawn at random.")] = None,
    rest: Annotated[Path | None, Option(help="With --sample: write the lattices without it here, to train on.")] = None,
    seed: Annotated[int, Option(help="The same seed draws the same sample.")] = 0,
) -> None:
    """Write lattices or predictions in another tool's format."""
    weaklabel.export(source, output, format=format, sample=sample, rest=rest, seed=seed)
