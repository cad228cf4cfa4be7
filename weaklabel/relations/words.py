"""The regular expressions of a relations file, searched under a time limit and without regard to letter case."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import regex

from weaklabel.errors import UserError

_SECONDS = 2.0
_SECONDS_PER_CHARACTER = 1e-4
_FLAGS = regex.IGNORECASE | regex.MULTILINE


class Words:
    """A compiled expression. An empty one matches nothing."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._compiled = regex.compile(source or "(?!)", _FLAGS)

    def search(self, text: str) -> Any:
        return self._run(self._compiled.search, text)

    def match(self, text: str) -> Any:
        return self._run(self._compiled.match, text)

    def fullmatch(self, text: str) -> Any:
        return self._run(self._compiled.fullmatch, text)

    def all(self, text: str) -> list[Any]:
        """Every match that is not empty, from left to right."""
        return self._run(
            lambda text, timeout: [m for m in self._compiled.finditer(text, timeout=timeout) if m[0]], text
        )

    def _run(self, method: Callable[..., Any], text: str) -> Any:
        try:
            return method(text, timeout=_SECONDS + _SECONDS_PER_CHARACTER * len(text))
        except TimeoutError:
            raise UserError(
                f"the regular expression {self.source!r} takes too long. Avoid nested repeats such as (a+)+."
            ) from None


words = lru_cache(maxsize=1024)(Words)


def any_of(table: Mapping[str, str], group: str = "") -> str:
    """One expression for all the keys of a table. With `group`, `matched_value` can tell which of them matched."""
    keys = (f"(?P<{group}{row}>{source})" if group else source for row, source in enumerate(table))
    return f"(?:{'|'.join(keys) or '(?!)'})"


def matched_value(match: Any, table: Mapping[str, str], group: str) -> str | None:
    return next((value for row, value in enumerate(table.values()) if match[f"{group}{row}"]), None)
