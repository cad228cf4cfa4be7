"""The columns of a CoNLL file: what separates them, and which hold the tokens and the tags."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from weaklabel.errors import UserError
from weaklabel.formats.reading import choose_column
from weaklabel.formats.tags import TAG, entity_type
from weaklabel.io.tables import find_column, heading_pattern

_TOKEN_HEADING, _TAG_HEADING = heading_pattern("conll", "token"), heading_pattern("conll", "tag")
_COMMENT = re.compile(r'"?-DOCSTART-|# .*=')
_QUOTED = '"(?:[^"]|"")*+"'
_SEPARATORS = ",;|，"
_SAMPLE_LINES = 200
# What a column may hold, from the least to the most likely to be the tags of entities: no tags, only 0, only O or tags
# of phrases, B and I with no type, or B-TYPE.
_NO_TAGS, _ZEROS, _OTHER_TAGS, _BARE, _TYPED = range(5)


@dataclass(frozen=True)
class Columns:
    split: Callable[[str], list[str]]
    width: int
    """The usual number of cells in a line."""
    token: int
    tag: int
    chosen: bool
    """Whether the user named the tags' column."""

    def read(self, line: str) -> tuple[str, str] | None:
        """A line's token and tag, which are both empty between sentences. None for a comment."""
        cells = self.split(line)
        if _is_comment(line, cells):
            return None
        if not cells:
            return "", ""
        if len(cells) < self.width and line[0].isspace():
            cells = [" ", *cells]
        if len(cells) == self.width > 1:
            return (cells[self.token] or " ", cells[self.tag]) if cells[self.token] or cells[self.tag] else ("", "")
        if self.tag < self.token and len(cells) == 1 and line[-1].isspace():
            return " ", cells[0]
        if len(cells) < 2:
            raise UserError(f"{line[:40]!r} is not a token and a tag. Write both on each line, as in `松 B-PLANT`.")
        return self._read_uneven(cells, spaced="\t" not in line)

    def _read_uneven(self, cells: list[str], spaced: bool) -> tuple[str, str]:
        """In a line with more or fewer cells than usual, the tag may not be in its usual place."""
        if self.tag < self.token:
            return " ".join(cells[self.token :]), cells[self.tag]
        typed = [at for at in range(self.token + 1, len(cells)) if entity_type(cells[at])]
        if self.chosen:
            at = self.tag
        elif len({cells[at] for at in typed}) > 1:
            raise UserError(choose_column("this line has several tags.", str(typed[0] + 1)))
        else:
            at = typed[0] if typed else len(cells) - 1 if TAG.fullmatch(cells[-1]) else min(self.tag, len(cells) - 1)
        # With no other columns, what stands before the tag is one token that holds spaces.
        end = at if spaced and self.width == self.token + 2 else min(at, self.token + 1)
        return " ".join(cells[self.token : end]) or " ", cells[at] if at < len(cells) else "O"


def find_header(lines: Sequence[str]) -> int:
    """The number of lines up to and with a row of column names, which may have a title above it."""
    for number, line in enumerate(lines[:10], 1):
        cells = [cell.strip(' "')[:40] for cell in re.split(f"[\t{_SEPARATORS}]", line)]
        words = " ".join(cells).split()
        if any(map(entity_type, words)) or TAG.fullmatch("".join(words[-1:])) or "O" in words:
            break
        if any(map(_TAG_HEADING.fullmatch, cells)):
            return number
    return 0


def find_columns(header: str, lines: Iterable[str], chosen: str | None, numbered_tags: bool) -> Columns:
    """From the row of column names, which may be empty, and from all of the file's distinct lines."""
    mark = next((mark for mark in f"\t{_SEPARATORS}" if mark in header), " ")
    names = split_cells(header, mark) if mark != " " else header.split()
    token = next((at for at, name in enumerate(names) if _TOKEN_HEADING.fullmatch(name[:40])), None)
    lines = list(lines)
    if token is not None and mark != " " and (len(names) > 2 or token):
        split = partial(_named_cells, mark=mark, width=len(names))
    else:
        split = partial(_filled_cells, separator=_separator(lines[:_SAMPLE_LINES]))
        token = None
    rows = [cells for line in lines if (cells := split(line)) and not _is_comment(line, cells)]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    width = max(widths, key=lambda size: (widths[size], size), default=2)
    columns = [list(filter(None, column)) for column in zip(*(c for c in rows if len(c) == width), strict=True)]
    is_numbered = width > 2 and len(columns[0]) > 1 and all(map(str.isdecimal, columns[0]))
    first = int(is_numbered) if token is None else token
    if chosen:
        tag = int(chosen) - 1 if chosen.isdecimal() else find_column(names, [chosen])
        if tag is None or not 0 <= tag < width:
            raise UserError(f"there is no column {chosen!r}. --tag-column takes a heading, or 1 to {width}.")
    else:
        tag = width - 1 if numbered_tags or not columns else _tag_column(columns, first, named=token is not None)
    return Columns(split, width, first + 1 if tag == first else first, tag, bool(chosen))


def _tag_column(columns: list[list[str]], token: int, named: bool) -> int:
    ranks = {at: _rank(column) for at, column in enumerate(columns) if at > token or (named and at != token)}
    if not any(ranks.values()):  # The tags come first, or else the last column is reported for not holding any.
        return token if _rank(columns[token]) == _TYPED else len(columns) - 1
    best = [at for at, rank in ranks.items() if rank == max(ranks.values())]
    if ranks[best[0]] >= _BARE and any(columns[at] != columns[best[0]] for at in best):
        numbers = " and ".join(str(at + 1) for at in best)
        raise UserError(choose_column(f"columns {numbers} each hold tags.", str(best[0] + 1)))
    return best[-1]


def _rank(column: list[str]) -> int:
    """How surely a column holds the tags of entities. Empty cells may be written as _ or -."""
    cells = [cell for cell in column if cell not in ("_", "-")]
    tags = {cell for cell in set(cells) if TAG.fullmatch(cell)}
    if not tags or 2 * sum(cell in tags for cell in cells) < len(cells):
        return _NO_TAGS
    if any(map(entity_type, tags)):
        return _TYPED
    if "O" in tags and not tags.isdisjoint("BI"):
        return _BARE
    return _ZEROS if tags == {"0"} else _OTHER_TAGS


def split_cells(line: str, mark: str) -> list[str]:
    """Every cell, the empty ones too, without a spreadsheet's quotes."""
    padded = f" {line}" if line.startswith(mark) else line
    cells = re.findall(f"(?:^|[{mark}])({_QUOTED}(?![^{mark}])|[^{mark}]*)", padded)
    return [_unquoted(cell.strip()) for cell in cells]


def _named_cells(line: str, mark: str, width: int) -> list[str]:
    cells = split_cells(line, mark)
    return (cells + [""] * width)[:width] if any(cells) else []


def _is_comment(line: str, cells: list[str]) -> bool:
    is_token = len(cells) > 1 and (TAG.fullmatch(cells[-1]) or (cells[0] == "#" and any(map(_is_plain_tag, cells))))
    return bool(_COMMENT.match(line) or (line.startswith("#") and not is_token))


def _is_plain_tag(cell: str) -> bool:
    return cell == "O" or bool(entity_type(cell))


def _separator(lines: list[str]) -> str:
    """The mark that every line has, or else nothing, which stands for tabs or spaces."""
    filled = [line for line in lines if line.strip() and not line.startswith(("#", "-DOCSTART-"))]
    for mark in _SEPARATORS:
        if filled and all(mark in line for line in filled) and any(line.strip()[0] != mark for line in filled):
            return mark
    return ""


def _filled_cells(line: str, separator: str) -> list[str]:
    """The cells that hold something, without a spreadsheet's quotes. A space or the separator can be a token."""
    if separator:
        cells = re.findall(f"{_QUOTED}(?![^{separator}])|[^{separator}]+", line)
    else:
        cells = line.split("\t" if "\t" in line.strip() else None)
    filled = [word for cell in cells if (word := _unquoted(cell.strip()))]
    if len(filled) == 1 and separator and line.startswith(2 * separator):
        return [separator, *filled]
    if len(filled) == 1 and (line[0].isspace() or line[0] == separator):
        return [" " if line[0] in f"\t{separator}" else line[0], *filled]
    return filled


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
