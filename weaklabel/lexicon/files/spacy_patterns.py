"""The patterns of spaCy's entity ruler, as a word list."""

from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from weaklabel.errors import UserError
from weaklabel.io.delimited import Row
from weaklabel.io.json_records import json_records
from weaklabel.io.text_files import read_lines
from weaklabel.lexicon.files.layout import DEFAULT_COLUMNS, Sheet
from weaklabel.lexicon.files.raw_names import has_chinese
from weaklabel.progress import log

PATTERN_FORMATS = (".jsonl", ".ndjson", ".json")

_TEXT_KEYS = {"ORTH", "TEXT", "LOWER", "NORM", "LEMMA"}
_MAX_SPELLINGS = 10_000
_SHAPE = 'Write one {"label": "PEST", "pattern": "aphid"} on each line.'


def pattern_sheet(path: Path, encoding: str | None) -> Sheet:
    """A row for each string that a pattern stands for. The pattern's `id` is its canonical name."""
    rows: list[Row] = []
    unread = []
    for line, record in json_records(read_lines(path, encoding), path):
        fields = record if isinstance(record, dict) else {}
        label, pattern = fields.get("label"), fields.get("pattern")
        if not (label and isinstance(label, str)) or not isinstance(pattern, str | list):
            raise UserError(f"this is not a spaCy pattern. {_SHAPE}", path, line)
        terms = [pattern] if isinstance(pattern, str) else _spellings(pattern)
        rows += [(line, [" ".join(term.split()), label, str(fields.get("id") or "")]) for term in terms]
        unread += [] if terms else [line]
    if unread:
        message = "%s, line %d: token patterns that are more than fixed words, not read: %d. Write them as --rules."
        log.warning(message, path, unread[0], len(unread))
    return Sheet(rows, DEFAULT_COLUMNS, "", exact=True)


def _spellings(tokens: list[Any]) -> list[str]:
    """Every string that a token pattern matches, or none if it asks for more than words."""
    choices = [_words(token) for token in tokens]
    if prod(map(len, choices)) > _MAX_SPELLINGS:
        return []
    return list(dict.fromkeys(filter(None, map(_joined, product(*choices)))))


def _words(token: Any) -> list[str]:
    """The words that one token may be, with an empty one if it is optional."""
    tests = {key.upper(): value for key, value in token.items()} if isinstance(token, dict) else {}
    operator = tests.pop("OP", None)
    if len(tests) != 1 or not tests.keys() <= _TEXT_KEYS or operator not in (None, "?"):
        return []
    [value] = tests.values()
    words = value["IN"] if isinstance(value, dict) and list(value) == ["IN"] else [value]
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        return []
    return [*words, ""] if operator else words


def _joined(words: tuple[str, ...]) -> str:
    """Tokens as they stand in text: with spaces, except in Chinese, around a hyphen and before a comma or 's."""
    text = ""
    for word in filter(None, words):
        touches = has_chinese(text[-1:] + word[0]) or "-" in (text[-1:], word) or word[0] in ",'’"
        text += word if touches or not text else f" {word}"
    return text
