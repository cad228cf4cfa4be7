"""Raw word lists to one clean dictionary."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from weaklabel.lexicon.entries import is_comment, read_sheets
from weaklabel.lexicon.raw_names import parse_cell
from weaklabel.lexicon.types import type_name
from weaklabel.outputs import PathLike, text_output
from weaklabel.text.normalizer import Normalizer


class Term(NamedTuple):
    term: str
    type: str
    canonical: str
    source: str


@dataclass(frozen=True)
class BuiltDictionary:
    terms: list[Term]


def _terms(spec: str) -> Iterator[Term]:
    kind, _, place = spec.partition("=")
    for path in sorted(Path(place).glob("*.txt")) if Path(place).is_dir() else [Path(place)]:
        for sheet in read_sheets(path):
            for _, cells in sheet.rows:
                if not is_comment(cells):
                    names = parse_cell(cells[0]).names
                    for name in names:
                        canonical = "" if name == names[0] else names[0]
                        yield Term(name, type_name(kind), canonical, f"{path.parent.name}/{path.name}")


def build_dictionary(lists: Iterable[str], output: PathLike) -> BuiltDictionary:
    """Merge `TYPE=file` and `TYPE=folder` lists."""
    terms = [term for spec in lists for term in _terms(spec)]
    kept: dict[tuple[str, str], Term] = {}
    for key, term in zip(Normalizer.load().strings([term.term for term in terms]), terms, strict=True):
        kept.setdefault((key, term.type), term)
    with text_output(output) as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([Term._fields, *kept.values()])
    return BuiltDictionary(list(kept.values()))
