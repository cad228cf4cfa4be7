"""PubTator: an article's title and abstract, then a line for each mention and for each relation."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from weaklabel.document import Document, Entity
from weaklabel.errors import UserError
from weaklabel.formats.checking import checked_document, checked_entity, outermost
from weaklabel.formats.reading import LabelledSource
from weaklabel.io.outputs import PathLike
from weaklabel.io.text_files import read_lines

_PASSAGE = re.compile(r"\s*([^|\s]+)\|([ta])\|(.*)", re.IGNORECASE)


@dataclass
class Article:
    id: str
    text: str
    """The title, one space, and the abstract."""
    mentions: list[tuple[Entity, list[str]]] = field(default_factory=list)
    """Each with the ids of its concepts, such as D003490."""
    relations: list[tuple[str, str, str]] = field(default_factory=list)
    """The kind, such as CID, and the ids of two concepts."""


def is_pubtator(lines: Sequence[str]) -> bool:
    return bool(_PASSAGE.match(next(filter(str.strip, lines), "")))


def read_articles(path: PathLike, encoding: str | None = None) -> Iterator[Article]:
    """The articles of a PubTator file, with the concepts and relations that documents have no place for."""
    return _articles(read_lines(Path(path), encoding), Path(path))


def read_pubtator(lines: Iterable[str], source: LabelledSource) -> Iterator[Document]:
    for article in _articles(lines, source.path):
        for _ in article.relations:
            source.note("relations, which are not read")
        yield checked_document(article.id, article.text, outermost((e for e, _ in article.mentions), source))


def _articles(lines: Iterable[str], path: Path) -> Iterator[Article]:
    article = None
    for number, line in enumerate(lines, 1):
        passage = _PASSAGE.match(line)
        if passage and article and article.id == passage[1] and passage[2] in "aA":
            article.text += " " + passage[3] if passage[3] else ""
        elif passage:
            if article:
                yield article
            article = Article(passage[1], passage[3])
        elif line.strip():
            try:
                _add(article, [cell.strip() for cell in line.strip().split("\t")])
            except UserError as error:
                raise UserError(error.message, path, number) from None
    if article:
        yield article


def _add(article: Article | None, cells: list[str]) -> None:
    if article and cells[0] == article.id and len(cells) > 4 and cells[1].isdecimal() and cells[2].isdecimal():
        entity = checked_entity(Entity(int(cells[1]), int(cells[2]), cells[4], cells[3]), article.text)
        article.mentions.append((entity, re.findall(r"[^|,]+", "".join(cells[5:6]))))
    elif article and cells[0] == article.id and len(cells) > 3 and not cells[1].isdecimal():
        article.relations.append((cells[1], cells[2], cells[3]))
    else:
        raise UserError(
            "this is not a mention or a relation of the article above it. "
            "A mention has the article's id, a start, an end, its text and its type, with tabs between them."
        )
