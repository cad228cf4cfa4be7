"""A table of results: the same one is printed in a terminal and shown in a page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    """An int is a count, and a float is a share of 1."""
    note: str = ""
    ranked: bool = False
    """Whether the first rows matter most, so that the rest may be left off."""

    def shown_rows(self) -> list[list[str]]:
        return [list(map(shown, row)) for row in self.rows]

    @classmethod
    def of(cls, title: str, rows: Sequence[Any], note: str = "", ranked: bool = True) -> Table:
        """From named tuples, whose fields are the headings."""
        headings = [name.replace("_", " ").capitalize() for name in rows[0]._fields] if rows else []
        return cls(title, headings, rows, note, ranked)


def shown(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.1%}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)
