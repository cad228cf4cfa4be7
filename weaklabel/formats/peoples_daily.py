"""Text tagged `word/POS` in the manner of Peking University's People's Daily corpus."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from weaklabel.document import Document, Entity
from weaklabel.errors import UserError
from weaklabel.io.text_files import read_lines

_TYPES = {"nr": "PERSON", "nrf": "PERSON", "nrg": "PERSON", "ns": "PLACE", "nt": "ORGANISATION"}
# Some releases put `[` before a compound and its tag after it, and pinyin after a word: [中央/n 乐团{yue4}/n]nt.
_WORD = re.compile(r"(\[)?(.+?)(?:\{\w+\})?/([A-Za-z]+)\d?(?:\]/?([A-Za-z]+))?")
_LINE_NUMBER = re.compile(r"\s*\d{8}-\d\d-\d{3}-\d{3}/m")


def is_peoples_daily(path: Path, encoding: str | None = None) -> bool:
    """Whether the first line with text consists of tagged words."""
    first = next((line.split() for line in read_lines(path, encoding) if line.strip()), [""])
    return all(map(_WORD.fullmatch, first))


def read_peoples_daily(path: Path, encoding: str | None = None) -> Iterator[Document]:
    """One document for each line, with its people, places and organisations."""
    for number, line in enumerate(read_lines(path, encoding), 1):
        words = []
        for field in (line[start.end() :] if (start := _LINE_NUMBER.match(line)) else line).split():
            if not (match := _WORD.fullmatch(field)):
                raise UserError(f"{field[:40]!r} is not a word with its tag. Write it as in `北京/ns`.", path, number)
            words.append(match)
        if words:
            edges = list(accumulate((len(word[2]) for word in words), initial=0))
            text = "".join(word[2] for word in words)
            spans = [(edges[first], edges[stop], name) for first, stop, name in _names(words)]
            yield Document(f"{path.name}:{number}", text, tuple(Entity(a, b, name, text[a:b]) for a, b, name in spans))


def _names(words: list[re.Match[str]]) -> list[tuple[int, int, str]]:
    """Each entity's first word, the word after its last, and its type."""
    types = [_TYPES.get(word[3], "") for word in words]
    names: list[tuple[int, int, str]] = []
    opened = None
    for index, word in enumerate(words):
        # Surname and given name are two words. Lists of people have nothing between one person and the next.
        after_lone_name = names[-1:] == [(index - 1, index, "PERSON")]
        longest_surname = 1 if types[index + 1 : index + 2] == ["PERSON"] else 2
        if types[index] == "PERSON" and after_lone_name and len(words[index - 1][2]) <= longest_surname:
            names[-1] = index - 1, index + 1, "PERSON"
        elif types[index]:
            names.append((index, index + 1, types[index]))
        opened = index if word[1] else opened
        if word[4] in _TYPES and opened is not None:
            while names and names[-1][1] > opened:
                names.pop()
            names.append((opened, index + 1, _TYPES[word[4]]))
        opened = None if word[4] else opened
    return names
