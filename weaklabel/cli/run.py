"""`run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import weaklabel
from weaklabel.cli.options import Device
from weaklabel.cli.printing import print_table


def run(
    pipeline: Annotated[
        str, Argument(help="A TOML file, or builtin: with quickstart, template, paper-youku or paper-plant.")
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", help="The folder to write. Default: the file's own, or runs/NAME.")
    ] = None,
    data: Annotated[Path | None, Option(help="The folder that {data} stands for in the file's paths.")] = None,
    show: Annotated[bool, Option("--show", help="Print the file, to copy and edit, and run nothing.")] = False,
    device: Device = None,
) -> None:
    """Annotate, train, evaluate and report as a pipeline file says. What has not changed is skipped."""
    from weaklabel.io.settings import locate
    from weaklabel.io.text_files import read_text
    from weaklabel.pipeline.summary import summary_table

    if show:
        print(read_text(locate(pipeline, "pipelines")), end="")
    else:
        table = summary_table(weaklabel.run(pipeline, output, data=data, device=device))
        print_table(table.headings, table.shown_rows())
