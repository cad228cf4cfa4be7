"""Reading a labelled file of any format as documents."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from weaklabel.document import Document
from weaklabel.errors import UserError
from weaklabel.formats.conll import read_conll
from weaklabel.formats.doccano import from_doccano, is_doccano
from weaklabel.formats.jsonl import SHAPE, from_jsonl, json_records
from weaklabel.formats.label_studio import TaskReader, is_task
from weaklabel.io.outputs import PathLike
from weaklabel.io.tables import read_rows
from weaklabel.io.text_files import file_format, read_lines
from weaklabel.progress import log

_JSON = re.compile(r'\s*(\[\s*)?\{\s*"|\s*(\[|\{|\[\s*\{|\[\s*\])\s*$')
_OTHER_FILES = {
    ".zip": "this is an archive. Unpack it, and name the labelled file inside.",
    ".parquet": "labelled text is read from CoNLL or JSON. `weaklabel export` writes lattices in those formats.",
}


def read_labelled(path: PathLike, encoding: str | None = None, *, unreviewed: bool = False) -> Iterator[Document]:
    """The documents of a CoNLL, JSONL, doccano or Label Studio file, told apart by their content.

    A Label Studio task that nobody has reviewed is left out, or if `unreviewed` is read from its predictions.
    """
    path = Path(path)
    if file_format(path) in _OTHER_FILES:
        raise UserError(_OTHER_FILES[file_format(path)], path)
    lines = _sheet_lines(path) if file_format(path) == ".xlsx" else read_lines(path, encoding)
    top = list(islice(lines, 100))
    is_json = file_format(path) in (".json", ".jsonl") or _JSON.match(next(filter(str.strip, top), "")[:1000])
    lines, tasks = chain(top, lines), TaskReader(unreviewed)
    empty = True
    for document in _read_json(lines, path, tasks) if is_json else read_conll(lines, path):
        empty = False
        yield document
    for note, count in (+tasks.notes).items():
        log.info("%s: Label Studio tasks %s: %s.", path, note, f"{count:,}")
    if empty and tasks.notes:
        raise UserError("no task has been reviewed. Submit them in Label Studio, then export them as JSON.", path)
    if empty:
        raise UserError("the file holds no labelled text. Check that it is the right one.", path)


def _read_json(lines: Iterator[str], path: Path, tasks: TaskReader) -> Iterator[Document]:
    previous, count = 0, 0
    for line, record in json_records(lines, path):
        # Label Studio exports every task on one line.
        previous, count = line, count + 1 if line == previous else 1
        try:
            record = {key.strip().lower(): value for key, value in record.items()}
            read = tasks if is_task(record) else from_doccano if is_doccano(record) else from_jsonl
            place = f"{path.name}:{line}" + (f":{count}" if count > 1 else "")
            document = read(record, place if record.get("id") in (None, "") else record["id"])
        except (UserError, ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            message = str(error) if isinstance(error, UserError) else f"this is not a labelled document like {SHAPE}."
            raise UserError(f"record {count}: {message}" if count > 1 else message, path, line) from None
        if document:
            yield document


def _sheet_lines(path: Path) -> Iterator[str]:
    """CoNLL that was edited in a spreadsheet, with the blank lines that end its sentences."""
    previous = 0
    for number, cells in read_rows(path):
        yield from [""] * (number - previous - 1 if number > previous else 1)
        yield "\t".join(cells)
        previous = number


Labelled = PathLike | Iterable[Document]
"""A file that `import` reads, or documents."""


def as_documents(source: Labelled, encoding: str | None = None) -> list[Document]:
    return list(read_labelled(source, encoding) if isinstance(source, str | os.PathLike) else source)
