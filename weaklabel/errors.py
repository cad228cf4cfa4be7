"""The one error type for users' mistakes."""

from __future__ import annotations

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
