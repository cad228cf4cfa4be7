"""Exports of CNKI, PubMed, Web of Science and reference managers: tagged text, and the headers of spreadsheets."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from weaklabel.io.tables import heading_key, heading_pattern, report_titles
from weaklabel.progress import log

# A record's fields under names that `keep` can use, then their tags in the various styles.
_FIELDS = {
    "title-题名": ("T1", "TI", "%T", "Title"),
    "abstract-summary-摘要": ("AB", "N2", "%X", "Abstract", "Summary"),
    "author-作者": ("A1", "AU", "%A", "Author"),
    "journal-source-文献来源": ("JF", "JO", "JT", "%J", "Journal", "Source"),
    "year-年": ("YR", "PY", "%D", "Year"),
    "keywords-keyword-关键词": ("K1", "KW", "OT", "DE", "%K", "Keywords", "Keyword"),
    "doi": ("DO", "DI", "%R", "DOI"),
    "pmid": ("PMID", "PM"),
}
_POSITIONS = {tag: position for position, tags in enumerate(_FIELDS.values()) for tag in tags}
TAGGED_HEADER = list(_FIELDS)
_TITLE, _ABSTRACT = heading_pattern("bibliography", "title"), heading_pattern("bibliography", "abstract")

_REFWORKS_TAGS = "RT|SR|A[1-6BD]|T[1-3]|J[FO]|YR|F[DIU]|I[DS]|V[Oo]|vo|[IMOS]P|K1|SN|C[LN]|L[AK]|D[SOB]|UL|P[BNP]|NO|ED"


class Style(NamedTuple):
    """How a tagged export starts a record and writes a field."""

    opening: re.Pattern[str]
    field: re.Pattern[str]
    positions: dict[str, int] = _POSITIONS
    wrapped: bool = False
    """Whether long fields go on in indented lines. In other styles, a line break is the author's."""


_STYLES = [
    Style(re.compile(r"RT\s+[A-Z][a-z]"), re.compile(rf"({_REFWORKS_TAGS})(?:\s+|$)(.*)")),
    Style(re.compile(r"%0\s+\S"), re.compile(r"(%\S)(?:\s+|$)(.*)")),
    Style(re.compile(r"TY\s+-\s"), re.compile(r"([A-Z][A-Z0-9])\s\s?-(?:\s+|$|(?<=\s\s-))(.*)")),
    Style(re.compile(r"\{Reference\sType\}"), re.compile(r"\{([A-Za-z/\s]+)\}\s*[:：]\s*(.*)")),
    Style(
        re.compile(r"(DataType|SrcDatabase-\w+|Title-[一-鿿]+)\s*[:：]"),
        re.compile(r"([A-Za-z]+(?=-)|DataType)(?:-(?:[一-鿿]{1,12}|DOI|ISSN|ISBN|CN))?\s*[:：]\s*(.*)"),
    ),
    # PubMed, and then Web of Science. Each has a tag that means something else in another style.
    Style(
        re.compile(r"PMID-\s*[0-9]"),
        re.compile(r"([A-Z]{2,4})\s*[-–]\s*(.*)"),
        _POSITIONS | {"DP": _POSITIONS["PY"]},
        wrapped=True,
    ),
    Style(
        re.compile(r"PT\s+[A-Z]$"),
        re.compile(r"([A-Z][A-Z0-9])(?:\s+|$)(.*)"),
        _POSITIONS | {"SO": _POSITIONS["JO"]},
        wrapped=True,
    ),
]
# Publishers put a few lines about themselves above the first record.
_PREAMBLE_LINES = 12


def tagged_style(top: Sequence[str]) -> Style | None:
    """Return the style of a file that starts with these filled lines, or None if it is not a tagged export."""
    lines = [line[:200].strip() for line in top]
    for style in _STYLES:
        if any(style.opening.match(line) for line in lines[:_PREAMBLE_LINES]):
            known = {style.positions.get(field[1]) for line in lines if (field := style.field.match(line))}
            # A long list of authors can push the title out of sight.
            if known & {_POSITIONS["TI"], _POSITIONS["AU"]}:
                return style
    return None


def tagged_rows(lines: Iterable[str], style: Style, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yield each record's first line number and its fields, in the order of `TAGGED_HEADER`."""
    first_tag, start, indent = "", 0, 0
    position: int | None = None
    fields: list[list[str]] = []
    preamble: list[tuple[int, list[str]]] = []
    for number, padded in enumerate(lines, 1):
        line = padded.strip().lstrip("\ufeff")  # Exports joined into one file keep their byte order marks.
        if not line:
            continue
        depth = len(padded) - len(padded.lstrip())
        field = None if style.wrapped and fields and depth > indent else style.field.match(line)
        if field and (field[1] == first_tag or not first_tag) and style.opening.match(line):
            if fields:
                yield start, _joined(fields)
            else:
                report_titles(preamble, path)
            first_tag, start, indent, fields = field[1], number, depth, [[] for _ in _FIELDS]
        if not fields:
            preamble += [] if field else [(number, [line])]
        elif field:
            if (position := style.positions.get(field[1])) is not None:
                fields[position].append(field[2])
        elif position == _POSITIONS["AU"] and style.wrapped:  # One author on each line.
            fields[position].append(line)
        elif position is not None:
            fields[position][-1] += (" " if style.wrapped else "\n") + line
    if fields:
        yield start, _joined(fields)


def _joined(fields: list[list[str]]) -> list[str]:
    """Some exports give the same title or abstract under two tags, and it is read once."""
    marks = ["\n", "\n", *";" * (len(fields) - 2)]
    return [
        mark.join(dict.fromkeys(map(str.strip, values))).strip() for mark, values in zip(marks, fields, strict=True)
    ]


def is_heading(cell: str) -> bool:
    """Tell whether a cell heads the title or abstract column of an export."""
    return bool(_TITLE.fullmatch(key := heading_key(cell)) or _ABSTRACT.fullmatch(key))


def text_columns(header: Sequence[str]) -> list[int]:
    """Return the positions of the title and the abstract, or nothing if this is not the header of an export."""
    keys = [heading_key(cell) for cell in header]
    titles, abstracts = ([at for at, key in enumerate(keys) if kind.fullmatch(key)] for kind in (_TITLE, _ABSTRACT))
    found = titles + abstracts
    # Only CNKI's headings in two languages, such as Title-题名, are an export's on their own.
    return found if (titles and abstracts) or any("-" in keys[at] for at in found) else []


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
            log.warning("Duplicate records, read only once: %d (%s).", self._count, "; ".join(self._examples))
