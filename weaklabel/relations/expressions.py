"""The regular expressions of a relations file, searched under a time limit and without regard to letter case."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import regex

from weaklabel.text.patterns import time_limit, too_slow

_FLAGS = regex.IGNORECASE | regex.MULTILINE


class TimedPattern:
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
            return method(text, timeout=time_limit(len(text)))
        except TimeoutError:
            raise too_slow(self.source) from None


compiled = lru_cache(maxsize=1024)(TimedPattern)


def any_of(table: Mapping[str, str], group: str = "") -> str:
    """One expression for all the keys of a table. With `group`, `matched_value` can tell which of them matched."""
    keys = (f"(?P<{group}{row}>{source})" if group else source for row, source in enumerate(table))
    return f"(?:{'|'.join(keys) or '(?!)'})"


def matched_value(match: Any, table: Mapping[str, str], group: str) -> str | None:
    return next((value for row, value in enumerate(table.values()) if match[f"{group}{row}"]), None)
