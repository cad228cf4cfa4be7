"""What commands show: messages on standard error, tables on standard output."""

from __future__ import annotations

import json
import logging
import sys
import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from weaklabel.report.pages import Page

_SECONDS_BETWEEN_LINES = 20


class Messages(logging.Handler):
    """Prints log records. Progress rewrites one line in a terminal, and is thinned out in a file."""

    def __init__(self) -> None:
        super().__init__()
        self._width = 0
        self._shown = ("", 0.0)

    def emit(self, record: logging.LogRecord) -> None:
        text = record.getMessage()
        if not getattr(record, "transient", False):
            self.clear()
            print(f"Warning: {text}" if record.levelno >= logging.WARNING else text, file=sys.stderr)
        elif sys.stderr.isatty():
            print(text.ljust(self._width), end="\r", file=sys.stderr, flush=True)
            self._width = len(text)
        elif (title := text.partition(":")[0]) != self._shown[0] or time.monotonic() > self._shown[1]:
            print(text, file=sys.stderr)
            self._shown = title, time.monotonic() + _SECONDS_BETWEEN_LINES

    def clear(self) -> None:
        if self._width:
            print(" " * self._width, end="\r", file=sys.stderr)
            self._width = 0


def print_json(values: Any) -> None:
    print(json.dumps(values, ensure_ascii=False, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Columns of numbers are aligned right. Users' text is never read as markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    table = Table(title=Text(title) if title else None, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for column, heading in enumerate(headings):
        numeric = all(not row[column].strip("0123456789,.%+-") for row in cells)
        table.add_column(Text(heading), justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def print_page(page: Page, top: int | None = None) -> None:
    """A page's figures and tables, with at most `top` rows of a ranked list."""
    from weaklabel.report.pages import Figures
    from weaklabel.report.tables import Table, shown

    print(page.lead)
    for section in page.sections:
        if section.title:
            print(f"\n== {section.title} ==")
        for block in section.blocks:
            if isinstance(block, Figures):
                print("\n".join(f"{shown(value):>12}  {name}" for name, value in block.values.items()))
            elif isinstance(block, Table) and not block.rows:
                print(f"\n{block.title}: none.")
            elif isinstance(block, Table):
                rows = block.shown_rows()[: top if block.ranked else None]
                cut = f" (the first {len(rows)})" if len(rows) < len(block.rows) else ""
                print(f"\n{block.title}{cut}. {block.note}".rstrip())
                print_table(block.headings, rows)
