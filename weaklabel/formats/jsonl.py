"""JSONL: one document on each line, with its entities. Also the JSON records of other tools."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, repeat
from pathlib import Path
from typing import Any, TextIO

from weaklabel.document import Document, Entity
from weaklabel.errors import UserError

_encode = json.JSONEncoder(ensure_ascii=False).encode
_decode = json.JSONDecoder(strict=False).raw_decode
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")


def json_records(lines: Iterator[str], path: Path) -> Iterator[tuple[int, Any]]:
    """The values of a JSONL file or of a JSON list, each with the line on which it starts."""
    for number, line in enumerate(lines, 1):
        # JSONL streams. Only a file whose records run over several lines is read whole.
        whole = not line.strip() or (line.lstrip().startswith("{") and line.rstrip().endswith("}"))
        yield from _records(line if whole else "\n".join([line, *lines]), number, path)


def _records(text: str, line: int, path: Path) -> Iterator[tuple[int, Any]]:
    start = end = 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            record, end = _decode(text, start)
        except (ValueError, RecursionError):
            message = "the record that starts here is not valid JSON. Look for a missing quote, comma or bracket."
            raise UserError(message, path, line) from None
        yield line, record


def json_line(record: Mapping[str, Any]) -> str:
    # JSON leaves these as they are, but many programs take them for the end of a line.
    return _encode(record).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085") + "\n"


def write_jsonl(documents: Iterable[Document], file: TextIO, extras: Iterable[Mapping[str, Any]] = ()) -> None:
    """`extras` holds further keys for each document."""
    for document, extra in zip(documents, chain(extras, repeat({})), strict=False):
        entities = list(map(_values, document.entities))
        file.write(json_line({"id": document.id, **extra, "text": document.text, "entities": entities}))


def _values(entity: Entity) -> dict[str, Any]:
    values: dict[str, Any] = {"start": entity.start, "end": entity.end, "label": entity.label, "text": entity.text}
    if entity.score is not None:
        values["score"] = entity.score
    if entity.canonical:
        values["canonical"] = entity.canonical
    if entity.parts:
        values["parts"] = list(map(_values, entity.parts))
    return values
