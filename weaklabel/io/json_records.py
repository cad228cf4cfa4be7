"""The records of a JSONL file or of a JSON list."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from weaklabel.errors import UserError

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
