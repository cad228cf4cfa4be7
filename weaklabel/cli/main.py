"""The `weaklabel` command."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
from typing import Annotated

import typer

from weaklabel.cli import (
    annotate,
    coverage,
    dictionaries,
    distill,
    evaluate,
    exchange,
    facts,
    predict,
    review,
    run,
    suggest,
    train,
)
from weaklabel.cli.printing import Messages
from weaklabel.errors import UserError
from weaklabel.io.outputs import write_errors
from weaklabel.progress import log
from weaklabel.version import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(annotate.annotate)
app.command()(train.train)
app.command("train-source")(train.train_source)
app.command()(predict.predict)
app.command()(facts.facts)
app.command()(evaluate.evaluate)
app.command()(coverage.coverage)
app.command()(review.review)
app.command()(suggest.suggest)
app.command()(distill.distill)
app.command("import")(exchange.import_labels)
app.command()(exchange.export)
app.command()(annotate.normalize)
app.command()(run.run)
app.add_typer(dictionaries.app, name="dict")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _weaklabel(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Turn raw text and word lists into a named-entity recogniser: annotate, train, predict."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit. A user's mistake ends in a message, not a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # Data is UTF-8 whatever the locale.
    gc.set_threshold(100_000)  # Batches make many objects and few cycles.
    atexit.register(gc.freeze)  # Spares the exit a slow collection of all that torch and Numba have imported.
    messages = Messages()
    log.addHandler(messages)
    log.setLevel(logging.INFO)
    # Asked to stop, clean up as after Ctrl-C.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with write_errors("the output"):
            try:
                app(arguments, prog_name="weaklabel")
            finally:
                messages.clear()
                sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    except MemoryError:
        print("Error: the memory ran out. Close other programs, or split very long documents.", file=sys.stderr)
        sys.exit(1)
    finally:
        signal.signal(signal.SIGTERM, previous)
        log.removeHandler(messages)
