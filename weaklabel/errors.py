"""The one error type for users' mistakes."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike


class UserError(Exception):
    """A mistake in the user's input or options. The message says what is wrong and how to fix it."""

    def __init__(self, message: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        super().__init__(message, path, line)
        self.message = message
        self.path = path
        self.line = line

    def __str__(self) -> str:
        if self.path is None:
            return self.message
        place = f"{self.path}, line {self.line}" if self.line else f"{self.path}"
        return f"{place}: {self.message}"


@contextmanager
def damage_errors(message: str, path: str | PathLike[str]) -> Iterator[None]:
    """Around reading one of our own stored files, in which damage can surface as nearly any kind of error."""
    try:
        yield
    except (UserError, MemoryError, ImportError):
        raise
    except PermissionError as error:
        raise UserError("cannot be read. Check its permissions, and close it in other programs.", path) from error
    except Exception as error:
        raise UserError(message, path) from error


def refuse_newer(version: int, known: int, path: str | PathLike[str]) -> None:
    if version > known:
        raise UserError(
            f"this has format version {version}, newer than this weaklabel's {known}. Upgrade weaklabel.", path
        )
