"""CNKI's exports: tagged text (RefWorks, EndNote, NoteExpress, E-Study, custom, RIS) and spreadsheet headers."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from weaklabel.io.tables import heading_key, heading_pattern
from weaklabel.progress import log

# A record's fields under names that `keep` can use, then their tags in RefWorks or RIS, EndNote, and the other styles.
_FIELDS = {
    "title-题名": ("T1", "TI", "%T", "Title"),
    "abstract-summary-摘要": ("AB", "N2", "%X", "Abstract", "Summary"),
    "author-作者": ("A1", "AU", "%A", "Author"),
    "journal-source-文献来源": ("JF", "JO", "%J", "Journal", "Source"),
    "year-年": ("YR", "PY", "%D", "Year"),
    "keywords-keyword-关键词": ("K1", "KW", "%K", "Keywords", "Keyword"),
    "doi": ("DO", "%R", "DOI"),
}
_POSITIONS = {tag: position for position, tags in enumerate(_FIELDS.values()) for tag in tags}
TAGGED_HEADER = list(_FIELDS)
_TITLE, _ABSTRACT = heading_pattern("bibliography", "title"), heading_pattern("bibliography", "abstract")

_REFWORKS_TAGS = "RT|SR|A[1-6BD]|T[1-3]|J[FO]|YR|F[DIU]|I[DS]|V[Oo]|vo|[IMOS]P|K1|SN|C[LN]|L[AK]|D[SOB]|UL|P[BNP]|NO|ED"


class Style(NamedTuple):
    """How a tagged export starts a record and writes a field."""

    opening: re.Pattern[str]
    field: re.Pattern[str]


_STYLES = [
    Style(re.compile(opening), re.compile(field))
    for opening, field in [
        (r"RT\s+[A-Z][a-z]", rf"({_REFWORKS_TAGS})(?:\s+|$)(.*)"),
        (r"%0\s+\S", r"(%\S)(?:\s+|$)(.*)"),
        (r"TY\s+-\s", r"([A-Z][A-Z0-9])\s\s-\s*(.*)"),
        (r"\{Reference\sType\}", r"\{([A-Za-z/\s]+)\}\s*[:：]\s*(.*)"),
        (
            r"(DataType|SrcDatabase-\w+|Title-[一-鿿]+)\s*[:：]",
            r"([A-Za-z]+(?=-)|DataType)(?:-(?:[一-鿿]{1,12}|DOI|ISSN|ISBN|CN))?\s*[:：]\s*(.*)",
        ),
    ]
]


def tagged_style(top: Sequence[str]) -> Style | None:
    """Return the style of a file that starts with these filled lines, or None if it is not a tagged export."""
    lines = [line[:200].strip() for line in top]
    for style in _STYLES:
        if any(style.opening.match(line) for line in lines[:3]):
            tags = [field[1] for line in lines if (field := style.field.match(line))]
            if len(tags) > 1 and any(_POSITIONS.get(tag) == 0 for tag in tags):
                return style
    return None


def tagged_rows(lines: Iterable[str], style: Style) -> Iterator[tuple[int, list[str]]]:
    """Yield each record's first line number and its fields, in the order of `TAGGED_HEADER`."""
    first_tag, start = "", 0
    fields: list[list[str]] = []
    current: list[str] = []
    for number, padded in enumerate(lines, 1):
        line = padded.strip().lstrip("\ufeff")  # Exports joined into one file keep their byte order marks.
        field = style.field.match(line)
        if field is None:
            if line:
                current.append("\n" + line)
            continue
        tag, value = field.groups()
        position = _POSITIONS.get(tag)
        if (tag == first_tag or not first_tag) and style.opening.match(line):
            if fields:
                yield start, ["".join(parts).strip() for parts in fields]
            first_tag, start, fields = tag, number, [[] for _ in _FIELDS]
        current = fields[position] if fields and position is not None else []
        current.append((("\n" if position in (0, 1) else ";") if current else "") + value)
    if fields:
        yield start, ["".join(parts).strip() for parts in fields]


def is_heading(cell: str) -> bool:
    """Tell whether a cell heads the title or abstract column of a CNKI export."""
    return bool(_TITLE.fullmatch(key := heading_key(cell)) or _ABSTRACT.fullmatch(key))


def text_columns(header: Sequence[str]) -> list[int]:
    """Return the positions of the title and the abstract, or nothing if this is not CNKI's header."""
    keys = [heading_key(cell) for cell in header]
    found = [at for pattern in (_TITLE, _ABSTRACT) for at, key in enumerate(keys) if pattern.fullmatch(key)]
    # Without their English halves, the headings are CNKI's only as a pair.
    return found if len(found) > 1 or any("-" in keys[at] for at in found) else []


class Duplicates:
    """Finds the records that overlapping searches export more than once."""

    def __init__(self) -> None:
        self._first: dict[bytes, str] = {}
        self._examples: list[str] = []
        self._count = 0

    def is_repeat(self, text: str, place: str) -> bool:
        """Tell whether a record with this title and abstract came before."""
        key = hashlib.blake2b("".join(text.split()).encode("utf-8", "replace"), digest_size=16).digest()
        if key not in self._first:
            self._first[key] = place
            return False
        self._count += 1
        if len(self._examples) < 3:
            self._examples.append(f"{place} repeats {self._first[key]}")
        return True

    def report(self) -> None:
        """Tell the user how many records were repeats."""
        if self._count:
            log.warning("Duplicate CNKI records, read only once: %d (%s).", self._count, "; ".join(self._examples))
