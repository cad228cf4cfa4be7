"""One sentence on each line: its tokens in one cell and their tags in another, or written as `油/B-PLANT`."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, permutations

from weaklabel.document import Document
from weaklabel.errors import UserError
from weaklabel.formats.conll_columns import find_header, split_cells
from weaklabel.formats.reading import LabelledSource, choose_column
from weaklabel.formats.tags import are_tags, entity_type, joined_document, named_tag

_INLINE = "/"
_MARKS = ("\t", "|||", ",", ";", _INLINE)
_TITLE_LINES = _COLUMNS_TRIED = 10


def sentence_mark(lines: Sequence[str]) -> str | None:
    """What separates tokens from tags, if a file that starts with these lines has a sentence on each."""
    for mark in _MARKS:
        rows = [_cells(line, mark) for line in lines if mark in line]
        if any(
            len(tags) > 1 and len(tags) == len(words) and are_tags(tags) for row in rows for words, tags in _pairs(row)
        ):
            return mark
    return None


def read_sentence_lines(lines: Iterator[str], mark: str, source: LabelledSource) -> Iterator[Document]:
    top = list(islice(lines, _TITLE_LINES))
    skipped = find_header(top)
    for number, line in enumerate(chain(top[skipped:], lines), skipped + 1):
        if cells := _cells(line, mark):
            try:
                yield _sentence(f"{source.path.name}:{number}", cells, source)
            except UserError as error:
                raise UserError(error.message, source.path, number) from None


def _sentence(identifier: str, cells: list[str], source: LabelledSource) -> Document:
    if len(cells) < 2:
        raise UserError(f"{cells[0][:40]!r} is not a sentence and its tags, as the other lines are.")
    tagged = [at for at, cell in enumerate(cells) if are_tags(_items(cell))]
    typed = [at for at in tagged if any(map(entity_type, _items(cells[at])))]
    if len(typed) > 1 and not source.tag_column:
        raise UserError(choose_column("several columns hold tags.", str(typed[0] + 1)))
    at = _chosen(source.tag_column, len(cells)) if source.tag_column else (typed or tagged or [len(cells) - 1])[-1]
    tags = [named_tag(tag, source.tag_names) for tag in _items(cells[at])]
    # The tokens are in the first other cell that has as many as there are tags. Ids and numbers come last.
    others = [_words(cell, len(tags)) for place, cell in enumerate(cells) if place != at]
    words = min(others, key=lambda words: (abs(len(words) - len(tags)), "".join(words).isdecimal(), are_tags(words)))
    return joined_document(identifier, words, tags)


def _chosen(column: str, width: int) -> int:
    if not column.isdecimal() or not 0 < int(column) <= width:
        raise UserError(f"there is no column {column!r} of tags. Here --tag-column takes a number from 1 to {width}.")
    return int(column) - 1


def _pairs(cells: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    for text, tags in permutations(cells[:_COLUMNS_TRIED], 2):
        yield _words(text, len(_items(tags))), _items(tags)


def _cells(line: str, mark: str) -> list[str]:
    if mark == _INLINE:
        fields = [field.rpartition(_INLINE) for field in line.split()]
        return [" ".join(field[at] for field in fields) for at in (0, 2) if fields]
    cells = line.split(mark) if len(mark) > 1 else split_cells(line, mark)
    may_be_cut = mark in ",;" and len(cells) > 2 and '"' not in line  # A sentence that holds the mark, unquoted.
    if may_be_cut and not cells[0].isdecimal() and not are_tags(_items(cells[-2])):
        cells = line.rstrip(mark).rsplit(mark, 1)
    return [cell.strip() for cell in cells if cell.strip()]


def _items(cell: str) -> list[str]:
    """Items are separated by spaces, or by the control character that PaddleNLP uses, or are a Python list."""
    if re.match(r"""\[['"]""", cell) and cell.endswith("]"):
        return [single or double for single, double in re.findall(r"""'([^']*)'|"([^"]*)["]""", cell)]
    return cell.split("\x02") if "\x02" in cell else cell.split()


def _words(text: str, count: int) -> list[str]:
    """Text with one tag for each character needs no separators."""
    return list(text) if len(text) == count else _items(text)
