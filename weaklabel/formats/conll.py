"""CoNLL: a token and its tag on each line, and a blank line after each sentence."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from typing import TextIO

from weaklabel.document import Document
from weaklabel.errors import UserError
from weaklabel.formats.conll_columns import find_columns, find_header
from weaklabel.formats.reading import LabelledSource
from weaklabel.formats.tags import Tag, joined_document, named_tag
from weaklabel.formats.tokenizing import is_spaced_text, token_places
from weaklabel.text.characters import is_chinese, to_codes

_LINE_BREAKS = re.compile("[\t-\r\x1c-\x1e\x85\u2028\u2029]")
_WITH_POSITION = re.compile(r".[0-9]+")
_LONGEST_MEAN_WORD = 3

Token = tuple[str, Tag]
_BREAK: Token = "", ("", "")


def read_conll(lines: Iterable[str], source: LabelledSource) -> Iterator[Document]:
    """One document for each block of lines. Every line is seen before the column of tags is chosen."""
    distinct: dict[str, str] = {}
    body = [distinct.setdefault(line, line) for line in lines]  # Most lines recur, and are stored and parsed once.
    skipped = find_header(body)
    header, body = body[skipped - 1] if skipped else "", body[skipped:]
    tokens = _tokens(header, body, skipped, source)
    rows = ((number, token) for number, line in enumerate(body, skipped + 1) if (token := tokens[line]))
    words = [token[0] for token in tokens.values() if token and token is not _BREAK]
    in_words = any(len(word) > 1 for word in words) and is_spaced_text(" ".join(words))
    if any(" -X- _ " in line for line in body[:10]):
        _refuse_unsplit_chinese(words, [tokens[line] for line in body], source)
    # In the old scheme IOB1, an entity starts with I unless it touches another.
    all_tags = (token[1] for token in chain([_BREAK], map(tokens.get, body)) if token)
    starts_with_b = any(tag[0] == "B" and tag[1] != before[1] for before, tag in pairwise(all_tags))
    last = _BREAK[1]
    for blank, block in groupby(rows, key=lambda row: row[1] is _BREAK):
        if not blank:
            numbers, sentence = zip(*block, strict=True)
            texts, tags = zip(*sentence, strict=True)
            if starts_with_b and tags[0][1] == last[1] and last[0] in "BIM" and tags[0][0] in "IMEL":
                source.note("entities that a blank line cuts, read as two", f"line {numbers[0]}")
            last = tags[-1]
            yield joined_document(f"{source.path.name}:{numbers[0]}", texts, tags, in_words)


def write_conll(documents: Iterable[Document], file: TextIO) -> None:
    """A token, a tab and its BIO tag on each line. A tab or a line break in Chinese text becomes a space."""
    for document in documents:
        places = token_places(document.text, document.entities)
        tags = ["O"] * len(places)
        for entity in document.entities:
            first, stop = (bisect_left(places, (edge,)) for edge in (entity.start, entity.end))
            tags[first:stop] = [f"{'I' if at > first else 'B'}-{entity.label}" for at in range(first, stop)]
        text = _LINE_BREAKS.sub(" ", document.text)
        file.write("".join(f"{text[a:b]}\t{tag}\n" for (a, b), tag in zip(places, tags, strict=True)) + "\n")


def _tokens(header: str, body: list[str], skipped: int, source: LabelledSource) -> dict[str, Token | None]:
    """What each distinct line holds. None stands for a comment."""
    tokens: dict[str, Token | None] = dict.fromkeys(body)
    line = None
    try:
        columns = find_columns(header, tokens, source.tag_column, bool(source.tag_names))
        for line in tokens:
            if cells := columns.read(line):
                tokens[line] = (cells[0], named_tag(cells[1], source.tag_names)) if cells[0] else _BREAK
    except UserError as error:
        raise UserError(error.message, source.path, None if line is None else skipped + body.index(line) + 1) from None
    # The Weibo corpus and its imitators put each character's position in its word after it: 油0 松1.
    words = [token[0] for token in tokens.values() if token and token[0].strip()]
    if all(map(_WITH_POSITION.fullmatch, words)) and is_chinese(to_codes("".join(words))).any():
        return {line: (token[0][0], token[1]) if token and token[0] else token for line, token in tokens.items()}
    return tokens


def _refuse_unsplit_chinese(words: Sequence[str], tokens: Sequence[Token | None], source: LabelledSource) -> None:
    """Label Studio splits at spaces alone, so unless its text was segmented, a whole clause gets one tag."""
    chinese = {word for word in words if len(word) > 1 and is_chinese(to_codes(word)).any()}
    sentences = (list(block) for _, block in groupby(filter(None, tokens), key=lambda token: token is _BREAK))
    if (
        sum(map(len, chinese)) > _LONGEST_MEAN_WORD * len(chinese)
        or any(re.search("[，。；！？]", word) for word in chinese)
        or any(len(sentence) == 1 and sentence[0][0] in chinese for sentence in sentences)
    ):
        raise UserError(
            "Label Studio's CoNLL export splits text only at spaces, so it has lost where the Chinese entities start "
            "and end. Export the project as JSON instead.",
            source.path,
        )
