"""The columns of evidence, and the table that sums it up with one row for each fact."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import get_args

import pyarrow as pa

from weaklabel.errors import UserError
from weaklabel.formats.entity_rows import kept_names
from weaklabel.relations.extractor import Row
from weaklabel.relations.schema import Reach, RelationSet
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.rewrites import RewriteTable

_TEXT, _WHOLE, _NUMBER = pa.string(), pa.int64(), pa.float64()
_ID = [("id", _TEXT)]
_FACT = [(name, _TEXT) for name in ("head", "relation", "tail")]
_TYPES = [("head_type", _TEXT), ("tail_type", _TEXT)]
_COUNTS = [("documents", _WHOLE), ("evidence", _WHOLE)]
_SOURCE = [(name, _TEXT) for name in ("found_by", "sentence", "tail_sentence")]
_WRITTEN = [("head_text", _TEXT), ("tail_text", _TEXT)]
_OFFSETS = [
    (name, _WHOLE)
    for name in ("head_start", "head_end", "tail_start", "tail_end", "sentence_start", "tail_sentence_start")
]
_NEAREST_FIRST = get_args(Reach)
_EXAMPLES = 5
_VALUES_LISTED = 20

Key = tuple[str, str]
"""A type, and a name folded in script, width and case."""


class Columns:
    """The two schemas, for the attributes of a relations file and the input columns to keep."""

    def __init__(self, relations: RelationSet, keep: Sequence[str] = ()) -> None:
        attributes = relations.used_attributes
        self.attributes = list(attributes)
        written = [(name, _TEXT) for name in attributes]
        numbers = [
            (f"{name}_{part}", kind)
            for name, attribute in attributes.items()
            for part, kind in (("min", _NUMBER), ("max", _NUMBER), ("unit", _TEXT))
            if attribute.is_quantity
        ]
        fixed = _ID + _FACT + _TYPES + _COUNTS + _SOURCE + _WRITTEN + _OFFSETS
        ours = Counter(name for name, _ in fixed + written + numbers)
        if clashes := [name for name, count in ours.items() if count > 1]:
            raise UserError(f"an attribute would make a second column named `{clashes[0]}`. Rename the attribute.")
        self.kept = dict(zip(keep, kept_names(keep, ours), strict=True))
        """The name of each kept column in the input, and in the output."""
        kept = [(name, _TEXT) for name in self.kept.values()]
        self.evidence = pa.schema(_ID + _FACT + written + kept + _SOURCE + numbers + _TYPES + _WRITTEN + _OFFSETS)
        self.facts = pa.schema(_FACT + _COUNTS + written + kept + _ID + _SOURCE + numbers + _TYPES + _WRITTEN)

    def to_batch(self, documents: Sequence[Sequence[Row]]) -> pa.RecordBatch:
        return pa.RecordBatch.from_pylist([row for rows in documents for row in rows], self.evidence)


@dataclass(slots=True)
class Fact:
    relation: str
    head: Key
    tail: Key
    documents: int = 0
    evidence: int = 0
    last_document: int = -1
    examples: list[Row] = field(default_factory=list)
    """The best few pieces of evidence: those with the most attributes, and then the nearest reach."""
    kept: dict[str, set[str]] = field(default_factory=dict)


class FactTable:
    """Memory grows with the number of distinct facts, not with the text."""

    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self.documents = 0
        self.names: dict[Key, str] = {}
        """The spelling in which each name was first seen."""
        self.spellings: dict[Key, set[str]] = {}
        self._facts: dict[tuple[str, Key, Key], Fact] = {}
        self._fold = Normalizer(RewriteTable())

    def __len__(self) -> int:
        return len(self._facts)

    def add(self, documents: Sequence[Sequence[Row]]) -> None:
        """Count the evidence of some more documents."""
        names = list({row[side] for rows in documents for row in rows for side in ("head", "tail")})
        folded = dict(zip(names, self._fold.strings(names), strict=True))
        for rows in documents:
            self.documents += 1
            for row in rows:
                head, tail = (self._node(row, side, folded[row[side]]) for side in ("head", "tail"))
                if (key := (row["relation"], head, tail)) not in self._facts:
                    self._facts[key] = Fact(*key)
                self._count(self._facts[key], row)

    def _node(self, row: Row, side: str, folded: str) -> Key:
        key = row[f"{side}_type"], folded
        self.names.setdefault(key, row[side])
        _add_bounded(self.spellings.setdefault(key, set()), row[f"{side}_text"])
        return key

    def _count(self, fact: Fact, row: Row) -> None:
        fact.evidence += 1
        fact.documents += fact.last_document != self.documents
        fact.last_document = self.documents
        for name in self.columns.kept.values():
            if row[name]:
                _add_bounded(fact.kept.setdefault(name, set()), row[name])
        if all(row["sentence"] != example["sentence"] for example in fact.examples):
            fact.examples = sorted([*fact.examples, row], key=self._rank)[:_EXAMPLES]

    def _rank(self, row: Row) -> tuple[int, int]:
        return -sum(row[name] is not None for name in self.columns.attributes), _NEAREST_FIRST.index(row["found_by"])

    def facts(self) -> list[Fact]:
        """The best attested first."""
        return sorted(self._facts.values(), key=lambda fact: (-fact.documents, -fact.evidence))

    def row(self, fact: Fact) -> Row:
        """The attributes all come from the best example, because a dose holds only for its own strength."""
        counts = {"documents": fact.documents, "evidence": fact.evidence}
        names = {"head": self.names[fact.head], "tail": self.names[fact.tail]}
        cells = fact.examples[0] | counts | names | {name: _listed(values) for name, values in fact.kept.items()}
        return {name: cells[name] for name in self.columns.facts.names}

    def to_arrow(self) -> pa.Table:
        return pa.Table.from_pylist(list(map(self.row, self.facts())), self.columns.facts)


def _add_bounded(values: set[str], value: str) -> None:
    """One more than is listed is kept, to show that the list goes on."""
    if len(values) <= _VALUES_LISTED:
        values.add(value)


def _listed(values: set[str]) -> str:
    return "; ".join(sorted(values)[:_VALUES_LISTED] + ["…"] * (len(values) > _VALUES_LISTED))
