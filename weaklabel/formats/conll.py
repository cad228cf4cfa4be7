"""CoNLL: a token and its tag on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TextIO

from weaklabel.document import Document, Entity
from weaklabel.errors import UserError
from weaklabel.io.tables import heading_pattern
from weaklabel.lexicon.types import BLOCKED, type_name
from weaklabel.text.characters import is_chinese, to_codes

_TAG = re.compile(r"(?P<letter>[BIMESUL])(?:[-_](?P<type>.+))?|(?P<leading>.+)[-_](?P<last>[BIMES])|O|0", re.IGNORECASE)
_TOKEN_HEADING, _TAG_HEADING = heading_pattern("conll", "token"), heading_pattern("conll", "tag")
_COMMENT = re.compile(r'"?-DOCSTART-|# .*=')
_LINE_BREAKS = re.compile("[\t-\r\x1c-\x1e\x85\u2028\u2029]")
_QUOTED = '"(?:[^"]|"")*+"'
_SEPARATORS = ",;|，"
_UNTYPED = "ENTITY"
_SAMPLE_LINES = 200

Token = tuple[str, str, str]
"""The text, the tag's letter and its type. A line that ends a sentence has no text."""

_BREAK: Token = "", "", ""


def read_conll(lines: Iterator[str], path: Path) -> Iterator[Document]:
    """Read BIO, BIOES, BMES or BILOU tags from the last column. An I with no B before it starts an entity."""
    top = list(islice(lines, _SAMPLE_LINES))
    first, header = _header(top)
    separator = _separator(top[first:])
    column = int(_is_numbered(top[first:], separator))
    body: Iterator[str] = chain(top[first:], lines)
    if places := _named_columns(header):
        mark = next(mark for mark in f"\t{_SEPARATORS}" if mark in top[first - 1])
        body, separator, column = _two_columns(body, mark, places), "", 0
    parse = lru_cache(1 << 16)(lambda line: _token(line, separator, column))  # Most lines recur.

    def tokens() -> Iterator[tuple[int, Token]]:
        for number, line in enumerate(body, first + 1):
            try:
                token = parse(line)
            except UserError as error:
                raise UserError(error.message, path, number) from None
            if token:
                yield number, token

    for blank, block in groupby(tokens(), key=lambda row: row[1] is _BREAK):
        if not blank:
            rows = list(block)
            yield _document(f"{path.name}:{rows[0][0]}", [token for _, token in rows])


def write_conll(documents: Iterable[Document], file: TextIO) -> None:
    """One character on each line, with its BIO tag. Tabs and line breaks become spaces."""
    for document in documents:
        tags = ["O"] * len(document.text)
        for entity in document.entities:
            tags[entity.start : entity.end] = [f"I-{entity.label}"] * (entity.end - entity.start)
            tags[entity.start] = f"B-{entity.label}"
        characters = _LINE_BREAKS.sub(" ", document.text)
        file.write("".join(f"{character}\t{tag}\n" for character, tag in zip(characters, tags, strict=True)) + "\n")


def _header(lines: list[str]) -> tuple[int, list[str]]:
    """The number of lines up to a row of column names, which may have a title above it, and the names."""
    for number, line in enumerate(lines[:10], 1):
        cells = [cell.strip(' "')[:40] for cell in re.split(f"[\t{_SEPARATORS}]", line)]
        if _TAG.fullmatch("".join(" ".join(cells).split()[-1:])):
            break
        if any(map(_TAG_HEADING.fullmatch, cells)):
            return number, cells
    return 0, []


def _named_columns(header: list[str]) -> tuple[int, int] | None:
    """Where the tokens and the tags are, if they are not simply the first and the second of two columns."""
    tokens, tags = (
        [n for n, cell in enumerate(header) if kind.fullmatch(cell)] for kind in (_TOKEN_HEADING, _TAG_HEADING)
    )
    return (tokens[0], tags[-1]) if tokens and (len(header) > 2 or tokens[0]) else None


def _two_columns(lines: Iterator[str], separator: str, places: tuple[int, int]) -> Iterator[str]:
    cell = re.compile(f"(?:^|[{separator}])({_QUOTED}(?![^{separator}])|[^{separator}]*)")
    for line in lines:
        cells = cell.findall(f" {line}" if line.startswith(separator) else line) + [""] * (max(places) + 1)
        yield "\t".join(cells[place] for place in places)


def _separator(lines: list[str]) -> str:
    """The mark that every line has, or else nothing, which stands for tabs or spaces."""
    filled = [line for line in lines if line.strip() and not line.startswith(("#", "-DOCSTART-"))]
    for mark in _SEPARATORS:
        if filled and all(mark in line for line in filled) and any(line.strip()[0] != mark for line in filled):
            return mark
    return ""


def _is_numbered(lines: list[str], separator: str) -> bool:
    """Whether a column of row numbers stands before the tokens."""
    rows = [cells for line in lines if not line.startswith("#") and (cells := _cells(line, separator))]
    return len(rows) > 1 and all(cells[0].isdecimal() for cells in rows) and any(len(cells) > 2 for cells in rows)


def _cells(line: str, separator: str) -> list[str]:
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


def _token(line: str, separator: str, column: int) -> Token | None:
    """None for a comment."""
    cells = _cells(line, separator)
    if not cells:
        return _BREAK
    match = _TAG.fullmatch(cells[-1])
    if _COMMENT.match(line) or (line.startswith("#") and not (match and len(cells) > 1)):
        return None
    if len(cells) < 2:
        raise UserError(f"{line[:40]!r} is not a token and a tag. Write both on each line, as in `松 B-PLANT`.")
    if not match:
        raise UserError(f"{cells[-1][:40]!r} is not a tag. The last column takes O, B-TYPE, I-, M-, E- or S-.")
    word = cells[column] if len(cells) > column + 1 else " "
    letter = match["letter"] or match["last"]
    name = type_name(match["type"] or match["leading"] or _UNTYPED) if letter else BLOCKED
    return (word, "O", "") if name == BLOCKED else (word, letter.upper(), name)


def _document(identifier: str, tokens: list[Token]) -> Document:
    words = [token[0] for token in tokens]
    by_word = max(map(len, words)) > 1
    spaced = by_word and not is_chinese(to_codes("".join(words))).any()
    pieces: list[str] = []
    spans: list[tuple[int, int, str]] = []
    position, previous, going_on = 0, "", ""
    for word, letter, name in tokens:
        latin = by_word and len(previous + word) > 2 and _is_latin(previous[-1:] + word[0])
        pieces.append(" " + word if previous and (spaced or latin) else word)
        position += len(pieces[-1])
        if name and name == going_on and letter in "IMEL":
            spans[-1] = spans[-1][0], position, name
        elif name:
            spans.append((position - len(word), position, name))
        previous, going_on = word, name if letter in "BIM" else ""
    text = "".join(pieces)
    return Document(identifier, text, tuple(Entity(start, end, name, text[start:end]) for start, end, name in spans))


def _is_latin(text: str) -> bool:
    return text.isascii() and text.isalpha()
