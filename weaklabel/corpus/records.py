"""The documents in one file, whatever its format."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from weaklabel.corpus import cnki
from weaklabel.errors import UserError
from weaklabel.io.delimited import HEADER_SEARCH_ROWS, Row, split_rows
from weaklabel.io.tables import (
    HEADINGS,
    TABLE_FORMATS,
    WORKBOOK_FORMATS,
    find_column,
    is_filled,
    read_tables,
    split_header,
)
from weaklabel.io.text_files import STDIN, file_format, open_bytes, read_line_blocks
from weaklabel.limits import MAX_DOCUMENT_LENGTH
from weaklabel.progress import log

# An id, the text, then the kept columns.
Record = tuple[str, ...]

_JSON_FORMATS = (".jsonl", ".ndjson", ".json")
FORMATS = (".txt", ".jsonl", ".ndjson", ".parquet", ".enw", ".net", ".ris", *TABLE_FORMATS)

_TEXT_NAMES, _ID_NAMES = HEADINGS["corpus"]["text"], HEADINGS["corpus"]["id"]


@dataclass
class RecordReader:
    """Reads the files of one pass over a corpus."""

    text_column: str | None
    encoding: str | None
    keep: Sequence[str]
    on_bad: Callable[[UserError, str], None] | None
    duplicates: cnki.Duplicates = field(default_factory=cnki.Duplicates)

    def read(self, path: Path, name: str) -> Iterator[Record]:
        """Yield a file's documents. `name` stands for the file in default ids."""
        suffix = file_format(path)
        if suffix == ".parquet":
            return self._parquet(path, name)
        if suffix in TABLE_FORMATS:
            return self._tables(path, name)
        lines = chain.from_iterable(read_line_blocks(path, self.encoding, lenient=self.on_bad is not None))
        if suffix in _JSON_FORMATS:
            return self._jsonl(lines, path, name)
        head = list(islice(lines, 2 * HEADER_SEARCH_ROWS))
        top, lines = [line for line in head if line.strip()], chain(head, lines)
        if style := cnki.tagged_style(top):
            return self._rows((1, cnki.TAGGED_HEADER), cnki.tagged_rows(lines, style), path, name)
        if top and str(path) == STDIN and top[0].lstrip().startswith('{"'):
            return self._jsonl(lines, path, name)
        # Excel saves a table as tab-separated .txt.
        if top and "\t" in top[0] and all(len(cell) < 30 for cell in top[0].split("\t")):
            header, rows = split_header(split_rows(top[:1], ".tsv"), self._is_heading)
            if header and self._text_columns(header[1]):
                header, rows = split_header(split_rows(lines, ".tsv", self._is_heading), self._is_heading)
                assert header is not None
                return self._rows(header, rows, path, name)
        return self._plain(lines, path, name)

    def columns(self, header: Sequence[str], path: Path | None, line: int | None = None) -> list[int | None]:
        """Return the positions of the id (None if there is none), the text and the kept columns."""
        text = find_column(header, self._text_names)
        if text is None:
            raise self._no_column(self.text_column or "text", "--text-column", header, path, line)
        return [find_column(header, _ID_NAMES), text, *self._kept_columns(header, path, line)]

    def record(
        self, values: Sequence[Any], columns: Sequence[int | None], path: Path | None, name: str, line: int
    ) -> Iterator[Record]:
        """Yield the document in a row of typed values, unless it is refused."""
        identifier, *rest = ("" if column is None else _as_text(values[column]) for column in columns)
        return self._checked((identifier or f"{name}:{line}", *rest), path, line)

    @property
    def _text_names(self) -> Sequence[str]:
        return (self.text_column,) if self.text_column else _TEXT_NAMES

    def _is_heading(self, cell: str) -> bool:
        return find_column([cell], (*self._text_names, *_ID_NAMES, *self.keep)) is not None or cnki.is_heading(cell)

    def _text_columns(self, header: Sequence[str]) -> list[int]:
        if not self.text_column and (columns := cnki.text_columns(header)) and find_column(header, ["text"]) is None:
            return columns
        column = find_column(header, self._text_names)
        return [] if column is None else [column]

    def _kept_columns(self, header: Sequence[str], path: Path | None, line: int | None) -> list[int]:
        columns = []
        for name in self.keep:
            if (column := find_column(header, [name])) is None:
                raise self._no_column(name, "--keep", header, path, line)
            columns.append(column)
        return columns

    @staticmethod
    def _no_column(name: str, option: str, header: Sequence[str], path: Path | None, line: int | None) -> UserError:
        found = ", ".join(repr(cell[:20]) for cell in header[:20] if cell.strip()) or "none"
        return UserError(f"no column is named {name!r} (found: {found}). Name a column with {option}.", path, line)

    def _refuse(self, message: str, path: Path | None, line: int, raw: str) -> None:
        error = UserError(message if path else f"row {line}: {message}", path, line)
        if self.on_bad is None:
            raise error
        self.on_bad(error, raw.encode("utf-8", "backslashreplace").decode())

    def _checked(self, document: Record, path: Path | None, line: int, raw: str = "") -> Iterator[Record]:
        if len(document[1]) > MAX_DOCUMENT_LENGTH:
            message = f"the text is longer than the limit of {MAX_DOCUMENT_LENGTH:,} characters. Split it."
            self._refuse(message, path, line, raw or document[1])
        elif all(map(_is_whole, document)):
            yield document
        else:
            message = "the text holds a damaged character (bad bytes, or a lone surrogate). Retype or remove it."
            self._refuse(message, path, line, raw or "\t".join(document))

    def _plain(self, lines: Iterator[str], path: Path, name: str) -> Iterator[Record]:
        if self.keep:
            raise UserError(f"plain text has no column {self.keep[0]!r} to keep. Use a table, or drop --keep.", path)
        if self.on_bad is None:  # Strict decoding has already checked these lines.
            return ((f"{name}:{number}", line) for number, line in enumerate(lines, 1) if line and not line.isspace())
        checked = (
            self._checked((f"{name}:{n}", line), path, n, line) for n, line in enumerate(lines, 1) if line.strip()
        )
        return chain.from_iterable(checked)

    def _jsonl(self, lines: Iterator[str], path: Path, name: str) -> Iterator[Record]:
        keys: list[str] | None = None
        columns: list[int | None] = []
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line.lstrip("\ufeff"), strict=False)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                message = 'this is not a JSON object. Write one {"text": "..."} on each line, with no [ ] around them.'
                self._refuse(message, path, number, line)
                continue
            try:
                if list(record) != keys:
                    columns, keys = self.columns(list(record), path, number), list(record)
            except UserError as error:
                self._refuse(error.message, path, number, line)
                continue
            values = list(record.values())
            identifier, text, *kept = (None if column is None else values[column] for column in columns)
            if isinstance(text, str):
                document = (_as_text(identifier) or f"{name}:{number}", text, *map(_as_text, kept))
                yield from self._checked(document, path, number, line)
            else:
                self._refuse("the text is not a string. Put it in double quotes.", path, number, line)

    def _parquet(self, path: Path, name: str) -> Iterator[Record]:
        import pyarrow.parquet as pq

        with open_bytes(path) as stream:
            try:
                file = pq.ParquetFile(stream)
                header = file.schema_arrow.names
                columns = self.columns(header, path)
                used = sorted({column for column in columns if column is not None})
                columns = [None if column is None else used.index(column) for column in columns]
                batches = file.iter_batches(1024, columns=[header[column] for column in used])
                rows = (row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))
                for number, row in enumerate(rows, 1):
                    yield from self.record(row, columns, path, name, number)
            except (pa.ArrowException, OSError, ValueError, IndexError, OverflowError) as error:
                raise UserError("the Parquet file is damaged or cut short. Write or copy it again.", path) from error

    def _tables(self, path: Path, name: str) -> Iterator[Record]:
        found, skipped = 0, []
        for table in read_tables(path, self.encoding, self._is_heading, lenient=self.on_bad is not None):
            header, rows = split_header(table.rows, self._is_heading)
            if header and self._text_columns(header[1]):
                yield from self._rows(header, rows, path, f"{name}:{table.sheet}" if found else name)
                found += 1
            elif top := ([header] if header else list(islice(rows, 5))):
                skipped.append((table.sheet, max(top, key=lambda row: sum(map(bool, row[1])))))
        for sheet, (line, cells) in skipped:
            if not found:
                raise self._no_column(self.text_column or "text", "--text-column", cells, path, line)
            log.warning("%s: sheet %r has no text column and was not read.", path, sheet)

    def _rows(self, header_row: Row, rows: Iterator[Row], path: Path, name: str) -> Iterator[Record]:
        header: list[str] = []
        is_cnki = bool(cnki.text_columns(header_row[1])) and find_column(header_row[1], ["text"]) is None
        is_workbook = file_format(path) in WORKBOOK_FORMATS
        for number, cells in chain([header_row], filter(is_filled, rows)):
            # CNKI heads each kind of record anew, and files joined together repeat their header.
            if not header or cells == header or (is_cnki and cnki.text_columns(cells)):
                header, texts = cells, self._text_columns(cells)
                id_column, kept = find_column(header, _ID_NAMES), self._kept_columns(header, path, number)
                if not texts:
                    raise self._no_column(self.text_column or "text", "--text-column", header, path, number)
                continue
            if not is_workbook and (len(cells) <= max(texts) or is_filled((number, cells[len(header) :]))):
                message = f"the row has {len(cells)} cells and the header {len(header)}. "
                self._refuse(
                    message + "Put quotes around text that holds the separator.", path, number, "\t".join(cells)
                )
                continue
            cells += [""] * (len(header) - len(cells))
            text = "\n".join(cells[column] for column in texts if cells[column])
            identifier = (id_column is not None and cells[id_column].strip()) or f"{name}:{number}"
            if not (is_cnki and text and self.duplicates.is_repeat(text, identifier)):
                yield from self._checked((identifier, text, *(cells[column] for column in kept)), path, number)


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    if isinstance(value, float) and value.is_integer():  # pandas turns whole numbers beside a gap into floats.
        return str(int(value))
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else str(value)


def _is_whole(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True
