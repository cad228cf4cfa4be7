"""Which columns of a corpus hold the id, the text and what the user keeps."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from weaklabel.corpus import bibliography
from weaklabel.errors import UserError
from weaklabel.io.tables import HEADINGS, find_column, quoted
from weaklabel.progress import log

_TEXT, _ID, _ABSTRACT, _TITLE = (HEADINGS["corpus"][role] for role in ("text", "id", "abstract", "title"))
_FULL_TEXT = [name for name in _TEXT if name not in _ABSTRACT]


class Columns(NamedTuple):
    """Positions in a header."""

    id: int | None
    text: int
    kept: list[int]


@dataclass
class ColumnChooser:
    """Reads the headers of one pass over a corpus."""

    text_column: str | None
    keep: Sequence[str]
    _reported: bool = False

    def is_heading(self, cell: str) -> bool:
        """Tell whether a cell names a column that may be wanted."""
        return find_column([cell], (*self._text_names, *_ID, *self.keep)) is not None or bibliography.is_heading(cell)

    def is_export(self, header: Sequence[str]) -> bool:
        """Tell whether this is the header of a bibliographic export."""
        return bool(bibliography.text_columns(header)) and find_column(header, ["text"]) is None

    def has_text(self, header: Sequence[str]) -> bool:
        """Tell whether a header names a text column."""
        return bool(self._text_columns(header, joined=True))

    def choose(
        self, header: Sequence[str], path: Path | None, line: int | None, joined: bool = True
    ) -> tuple[int | None, list[int], list[int]]:
        """Return the positions of the id (or None), the text and the kept columns.

        If `joined`, the text of a bibliographic export is in two columns: the title and the abstract.
        """
        if not (texts := self._text_columns(header, joined)):
            raise self.no_text(header, path, line)
        kept = []
        for name in self.keep:
            if (column := find_column(header, [name])) is None:
                raise _no_column(name, "--keep", header, path, line)
            kept.append(column)
        if not self.text_column and find_column(header, ["text"]) is None:
            self._check_other_texts(header, texts, kept, path, line)
        return find_column(header, _ID), texts, kept

    def columns(self, header: Sequence[str], path: Path | None, line: int | None = None) -> Columns:
        """As `choose`, for rows whose text is never joined from two columns."""
        identifier, [text], kept = self.choose(header, path, line, joined=False)
        return Columns(identifier, text, kept)

    def no_text(self, header: Sequence[str], path: Path | None, line: int | None) -> UserError:
        """The error for a header that names no text column."""
        return _no_column(self.text_column or "text", "--text-column", header, path, line)

    @property
    def _text_names(self) -> Sequence[str]:
        return (self.text_column,) if self.text_column else _TEXT

    def _text_columns(self, header: Sequence[str], joined: bool) -> list[int]:
        if joined and not self.text_column and self.is_export(header):
            return bibliography.text_columns(header)
        column = find_column(header, self._text_names)
        return [] if column is None else [column]

    def _check_other_texts(
        self, header: Sequence[str], texts: list[int], kept: list[int], path: Path | None, line: int | None
    ) -> None:
        """Refuse to read an abstract in place of the full text beside it, and name other text that is not read."""
        chosen = [header[at] for at in texts]
        others = [cell for at, cell in enumerate(header) if at not in (*texts, *kept)]
        if find_column(chosen, _FULL_TEXT) is None and (full := find_column(others, _FULL_TEXT)) is not None:
            message = f"the text may be in {quoted(chosen)} or in {others[full]!r}. Choose one with --text-column."
            raise UserError(message, path, line)
        unread = [
            cell
            for cell in others
            if find_column([cell], (*_TEXT, *_TITLE)) is not None or bibliography.is_heading(cell)
        ]
        if unread and not self._reported:
            self._reported = True
            message = "%s: the text is read from %s, not from %s. Choose another column with --text-column."
            log.info(message, path or "The table", quoted(chosen), quoted(unread))


def _no_column(name: str, option: str, header: Sequence[str], path: Path | None, line: int | None) -> UserError:
    found = quoted(header) or "none"
    return UserError(f"no column is named {name!r} (found: {found}). Name a column with {option}.", path, line)
