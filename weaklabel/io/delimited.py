"""Lines of CSV or TSV to cells. Unlike `csv.reader`, a stray quote never swallows the rows after it."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from weaklabel.limits import MAX_DOCUMENT_LENGTH

Row = tuple[int, list[str]]

# How many filled rows from the top may hold the header.
HEADER_SEARCH_ROWS = 30

_SAMPLE_LINES = 1000
_SAMPLE_WIDTH = 2000
_SEPARATORS = ("\t", ",", ";", "，", "；", "|")
_NO_SEPARATOR = "\n"
_DECLARATION = re.compile(r'"?sep=(.)"?[\s,;]*', re.IGNORECASE)
_CODE_FENCE = re.compile(r"\s*```\w*\s*")
_MARKDOWN_RULE = re.compile(r"\s*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?)?\s*")
_QUOTED_BODY = re.compile(r'[^"]*+(?:""[^"]*+)*+')
# Marks inside quotes, brackets and chemical names (2,4-D; N,N-二甲基) are no sign of a separator.
_INSIDE_A_CELL = re.compile(
    r"""
    "[^"]*" | [(（][^()（）\t]*[)）]
    | (?<![0-9])[0-9]{1,2}['′]?(?:[,，]\ ?[0-9]{1,2}['′]?)+(?=[^0-9,，;\t])
    | (?<![A-Za-z])[A-Za-z]['′]?(?:[,，][A-Za-z]['′]?)+-
    """,
    re.VERBOSE,
)


class Table(NamedTuple):
    """A text file's rows with the mark between their cells, or one sheet of a workbook."""

    sheet: str
    rows: Iterator[Row]
    separator: str = ""


def split_table(lines: Iterable[str], suffix: str, is_heading: Callable[[str], bool] | None = None) -> Table:
    """The line number and cells of each line that is not empty. A header, if any, settles the separator."""
    lines = iter(lines)
    head = list(islice(lines, _SAMPLE_LINES))
    if head and _CODE_FENCE.fullmatch(head[0]):  # A table copied from a chat has ``` above and below it.
        lines = ("" if _CODE_FENCE.fullmatch(line) else line for line in chain(head, lines))
        head = list(islice(lines, _SAMPLE_LINES))
    if head and (declared := _DECLARATION.fullmatch(head[0])):
        separator, head[0] = declared[1], ""
    else:
        sample = [line[:_SAMPLE_WIDTH] for line in head if line.strip(" \t,;")]
        separator = (is_heading and _header_separator(sample, is_heading)) or _usual_separator(sample, suffix)
    if separator == "|":
        head = ["" if _MARKDOWN_RULE.fullmatch(line[:_SAMPLE_WIDTH]) else line for line in head]
    return Table("", _parse(chain(head, lines), separator), separator)


def _header_separator(sample: list[str], is_heading: Callable[[str], bool]) -> str | None:
    most, best = 0, None
    for position, line in enumerate(sample[:HEADER_SEARCH_ROWS]):
        for separator in [mark for mark in _SEPARATORS if mark in line] or [_NO_SEPARATOR]:
            headings = sum(is_heading(cell.strip(' "')) for cell in line.split(separator))
            # One heading far down the file is more likely a word of the data.
            if headings > most and (headings > 1 or position < 5):
                most, best = headings, separator
    return best


def _usual_separator(sample: list[str], suffix: str) -> str:
    rows = [_INSIDE_A_CELL.sub("x", line) for line in sample if not line.startswith("#")]
    counts = {mark: sum(mark in row.strip() for row in rows) for mark in _SEPARATORS}
    if suffix == ".csv":
        best = max(_SEPARATORS[:3], key=counts.__getitem__)
        if counts[best]:
            return best
    elif counts["\t"]:
        return "\t"
    best = max(_SEPARATORS, key=counts.__getitem__)
    return best if 2 * counts[best] > len(rows) else "\t"


def _parse(lines: Iterator[str], separator: str) -> Iterator[Row]:
    numbered = enumerate(lines, 1)
    ahead: deque[tuple[int, str]] = deque()
    for number, line in numbered:
        if '"' not in line:
            if line:
                yield number, line.split(separator)
            continue
        ahead.append((number, line))
        while ahead:
            number, line = ahead.popleft()
            if line:
                yield number, _split_quoted(line, separator, ahead, numbered)


def _split_quoted(
    line: str, separator: str, ahead: deque[tuple[int, str]], rest: Iterator[tuple[int, str]]
) -> list[str]:
    cells, start = [], 0
    while start <= len(line):
        opening = start
        while separator != _NO_SEPARATOR and start and line.startswith(" ", opening):
            opening += 1
        if line.startswith('"', opening) and (quoted := _quoted_cell(line, opening + 1, separator, ahead, rest)):
            cell, line, end = quoted
        else:
            end = _cell_end(line, start, separator)
            cell = line[start:end]
        cells.append(cell)
        start = end + 1
    return cells


def _quoted_cell(
    line: str, start: int, separator: str, ahead: deque[tuple[int, str]], rest: Iterator[tuple[int, str]]
) -> tuple[str, str, int] | None:
    """Return the cell, the line it ends on and its end there. If the quote is stray, put back the lines read."""
    parts, length = [], 0
    taken: list[tuple[int, str]] = []
    while length <= MAX_DOCUMENT_LENGTH:
        body = _QUOTED_BODY.match(line, start)
        assert body is not None
        parts.append(body[0])
        length += len(body[0]) + 1
        if body.end() < len(line):
            end = _cell_end(line, body.end(), separator)
            if line[body.end() + 1 : end].strip():
                break
            return "\n".join(parts).replace('""', '"'), line, end
        following = ahead.popleft() if ahead else next(rest, None)
        if following is None:
            break
        taken.append(following)
        line, start = following[1], 0
    ahead.extendleft(reversed(taken))
    return None


def _cell_end(line: str, start: int, separator: str) -> int:
    end = line.find(separator, start)
    return len(line) if end < 0 else end
