"""The files that hold a review's answers: a dictionary of names, and two labelled files of sentences."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path

from weaklabel.document import Document
from weaklabel.errors import UserError
from weaklabel.formats.jsonl import json_line
from weaklabel.formats.labelled_files import read_labelled
from weaklabel.io.delimited import HEADER_SEARCH_ROWS
from weaklabel.io.outputs import PathLike, atomic_file, text_output
from weaklabel.io.table_writing import write_word_list
from weaklabel.io.tables import TITLE_ROWS, filled_cells, find_column, read_rows, unguard_cell
from weaklabel.lexicon.dictionary import CORRECTION
from weaklabel.lexicon.files.entries import read_entries
from weaklabel.lexicon.files.sources import WordList
from weaklabel.lexicon.labeller import Labeller
from weaklabel.progress import log
from weaklabel.training.answer_sheet import ANSWER_COLUMNS

TEST, TRAIN = "test", "train"
_LIST_NAME = "review answers"
"""Lattices and models store the answers under this name, by which newer answers replace them."""
_SUFFIXES = (".tsv", ".csv")
_OWN_COLUMNS = ("term", "type", "keep", "reason")
_COLUMNS = (*ANSWER_COLUMNS, "canonical")
"""The last is added to a file with its first alias."""

Row = dict[str, str]
"""The cells of one answer, by their headings."""


@dataclass(frozen=True)
class Answers:
    """All that the files say at one moment."""

    names: WordList = field(default_factory=lambda: WordList(_LIST_NAME, [], [], []))
    train: Sequence[Document] = ()
    test: Sequence[Document] = ()

    def correcting(self, labeller: Labeller) -> Labeller:
        """The labeller with these names as corrections, in place of any earlier answers that it holds."""
        dictionary = labeller.dictionary
        count = dictionary.source[dictionary.rank == CORRECTION].max(initial=-1) + 1
        corrections, others = (
            [words for words in lists if words.name != _LIST_NAME]
            for lists in (dictionary.word_lists[:count], dictionary.word_lists[count:])
        )
        corrections += [self.names] if self.names.terms else []
        return Labeller(labeller.normalizer, corrections + others, labeller.rules, labeller.options, len(corrections))


class AnswerFiles:
    """Every change reads the file anew and replaces it whole, so edits made elsewhere stay, and a crash loses none."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        if self.path.suffix.lower() not in _SUFFIXES:
            raise UserError(f"the name of the answers must end in {' or '.join(_SUFFIXES)}.", path)

    def sentence_path(self, use: str) -> Path:
        return self.path.with_suffix(f".{use}.jsonl")

    def paths(self) -> list[Path]:
        """Of the files that exist."""
        return [path for path in (self.path, *map(self.sentence_path, (TRAIN, TEST))) if path.is_file()]

    def holds_answers(self) -> bool:
        """A survey's results, or a plain word list, may have the same name."""
        if not self.path.is_file():
            return False
        # As bytes, in UTF-16 too: answers whose encoding cannot be told must be reported, not passed over.
        with self.path.open(encoding="ascii", errors="replace") as file:
            lines = (re.findall(r"\w+", line.replace("\0", "").lower()) for line in file)
            # Far down, the same words may be somebody's prose, so there the line has to begin as a header does.
            return any(
                (number < HEADER_SEARCH_ROWS or words[0] == "term") and _is_header(words)
                for number, words in enumerate(filter(None, lines))
            )

    def stamp(self) -> tuple[object, ...]:
        """Changes whenever one of the files does."""
        return tuple((stat.st_ino, stat.st_mtime_ns, stat.st_size) for stat in map(Path.stat, self.paths()))

    def read(self) -> Answers:
        def is_news(record: logging.LogRecord) -> bool:
            """A dictionary has no use for the columns that describe a question, and need not say so each time."""
            return "Columns not read" not in str(record.msg)

        log.addFilter(is_news)
        try:
            entries = read_entries(self.path) if self.rows() else []
        finally:
            log.removeFilter(is_news)
        names = WordList(_LIST_NAME, *(list(map(itemgetter(column), entries)) for column in range(3)))
        return Answers(names, self.sentences(TRAIN), self.sentences(TEST))

    def rows(self) -> list[Row]:
        _, header, lines = self._table()
        columns = _columns(header)
        return [_row(cells, columns) for cells in lines if not cells[0].lstrip().startswith("#")]

    def replace_rows(self, removed: Iterable[str], added: Sequence[Mapping[str, str]]) -> None:
        """Remove the rows of some terms, and add others at the end. Further columns keep their cells."""
        titles, header, lines = self._table()
        header += [name for name in _COLUMNS if name not in _columns(header) and any(row.get(name) for row in added)]
        columns, terms = _columns(header), set(removed)
        lines = [cells for cells in lines if _row(cells, columns)["term"] not in terms]
        headings = {at: name for name, at in columns.items()}
        lines += [[row.get(headings.get(at, heading), "") for at, heading in enumerate(header)] for row in added]
        with atomic_file(self.path) as staged:
            write_word_list(staged, self.path.suffix.lower(), [*titles, header, *lines], for_excel=True)

    def sentences(self, use: str) -> list[Document]:
        path = self.sentence_path(use)
        return list(read_labelled(path)) if path.is_file() and path.read_bytes().strip() else []

    def write_sentences(self, use: str, sentences: Iterable[Document]) -> None:
        if not self.path.exists():  # Other commands find the sentences by it.
            self.replace_rows([], [])
        with text_output(self.sentence_path(use)) as file:
            for sentence in sentences:
                entities = [
                    {"start": e.start, "end": e.end, "label": e.label, "text": e.text} for e in sentence.entities
                ]
                file.write(json_line({"id": sentence.id, "text": sentence.text, "entities": entities, "reviewed": use}))

    def _table(self) -> tuple[list[list[str]], list[str], list[list[str]]]:
        """The titles, the header, and the rows below it."""
        if not self.path.exists() or not self.path.stat().st_size:
            return [], list(ANSWER_COLUMNS), []
        numbered = list(read_rows(self.path))
        table = [list(map(unguard_cell, cells)) for _, cells in numbered]
        header = next((at for at, cells in enumerate(table) if _is_header(cells)), None)
        if header is None:
            raise UserError(
                f"this file does not hold a review's answers, whose header has {', '.join(_OWN_COLUMNS)}. "
                "It is left alone. Choose another name with --answers.",
                self.path,
            )
        if header > TITLE_ROWS or any(len(filled_cells(cells)) > 1 for cells in table[:header]):
            raise UserError(
                "the rows above this header may be titles or answers. Delete the titles, and move answers below it.",
                self.path,
                numbered[header][0],
            )
        return table[:header], table[header], table[header + 1 :]


def _is_header(cells: Sequence[str]) -> bool:
    return _columns(cells).keys() >= set(_OWN_COLUMNS)


def _columns(header: Sequence[str]) -> dict[str, int]:
    return {name: at for name in _COLUMNS if (at := find_column(header, [name])) is not None}


def _row(cells: Sequence[str], columns: Mapping[str, int]) -> Row:
    return dict.fromkeys(_COLUMNS, "") | {name: cells[at].strip() for name, at in columns.items() if at < len(cells)}
