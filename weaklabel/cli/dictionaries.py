"""`dict build`, `dict check` and `dict export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import weaklabel
from weaklabel.cli.options import FORESTRY, MODEL, AsJson, Dictionaries, Encoding, ModelFolder, OptionalOutput, Rewrites
from weaklabel.cli.printing import print_json, print_table

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Build, check and export dictionaries.")

_ROWS_SHOWN = 30


@app.command()
def build(
    lists: Annotated[
        list[str], Argument(metavar="LIST...", help="Files (.txt, .csv, .tsv, .xlsx) or folders, or TYPE=file.")
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .tsv, .csv or .xlsx file. Default: TSV on standard output.")
    ] = None,
    column: Annotated[str | None, Option(help="The heading of the names' column, or its number from 1.")] = None,
    min_count: Annotated[int, Option(min=0, help="Drop the rows whose count is lower.")] = 0,
    separate: Annotated[bool, Option("--separate", help="Names that share a row are not aliases.")] = False,
    dropped: Annotated[Path | None, Option(help="Write every dropped name, with its reason, to this file.")] = None,
    rewrites: Rewrites = FORESTRY,
    encoding: Encoding = None,
) -> None:
    """Turn raw word lists into one clean dictionary."""
    weaklabel.build_dictionary(
        lists,
        output or "-",
        column=column,
        min_count=min_count,
        separate=separate,
        dropped_output=dropped,
        rewrites=rewrites,
        encoding=encoding,
    )


@app.command()
def check(
    files: Annotated[list[str] | None, Argument(metavar="[DICTIONARY]...", help="The same as --dict.")] = None,
    dictionaries: Dictionaries = None,
    as_json: AsJson = False,
    rewrites: Rewrites = FORESTRY,
    encoding: Encoding = None,
) -> None:
    """List type conflicts, colliding spellings, single characters and everyday words."""
    from weaklabel.api.check_dictionaries import ADVICE

    given = [*(files or []), *(dictionaries or [])]
    findings = weaklabel.check_dictionaries(given, rewrites=rewrites, encoding=encoding)
    if as_json:
        print_json([finding._asdict() for finding in findings])
        return
    if not findings:
        print("Nothing doubtful was found.")
    for kind, advice in ADVICE.items():
        if rows := [finding[1:] for finding in findings if finding.kind == kind]:
            shown = f" The first {_ROWS_SHOWN} are shown, and --json lists all." if len(rows) > _ROWS_SHOWN else ""
            print(f"{kind.capitalize()}: {len(rows):,}. {advice}{shown}")
            print_table(["Term", "Type", "File", "Line", "Detail"], rows[:_ROWS_SHOWN])


@app.command()
def export(model: ModelFolder = MODEL, output: OptionalOutput = None) -> None:
    """Write a model's word lists, and the names that training added, as one dictionary."""
    weaklabel.export_dictionary(model, output or "-")
