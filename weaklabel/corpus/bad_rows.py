"""`--skip-bad`: the rows that a reader refuses go into a file, and the run goes on."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from weaklabel.corpus.corpus import Corpus
from weaklabel.errors import UserError
from weaklabel.io.outputs import PathLike, refuse_input, text_output, write_errors
from weaklabel.progress import log

_SHOWN = 3


@contextmanager
def skipping_bad(corpus: Corpus, output: PathLike | None, wanted: bool = True) -> Iterator[Corpus]:
    """The corpus, with its refused rows going to `OUTPUT.bad.jsonl`. That file exists only if there are any."""
    if not wanted:
        yield corpus
        return
    place = Path(output or "-")
    named = place.resolve() if str(place) != "-" and not place.is_char_device() and not place.is_fifo() else None
    path = named.with_name(f"{named.name}.bad.jsonl") if named else Path("output.bad.jsonl")
    refuse_input(path, corpus.files())
    file: TextIO | None = None
    count = 0

    def record(error: UserError, raw: str) -> None:
        nonlocal file, count
        if (count := count + 1) <= _SHOWN:
            log.warning("Skipping %s", error)
        file = file or stack.enter_context(text_output(path))
        row = {"file": error.path and str(error.path), "line": error.line, "reason": error.message, "row": raw}
        # A file's name may hold bytes that are no characters.
        file.write(json.dumps(row, ensure_ascii=False).encode(errors="replace").decode() + "\n")

    with ExitStack() as stack:
        yield replace(corpus, on_bad=record)
    if count:
        log.warning("Bad rows skipped: %s. They are in %s.", f"{count:,}", path)
    elif named:
        with write_errors(path):
            path.unlink(missing_ok=True)  # It described the output that has now been replaced.
