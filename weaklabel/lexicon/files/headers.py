"""The header of a word list: which column holds what, in English or Chinese."""

import re
from collections.abc import Sequence

from weaklabel.io.tables import HEADINGS, heading_key

_PATTERNS = [
    (role, rank, re.compile(pattern))
    for role, patterns in HEADINGS["word_list_columns"].items()
    for rank, pattern in enumerate(patterns)
]


def is_heading(cell: str) -> bool:
    """Tell whether a cell is a column name of a word list."""
    return _role(cell) is not None


def find_columns(header: Sequence[str]) -> dict[str, int]:
    """Map each role, such as `term` or `type`, to its column, if the header has one."""
    found = [(role, position) for position, cell in enumerate(header) if (role := _role(cell))]
    return {role: position for (role, _), position in sorted(found, reverse=True)}


def _role(cell: str) -> tuple[str, int] | None:
    # A remark in brackets, as in 类型(必填), is not part of the name.
    key = re.sub(r"\(.*\)$", "", heading_key(cell))
    return next(((role, rank) for role, rank, pattern in _PATTERNS if pattern.fullmatch(key)), None)
