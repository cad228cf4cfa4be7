"""Reading a labelled file of any format as documents."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from weaklabel.document import Document
from weaklabel.errors import UserError, damage_errors
from weaklabel.formats.brat import brat_files, read_brat
from weaklabel.formats.conll import read_conll
from weaklabel.formats.json_documents import SHAPE, folded_keys, from_jsonl
from weaklabel.formats.label_studio import TaskReader, is_task
from weaklabel.formats.pubtator import is_pubtator, read_pubtator
from weaklabel.formats.reading import LabelledSource
from weaklabel.formats.sentence_lines import read_sentence_lines, sentence_mark
from weaklabel.io.json_records import json_records
from weaklabel.io.outputs import PathLike
from weaklabel.io.parquet import open_parquet, read_batches
from weaklabel.io.tables import read_rows
from weaklabel.io.text_files import file_format, open_bytes, read_lines

_JSON = re.compile(r'\s*(\[\s*)?\{\s*"|\s*(\[|\{|\[\s*\{|\[\s*\])\s*$')


def read_labelled(
    path: PathLike,
    encoding: str | None = None,
    *,
    unreviewed: bool = False,
    tag_column: str | int | None = None,
    tag_names: Sequence[str] = (),
) -> Iterator[Document]:
    """The documents of a CoNLL, JSON, BRAT or PubTator file, or of an annotation tool's export, told by their content.

    A Label Studio task that nobody has reviewed is left out, or if `unreviewed` is read from its predictions.
    `tag_column` settles which column or key holds the labels, and `tag_names` names tags that are written as numbers.
    """
    source = LabelledSource(Path(path), encoding, None if tag_column is None else str(tag_column), tag_names)
    empty = True
    for document in _documents(source, unreviewed):
        empty = False
        yield document
    source.report()
    if empty and source.path.is_dir():
        raise UserError("this folder holds no BRAT .ann files. Name one labelled file in it.", source.path)
    if empty and source.notes:
        raise UserError(
            "no task has been reviewed. Submit them in Label Studio, then export them as JSON.", source.path
        )
    if empty:
        raise UserError("the file holds no labelled text. Check that it is the right one.", source.path)


def labelled_inputs(path: PathLike) -> list[Path]:
    """The files that `read_labelled` reads."""
    return brat_files(Path(path)) or [Path(path)]


def _documents(source: LabelledSource, unreviewed: bool) -> Iterator[Document]:
    path, suffix = source.path, file_format(source.path)
    if (files := brat_files(path)) or path.is_dir():
        return read_brat(files, source)
    if suffix == ".zip":
        raise UserError("this is an archive. Unpack it, and name the labelled file inside.", path)
    if suffix == ".parquet":
        return _read_records(_parquet_records(source), source, unreviewed)
    lines = _sheet_lines(path) if suffix == ".xlsx" else read_lines(path, source.encoding)
    top = list(islice(lines, 100))
    lines = chain(top, lines)
    if suffix in (".json", ".jsonl") or _JSON.match(next(filter(str.strip, top), "")[:1000]):
        return _read_records(json_records(lines, path), source, unreviewed)
    if is_pubtator(top):
        return read_pubtator(lines, source)
    if mark := sentence_mark(top):
        return read_sentence_lines(lines, mark, source)
    return read_conll(lines, source)


def _parquet_records(source: LabelledSource) -> Iterator[tuple[int, Any]]:
    """The rows of a Hugging Face dataset, whose metadata names its tags."""
    with open_bytes(source.path) as stream, damage_errors("the Parquet file is damaged. Copy it again.", source.path):
        schema = open_parquet(stream).schema_arrow
        if "offset_map" in schema.names:
            raise UserError("these are lattices. `weaklabel export` writes them as a labelled file.", source.path)
        features = json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
        names = {key: kind.get("feature", {}).get("names") for key, kind in features.items() if isinstance(kind, dict)}
        rows = (row for batch in read_batches([source.path]) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            yield number, row | {key: [tags[tag] for tag in row[key]] for key, tags in names.items() if tags}


def _read_records(records: Iterator[tuple[int, Any]], source: LabelledSource, unreviewed: bool) -> Iterator[Document]:
    path, tasks = source.path, TaskReader(source, unreviewed)
    previous, count = 0, 0
    for line, record in records:
        # Label Studio exports every task on one line.
        previous, count = line, count + 1 if line == previous else 1
        try:
            record = folded_keys(record)
            read = tasks if is_task(record) else partial(from_jsonl, source=source)
            place = f"{path.name}:{line}" + (f":{count}" if count > 1 else "")
            document = read(record, place if record.get("id") in (None, "") else record["id"])
        except (UserError, ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            message = str(error) if isinstance(error, UserError) else f"this is not a labelled document like {SHAPE}."
            raise UserError(f"record {count}: {message}" if count > 1 else message, path, line) from None
        if document:
            yield document
    tasks.check_kinds()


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
