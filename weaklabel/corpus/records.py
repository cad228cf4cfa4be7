"""The documents in one file, whatever its format."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from weaklabel.corpus import bibliography
from weaklabel.corpus.columns import ColumnChooser, Columns
from weaklabel.corpus.paragraphs import is_wrapped, paragraphs
from weaklabel.errors import UserError
from weaklabel.io.delimited import HEADER_SEARCH_ROWS, split_table
from weaklabel.io.tables import (
    TABLE_FORMATS,
    TITLE_ROWS,
    WORKBOOK_FORMATS,
    HeadedRows,
    as_text,
    filled_cells,
    is_filled,
    read_tables,
    report_titles,
    split_header,
)
from weaklabel.io.text_files import STDIN, file_format, open_bytes, read_line_blocks, read_text
from weaklabel.io.workbooks import UNCALCULATED, UNCALCULATED_MESSAGE
from weaklabel.limits import MAX_DOCUMENT_LENGTH
from weaklabel.progress import log

# An id, the text, then the kept columns.
Record = tuple[str, ...]

_JSON_FORMATS = (".jsonl", ".ndjson", ".json")
COLUMN_FORMATS = (*_JSON_FORMATS, ".parquet", *TABLE_FORMATS)
FORMATS = (".txt", ".jsonl", ".ndjson", ".parquet", ".enw", ".net", ".ris", ".nbib", ".ciw", *TABLE_FORMATS)
_HEADER_LENGTH = 2000


@dataclass
class RecordReader:
    """Reads the files of one pass over a corpus."""

    chooser: ColumnChooser
    encoding: str | None
    unit: str
    on_bad: Callable[[UserError, str], None] | None
    has_columns: bool
    """Whether the corpus has a file in one of `COLUMN_FORMATS`, which `--text-column` may be meant for."""
    duplicates: bibliography.Duplicates = field(default_factory=bibliography.Duplicates)
    _warned_of_wrapping: bool = False

    def read(self, path: Path, name: str) -> Iterator[Record]:
        """Yield a file's documents. `name` stands for the file in default ids."""
        suffix, lenient = file_format(path), self.on_bad is not None
        if suffix == ".parquet":
            return self._parquet(path, name)
        if suffix in TABLE_FORMATS:
            return self._tables(path, name)
        lines: Iterator[str] = chain.from_iterable(read_line_blocks(path, self.encoding, lenient=lenient))
        if suffix in _JSON_FORMATS:
            return self._jsonl(lines, path, name)
        if self.unit == "file":
            lines = iter(read_text(path, self.encoding, lenient=lenient).split("\n"))
        head = list(islice(lines, 2 * HEADER_SEARCH_ROWS))
        top, lines = [line for line in head if line.strip()], chain(head, lines)
        if style := bibliography.tagged_style(top):
            records = bibliography.tagged_rows(lines, style, path)
            return self._rows(HeadedRows([], (1, bibliography.TAGGED_HEADER), records), path, name)
        if top and str(path) == STDIN and top[0].lstrip().startswith('{"'):
            return self._jsonl(lines, path, name)
        if self._starts_table(top[: TITLE_ROWS + 1]):
            is_heading = self.chooser.is_heading
            return self._rows(split_header(split_table(lines, ".tsv", is_heading).rows, is_heading), path, name)
        self._check_plain(top, path)
        return self._plain(lines, path, name)

    def record(
        self,
        values: Sequence[Any] | dict[int, Any],
        columns: Columns,
        path: Path | None,
        name: str,
        line: int,
        raw: str = "",
    ) -> Iterator[Record]:
        """Yield the document in a row of typed values, unless it is refused. `raw` is the row as it was written."""
        identifier, text = None if columns.id is None else values[columns.id], values[columns.text]
        if isinstance(text, list | tuple | dict | np.ndarray):
            self._refuse("the text is a list or a record, not a string. Join its parts.", path, line, as_text(text))
            return
        document = (
            as_text(identifier) or f"{name}:{line}",
            as_text(text),
            *(as_text(values[at]) for at in columns.kept),
        )
        yield from self._checked(document, path, line, raw)

    def _starts_table(self, lines: list[str]) -> bool:
        """Excel saves a table as .txt too. It takes a header to tell that from plain text."""
        is_heading = self.chooser.is_heading
        table = split_table([line[:_HEADER_LENGTH] for line in lines], ".tsv", is_heading)
        _, header, _ = split_header(table.rows, is_heading)
        if not header or not self.chooser.has_text(header[1]):
            return False
        if self.chooser.text_column or sum(map(is_heading, header[1])) > 1:
            return True
        return table.separator == "\t" and all(len(cell) < 30 for cell in header[1])

    def _check_plain(self, top: list[str], path: Path) -> None:
        if keep := self.chooser.keep:
            raise UserError(f"plain text has no column {keep[0]!r} to keep. Use a table, or drop --keep.", path)
        if (column := self.chooser.text_column) and top and (not self.has_columns or "\t" in top[0]):
            raise UserError(f"no column is named {column!r}. Add a header that names it, or drop --text-column.", path)
        if self.unit == "line" and not self._warned_of_wrapping and is_wrapped(top):
            self._warned_of_wrapping = True
            message = "%s: the lines look wrapped, yet each is read as a document. Join them with --unit paragraph."
            log.warning(message, path)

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
        elif any(UNCALCULATED in value for value in document) and file_format(path or "") in WORKBOOK_FORMATS:
            self._refuse(UNCALCULATED_MESSAGE, path, line, "\t".join(document).replace(UNCALCULATED, ""))
        else:
            message = "the text holds a damaged character (bad bytes, or a lone surrogate). Retype or remove it."
            self._refuse(message, path, line, raw or "\t".join(document))

    def _plain(self, lines: Iterator[str], path: Path, name: str) -> Iterator[Record]:
        if self.unit == "file":
            text = "\n".join(lines)
            return self._checked((name, text), path, 1) if text.strip() else iter(())
        if self.unit == "line" and self.on_bad is None:  # Strict decoding has already checked these lines.
            return ((f"{name}:{number}", line) for number, line in enumerate(lines, 1) if line and not line.isspace())
        texts = paragraphs(lines) if self.unit == "paragraph" else enumerate(lines, 1)
        return chain.from_iterable(
            self._checked((f"{name}:{n}", text), path, n, text) for n, text in texts if text.strip()
        )

    def _jsonl(self, lines: Iterator[str], path: Path, name: str) -> Iterator[Record]:
        keys: list[str] | None = None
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
                    columns, keys = self.chooser.columns(list(record), path, number), list(record)
            except UserError as error:
                self._refuse(error.message, path, number, line)
                continue
            values = list(record.values())
            if isinstance(values[columns.text], str):
                yield from self.record(values, columns, path, name, number, line)
            else:
                self._refuse("the text is not a string. Put it in double quotes.", path, number, line)

    def _parquet(self, path: Path, name: str) -> Iterator[Record]:
        import pyarrow.parquet as pq

        with open_bytes(path) as stream:
            try:
                file = pq.ParquetFile(stream)
                header = file.schema_arrow.names
                columns = self.chooser.columns(header, path)
                used = sorted({columns.text, *columns.kept, columns.text if columns.id is None else columns.id})
                batches = file.iter_batches(1024, columns=[header[column] for column in used])
                rows = (
                    dict(zip(used, row, strict=True))
                    for batch in batches
                    for row in zip(*batch.to_pydict().values(), strict=True)
                )
                for number, row in enumerate(rows, 1):
                    yield from self.record(row, columns, path, name, number)
            except (pa.ArrowException, OSError, ValueError, IndexError, OverflowError) as error:
                raise UserError("the Parquet file is damaged or cut short. Write or copy it again.", path) from error

    def _tables(self, path: Path, name: str) -> Iterator[Record]:
        found, skipped, is_heading = 0, [], self.chooser.is_heading
        for table in read_tables(path, self.encoding, is_heading, lenient=self.on_bad is not None):
            _, header, rows = headed = split_header(table.rows, is_heading)
            if header and self.chooser.has_text(header[1]):
                yield from self._rows(headed, path, f"{name}:{table.sheet}" if found else name)
                found += 1
            elif top := ([header] if header else list(islice(rows, 5))):
                skipped.append((table.sheet, max(top, key=lambda row: sum(map(bool, row[1])))))
        for sheet, (line, cells) in skipped:
            if not found:
                raise self.chooser.no_text(cells, path, line)
            log.warning("%s: sheet %r has no text column and was not read.", path, sheet)

    def _rows(self, table: HeadedRows, path: Path, name: str) -> Iterator[Record]:
        assert table.header is not None
        # Rows above the header that fill all of its columns come from a file without one, joined to this.
        width = max(len(filled_cells(table.header[1])), 2)
        above = [row for row in table.above if len(filled_cells(row[1])) == width]
        report_titles([row for row in table.above if row not in above], path)
        header: list[str] = []
        is_export = self.chooser.is_export(table.header[1])
        is_workbook = file_format(path) in WORKBOOK_FORMATS
        for number, cells in chain([table.header], above, filter(is_filled, table.below)):
            # CNKI heads each kind of record anew, and files joined together repeat their header.
            if not header or cells == header or (is_export and bibliography.text_columns(cells)):
                header = cells
                id_column, texts, kept = self.chooser.choose(header, path, number)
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
            if not (is_export and text and self.duplicates.is_repeat(text, identifier)):
                yield from self._checked((identifier, text, *(cells[column] for column in kept)), path, number)


def _is_whole(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True
