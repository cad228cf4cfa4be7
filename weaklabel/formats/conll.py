"""CoNLL: a token and its tag on each line, and a blank line after each sentence."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import TextIO

from weaklabel.errors import UserError
from weaklabel.lexicon.types import type_name
from weaklabel.text.characters import is_chinese, to_codes
from weaklabel.text.decoding import read_lines
from weaklabel.text.document import Document, Entity

_TAG = re.compile(r"([BIMESUL])(?:[-_](.+))?|O|0", re.IGNORECASE)
_FIELD = re.compile(r"[^ \t]+")
_UNTYPED = "ENTITY"

Token = tuple[str, str, str]
"""The text, the tag's letter and its type."""


def read_conll(path: Path, encoding: str | None = None) -> Iterator[Document]:
    """Read BIO, BIOES, BMES or BILOU tags from the last column. An I with no B before it starts an entity."""
    tags: dict[str, tuple[str, str]] = {}
    for blank, block in groupby(enumerate(read_lines(path, encoding), 1), key=lambda row: not row[1].strip()):
        rows = (
            []
            if blank
            else [row for row in block if not row[1].startswith(("-DOCSTART-", "# ")) or _is_hash_token(row[1])]
        )
        tokens = []
        for number, line in rows:
            *fields, tag = _FIELD.findall(line)
            if not fields and line[0] not in " \t":  # Otherwise the token is a space.
                fields, tag = _split_at_comma(line, path, number)
            if tag not in tags:
                tags[tag] = _parse_tag(tag, path, number)
            tokens.append((fields[0] if fields else " ", *tags[tag]))
        if tokens:
            yield _document(f"{path.name}:{rows[0][0]}", tokens)


def write_conll(documents: Iterable[Document], file: TextIO) -> None:
    """One character on each line, with its BIO tag. Tabs and line breaks become spaces."""
    for document in documents:
        tags = ["O"] * len(document.text)
        for entity in document.entities:
            tags[entity.start : entity.end] = [f"I-{entity.label}"] * (entity.end - entity.start)
            tags[entity.start] = f"B-{entity.label}"
        characters = re.sub("[\t-\r\x1c-\x1e\x85\u2028\u2029]", " ", document.text)
        file.write("".join(f"{character}\t{tag}\n" for character, tag in zip(characters, tags, strict=True)) + "\n")


def _is_hash_token(line: str) -> bool:
    return line.startswith("# ") and bool(_TAG.fullmatch(line.split()[-1]))


def _split_at_comma(line: str, path: Path, number: int) -> tuple[list[str], str]:
    token, _, tag = line.strip().rpartition(",")
    if not token:
        raise UserError(
            f"{line[:40]!r} is not a token and a tag. Write both on each line, as in `松 B-PLANT`.", path, number
        )
    return [{'","': ",", '""""': '"'}.get(token, token)], tag


def _parse_tag(tag: str, path: Path, number: int) -> tuple[str, str]:
    if not (match := _TAG.fullmatch(tag)):
        raise UserError(f"{tag[:40]!r} is not a tag. The last column takes O, B-TYPE, I-, M-, E- or S-.", path, number)
    try:
        name = type_name(match[2] or _UNTYPED) if match[1] else "O"
    except UserError as error:
        raise UserError(error.message, path, number) from None
    return ("O", "") if name == "O" else (match[1].upper(), name)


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
