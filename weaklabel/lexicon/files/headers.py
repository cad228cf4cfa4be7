"""The headings of a word list, in English or Chinese."""

import re
from functools import lru_cache
from typing import NamedTuple

from weaklabel.io.tables import HEADINGS, heading_key, heading_pattern
from weaklabel.lexicon.types import BLOCKED, bundled_type

_PATTERNS = [
    (role, rank, re.compile(pattern))
    for role, patterns in HEADINGS["word_list_columns"].items()
    for rank, pattern in enumerate(patterns)
]
_TYPE_WORDS = {name: heading_pattern("word_list_types", name) for name in HEADINGS["word_list_types"]}
_NAME_SUFFIX = heading_pattern("word_list", "name_suffix")

QUALIFIED = len(HEADINGS["word_list_columns"]["term"]) - 1
"""The rank of a term heading that says whose names these are, as 寄主名称 does."""


class Heading(NamedTuple):
    """What a column holds. Of the columns with one role, the lowest rank fits best."""

    role: str
    rank: int


def is_heading(cell: str) -> bool:
    """Tell whether a cell is a column name of a word list."""
    return read_heading(cell) is not None


@lru_cache(maxsize=1024)
def read_heading(cell: str) -> Heading | None:
    """The role that a cell names, if any."""
    key = plain_heading(cell)
    if found := next((Heading(role, rank) for role, rank, pattern in _PATTERNS if pattern.fullmatch(key)), None):
        return found
    return Heading("term", QUALIFIED) if _NAME_SUFFIX.search(key) and heading_type(cell) else None


def heading_type(cell: str) -> str | None:
    """The bundled type that a heading names: `PEST` for 害虫, 害虫名称 or `pest name`."""
    word = _NAME_SUFFIX.sub("", plain_heading(cell))
    listed = (name for name, pattern in _TYPE_WORDS.items() if pattern.fullmatch(word))
    name = bundled_type(cell) or bundled_type(word) or next(listed, None)
    return None if name == BLOCKED else name


def plain_heading(cell: str) -> str:
    """A heading without a remark, as in 类型(必填), or the number of a repeat, as in 别名2 and pandas' `name.1`."""
    return re.sub(r"\(.*\)$|(?<=[^\x00-\x7f])[0-9]$|(?<=[^0-9])\.[0-9]$", "", heading_key(cell))
