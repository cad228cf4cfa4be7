"""`import` and `export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import weaklabel
from weaklabel.cli.options import FORESTRY, LATTICES, Encoding, OptionalOutput, Rewrites
from weaklabel.errors import UserError

TagColumn = Annotated[
    str | None,
    Option(help="Where several columns or JSON keys hold labels: the number or the name of the one to read."),
]
TagNames = Annotated[str | None, Option(help="The names of tags that are numbers, in order: O,B-PEST,I-PEST.")]


def import_labels(
    file: Annotated[Path, Argument(help="A CoNLL, JSON, BRAT, PubTator, doccano or Label Studio file.")],
    partial: Annotated[bool, Option("--partial", help="Unlabelled text may hold entities.")] = False,
    complete: Annotated[bool, Option("--complete", help="Every entity is labelled.")] = False,
    output: Annotated[Path, Option("--output", "-o", help="The lattice file to write.")] = LATTICES,
    rewrites: Rewrites = FORESTRY,
    encoding: Encoding = None,
    tag_column: TagColumn = None,
    tag_names: TagNames = None,
) -> None:
    """Turn a labelled file into lattices."""
    if partial == complete:
        raise UserError("give either --partial (unlabelled text may hold entities) or --complete (it holds none).")
    weaklabel.import_labels(
        file,
        output,
        complete=complete,
        rewrites=rewrites,
        encoding=encoding,
        tag_column=tag_column,
        tag_names=_listed(tag_names),
    )


def export(
    source: Annotated[
        Path, Argument(metavar="[LATTICES]", help="Lattices, the JSONL that `predict` wrote, or a labelled file.")
    ] = LATTICES,
    format: Annotated[
        str | None, Option(help="jsonl, conll, doccano, label-studio or spacy. Default: by the suffix of -o, or jsonl.")
    ] = None,
    output: OptionalOutput = None,
    sample: Annotated[int | None, Option(min=1, help="Only this many distinct sentences, drawn at random.")] = None,
    rest: Annotated[Path | None, Option(help="With --sample: write the lattices without it here, to train on.")] = None,
    seed: Annotated[int, Option(help="The same seed draws the same sample.")] = 0,
    encoding: Encoding = None,
    tag_column: TagColumn = None,
    tag_names: TagNames = None,
) -> None:
    """Write lattices or predictions in another tool's format."""
    weaklabel.export(
        source,
        output,
        format=format,
        sample=sample,
        rest=rest,
        seed=seed,
        encoding=encoding,
        tag_column=tag_column,
        tag_names=_listed(tag_names),
    )


def _listed(names: str | None) -> list[str]:
    return names.split(",") if names else []
