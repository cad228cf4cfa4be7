"""The argument and the options that name a corpus, for every command that reads one."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import weaklabel
from weaklabel.cli.options import Encoding

_Sources = Annotated[
    list[Path], Argument(metavar="CORPUS...", help="Files (.txt, .jsonl, .csv, .tsv, .xlsx, .parquet), folders, or -.")
]
_TextColumn = Annotated[str | None, Option(help="The column that holds the text, if it is not named `text`.")]
_Unit = Annotated[str, Option(help="What one document of a text file is: line, paragraph or file.")]


def reads_corpus(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's first parameter, a `Corpus`, into `CORPUS... --text-column --unit --encoding`."""

    def run(
        sources: _Sources,
        *,
        text_column: _TextColumn = None,
        unit: _Unit = "line",
        encoding: Encoding = None,
        **options: Any,
    ) -> None:
        command(weaklabel.Corpus(sources, text_column, encoding, unit=unit), **options)

    # Typer makes the command from this signature, and lists the options in its order.
    sources, *reading, _ = inspect.signature(run).parameters.values()
    _, *own = inspect.signature(command).parameters.values()
    run.__signature__ = inspect.Signature([sources, *own, *reading])  # type: ignore[attr-defined]
    run.__name__, run.__doc__ = command.__name__, command.__doc__
    return run
