"""What the readers of word lists start from, and what they all arrive at."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from weaklabel.io.delimited import Row
from weaklabel.lexicon.types import bundled_type

DEFAULT_COLUMNS = {"term": 0, "type": 1, "canonical": 2}


@dataclass(frozen=True)
class ListContext:
    """What is known of a word list besides its cells."""

    path: Path
    forced_type: str | None = None
    """The type in `TYPE=file`."""
    default_type: str = ""
    """The name of the file or sheet, which types the rows when nothing else does."""
    raw: bool = False
    """Whether `dict build` is reading, so that a cell may hold aliases and remarks too."""
    column: str | None = None
    """The heading of the names, or their column's number from 1, as given with `--column`."""

    @property
    def known_type(self) -> str | None:
        """The type that the user gave to the list, by `TYPE=file` or by a name such as 害虫.txt."""
        return self.forced_type or bundled_type(self.default_type)


class Sheet(NamedTuple):
    """Rows with one term each, and the column of each role, such as `term`, `type` or `alias`."""

    rows: list[Row]
    columns: dict[str, int]
    default_type: str
    width: int = len(DEFAULT_COLUMNS)
    """The number of columns that are accounted for."""
    has_header: bool = False
    exact: bool = False
    """Whether a program wrote the terms, which are then never tidied."""


def cell_at(cells: list[str], position: int) -> str:
    """A stripped cell of a row that may be short."""
    return cells[position].strip() if position < len(cells) else ""
