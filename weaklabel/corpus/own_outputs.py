"""Telling weaklabel's earlier outputs from the documents in a corpus folder."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

import pyarrow as pa

from weaklabel.errors import UserError
from weaklabel.io.tables import HEADINGS, TABLE_FORMATS, read_tables
from weaklabel.io.text_files import file_format
from weaklabel.progress import log

_COLUMNS = [set(columns) for columns in HEADINGS["own_outputs"].values()]
_NAME = re.compile(r".*\.bad\.jsonl|part-\d{7,}-[0-9a-f]{24}\.parquet")
# The file that marks the folder of a model or of a pipeline's run, and what it starts with.
_FOLDER_MARKS = {"model.json": b'"weaklabel-model"', "run.json": b'"weaklabel-run"'}
_RECORD_START = b'{"id": "'
_SAMPLE_RECORDS = 1000


def without_own_outputs(folder: Path, files: list[tuple[Path, str]], report: bool) -> list[tuple[Path, str]]:
    """Leave out of a folder's files those that weaklabel wrote, which would count the same text again."""
    if (folder / "_index.json").is_file():  # The user named a folder of shards itself.
        return files
    below = {parent for path, name in files for parent in path.parents[: name.count("/")]}
    marked = [parent for parent in below if _is_own_folder(parent)]
    own = [path for path, _ in files if any(map(path.is_relative_to, marked)) or _is_own_file(path)]
    if len(own) == len(files):
        message = f"the folder holds only weaklabel's own outputs, such as {own[0].name}. To read one, name it."
        raise UserError(message, folder)
    if own and report:
        shown = ", ".join(map(str, own[:3])) + (", ..." if len(own) > 3 else "")
        log.warning("Earlier outputs of weaklabel, not read: %d (%s). To read one, name it.", len(own), shown)
    skipped = set(own)
    return [file for file in files if file[0] not in skipped]


def _is_own_folder(folder: Path) -> bool:
    return any(mark in _start(folder / name) for name, mark in _FOLDER_MARKS.items())


def _is_own_file(path: Path) -> bool:
    if _NAME.fullmatch(path.name):
        return True
    # A file that cannot be read is not ours, and its reader says what is wrong with it.
    with suppress(UserError, OSError, ValueError, RecursionError, pa.ArrowException):
        if file_format(path) not in (".parquet", *TABLE_FORMATS):
            return _start(path).startswith(_RECORD_START) and _holds_results(path)
        return path.is_file() and _has_own_columns(_header(path.absolute(), path.stat().st_mtime_ns))
    return False


def _has_own_columns(names: frozenset[str]) -> bool:
    return any(columns <= names for columns in _COLUMNS)


@lru_cache(maxsize=4096)
def _header(path: Path, modified: int) -> frozenset[str]:
    """Cached until the file is `modified`: a command lists its corpus several times, and workbooks open slowly."""
    if file_format(path) == ".parquet":
        import pyarrow.parquet as pq

        return frozenset(pq.read_schema(path).names)
    return frozenset(next((cells for table in read_tables(path) for _, cells in table.rows), ()))


def _holds_results(path: Path) -> bool:
    """Our entities have a score or a canonical name, which those of a corpus that someone labelled lack."""
    with path.open("rb") as lines:
        for record in map(json.loads, islice(lines, _SAMPLE_RECORDS)):
            if not isinstance(record, dict):
                return False
            if list(record)[-2:] != ["text", "entities"] or not isinstance(record["entities"], list):
                return _has_own_columns(frozenset(record))
            for entity in record["entities"]:
                return isinstance(entity, dict) and ("score" in entity or "canonical" in entity)
    return True


def _start(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(100)
