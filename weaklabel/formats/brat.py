"""BRAT: each text in a .txt file, and its mentions in the .ann file of the same name."""

import re
from collections.abc import Iterator
from pathlib import Path

from weaklabel.document import Document, Entity
from weaklabel.errors import UserError
from weaklabel.formats.checking import checked_document, checked_entity, outermost
from weaklabel.formats.reading import LabelledSource
from weaklabel.io.folders import list_folder
from weaklabel.io.text_files import read_lines, read_text

_MENTION = re.compile(r"T\w+\s+(\S+)\s+(\d+\s+\d+(?:\s*;\s*\d+\s+\d+)*)(?:\s+(.*))?")
_OTHER_ANNOTATION = re.compile(r"([REAMN#]\w*|\*)\s")


def brat_files(path: Path) -> list[Path]:
    """The texts and annotations that `path` stands for: a folder, or either file of a pair. Empty for other formats."""
    if path.is_dir():
        return [file for file in list_folder(path) if file.suffix.lower() in (".ann", ".txt")]
    is_pair = path.suffix.lower() == ".ann" or (path.suffix.lower() == ".txt" and _partner(path).is_file())
    return [path, _partner(path)] if is_pair else []


def read_brat(files: list[Path], source: LabelledSource) -> Iterator[Document]:
    folder = source.path if source.path.is_dir() else source.path.parent
    for file in files:
        if file.suffix.lower() == ".ann":
            if file.exists() and not _partner(file).is_file():
                raise UserError(f"its text is missing. Put {_partner(file).name} beside it.", file)
            yield _document(_partner(file).relative_to(folder).as_posix(), file, source)
        elif source.path.is_dir() and not _partner(file).is_file():
            source.note("texts left out because they have no .ann file", file.name)


def _partner(path: Path) -> Path:
    suffix = ".txt" if path.suffix.lower() == ".ann" else ".ann"
    return path.with_suffix(suffix.upper() if path.suffix.isupper() else suffix)


def _document(identifier: str, path: Path, source: LabelledSource) -> Document:
    mentions = []
    for number, line in enumerate(map(str.strip, read_lines(path, source.encoding)), 1):
        if match := _MENTION.fullmatch(line):
            mentions.append((number, match))
        elif _OTHER_ANNOTATION.match(line):
            source.note("relations, events, attributes and notes, which are not read")
        elif line:
            raise UserError("this is not a BRAT annotation such as `T1<tab>PEST 0 3<tab>褐飞虱`.", path, number)
    text = read_text(_partner(path), source.encoding)
    try:
        pieces = _pieces(text, mentions, path)
    except UserError as error:
        # BRAT counts a Windows line break as two characters, and other tools as one. The mentions' text tells.
        try:
            pieces = _pieces(text := text.replace("\n", "\r\n"), mentions, path)
        except UserError:
            raise error from None
    for mention in pieces:
        if len(mention) > 1:
            source.note("discontinuous mentions, read as one entity for each piece", mention[0].text)
    return checked_document(identifier, text, outermost((piece for mention in pieces for piece in mention), source))


def _pieces(text: str, mentions: list[tuple[int, re.Match[str]]], path: Path) -> list[list[Entity]]:
    """The stretches of each mention. Those that only white space parts, as at a line break, are joined."""
    found = []
    for number, match in mentions:
        spans: list[tuple[int, int]] = []
        for start, end in sorted(tuple(map(int, span.split())) for span in match[2].split(";")):
            is_joined = spans and not text[spans[-1][1] : start].strip()
            spans.append((spans.pop()[0] if is_joined else start, end))
        stated = (match[3] or "") if len(spans) == 1 else ""
        try:
            found.append([checked_entity(Entity(start, end, match[1], stated), text) for start, end in spans])
        except UserError as error:
            raise UserError(error.message, path, number) from None
    return found
