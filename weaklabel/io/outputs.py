"""Writing results so that a failure leaves the previous ones whole, and no input or edited file is replaced."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from weaklabel.errors import UserError
from weaklabel.io.replacing import OutputKind

if sys.platform != "win32":
    import fcntl

PathLike = str | os.PathLike[str]

STAGED = ".weaklabel-"
"""How the names of unfinished outputs start."""


def refuse_input(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """Raise if writing `output` would replace one of `inputs`, or the file that standard input is read from."""
    path = Path(output)
    # Unlike Path.exists, this does not raise for an input that is no file name, such as a table of rewrites.
    is_named = path.exists() and any(os.path.exists(source) and path.samefile(source) for source in inputs)  # noqa: PTH110
    if is_named or _is_standard_input(path):
        raise UserError("this output is also an input. Choose another name with -o.", output)


def _is_standard_input(path: Path) -> bool:
    with suppress(OSError):
        return path.is_file() and os.path.samestat(path.stat(), os.fstat(0))
    return False


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A hidden, unused name in `folder` for a file or a folder, which is gone after the block unless it was renamed.

    A killed run cannot tidy up. Each run therefore holds a lock file, and removes what no run holds any more.
    """
    for lock in folder.glob(f"{STAGED}*.lock"):
        with suppress(OSError):
            _remove_abandoned(lock)
    lock = folder / f"{STAGED}{secrets.token_hex(6)}.lock"
    try:
        with lock.open("xb") as held:
            if sys.platform != "win32":
                with suppress(OSError):  # Some network disks have no locks. Leftovers then stay.
                    fcntl.flock(held, fcntl.LOCK_EX)
            try:
                yield lock.with_suffix(".partial")
            finally:
                _remove(lock.with_suffix(".partial"))
    finally:
        lock.unlink(missing_ok=True)


def _remove_abandoned(lock: Path) -> None:
    """Raises `OSError` if a running process holds the lock."""
    if sys.platform == "win32":  # An open file cannot be deleted.
        lock.unlink()
    else:
        with lock.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            lock.unlink()
    _remove(lock.with_suffix(".partial"))


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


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
def atomic_file(output: PathLike, inputs: Iterable[PathLike] = (), kind: OutputKind | None = None) -> Iterator[Path]:
    """Yield a path to write to, which becomes `output` once the block ends without error.

    Enter it before the work starts: that is when an output that cannot be written is reported. Every file
    whose name a user chooses needs a `kind`, which protects what is already there. Internal files have none.
    """
    refuse_input(output, inputs)
    if Path(output).is_dir():
        raise UserError("this is a folder. Name a file with -o.", output)
    with write_errors(output):
        if Path(output).exists() and not Path(output).is_file():  # A device or a pipe must not be replaced.
            yield Path(output)
            return
        path = Path(output).resolve()
        if kind:
            kind.check_suffix(output)
            _refuse_replacing(output, kind)
        before = _stamp(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with staging(path.parent) as staged:
            staged.touch()
            if path.exists():
                path.open("ab").close()  # Fails now, not after the work, if Excel holds the file.
                staged.chmod(path.stat().st_mode)
            yield staged
            with staged.open("r+b") as written:
                os.fsync(written.fileno())
            if kind:
                if kind.recognises is None or _stamp(path) != before:  # The file may have been saved during the work.
                    _refuse_replacing(output, kind, staged)
                kind.record(path, staged)
            staged.replace(path)


def _refuse_replacing(output: PathLike, kind: OutputKind, new: Path | None = None) -> None:
    if objection := kind.objection(Path(output), new):
        raise UserError(objection, output)


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


@contextmanager
def text_output(
    output: PathLike | None, inputs: Iterable[PathLike] = (), encoding: str = "utf-8", kind: OutputKind | None = None
) -> Iterator[TextIO]:
    """Open `output` for atomic writing, or standard output when it is None or `-`."""
    if output is None or output == "-":
        yield sys.stdout
        return
    with atomic_file(output, inputs, kind) as path, path.open("w", encoding=encoding, newline="") as file:
        yield file
