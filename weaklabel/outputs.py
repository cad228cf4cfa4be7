"""Writing results so that a failure at any point leaves the previous ones whole."""

from __future__ import annotations

import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from weaklabel.errors import UserError

PathLike = str | os.PathLike[str]


def refuse_input(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """Raise if writing `output` would replace one of `inputs`."""
    path = Path(output)
    # Unlike Path.exists, this does not raise for an input that is no file name, such as a table of rewrites.
    if path.exists() and any(os.path.exists(source) and path.samefile(source) for source in inputs):  # noqa: PTH110
        raise UserError("this output is also an input. Choose another name with -o.", output)


def staging_path(path: Path) -> Path:
    """A hidden, unused name beside `path`, on the same disk so that renaming it is atomic."""
    return path.with_name(f".{path.name[:60]}.{secrets.token_hex(4)}.partial")


@contextmanager
def write_errors(output: PathLike) -> Iterator[None]:
    """Report a full disk, a locked file or a missing permission as the user's to fix."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else str(error)
        raise UserError(
            f"cannot be written ({reason}). Free some space, close programs that hold it, or choose another place.",
            output,
        ) from error


@contextmanager
def atomic_file(output: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a path to write to, which becomes `output` once the block ends without error.

    Enter it before the work starts: that is when an output that cannot be written is reported.
    """
    refuse_input(output, inputs)
    if Path(output).is_dir():
        raise UserError("this is a folder. Name a file with -o.", output)
    with write_errors(output):
        if Path(output).exists() and not Path(output).is_file():  # A device or a pipe must not be replaced.
            yield Path(output)
            return
        path = Path(output).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        staged = staging_path(path)
        try:
            staged.touch()
            if path.exists():
                path.open("ab").close()  # Fails now, not after the work, if Excel holds the file.
                staged.chmod(path.stat().st_mode)
            yield staged
            with staged.open("ab") as written:
                os.fsync(written.fileno())
            staged.replace(path)
        finally:
            staged.unlink(missing_ok=True)


@contextmanager
def text_output(output: PathLike | None, inputs: Iterable[PathLike] = (), encoding: str = "utf-8") -> Iterator[TextIO]:
    """Open `output` for atomic writing, or standard output when it is None or `-`."""
    if output is None or output == "-":
        yield sys.stdout
        return
    with atomic_file(output, inputs) as path, path.open("w", encoding=encoding, newline="") as file:
        yield file
