"""Counting names, and the names that share a sentence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations, groupby
from operator import itemgetter

import pyarrow as pa

from weaklabel.formats.entity_rows import entity_sentences
from weaklabel.io.tables import read_rows
from weaklabel.lexicon.files.sources import dictionary_files
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.rewrites import RewriteTable

_TEXT, _COUNT = pa.string(), pa.int64()
NAME_SCHEMA = pa.schema(
    {
        "name": _TEXT,
        "label": _TEXT,
        "mentions": _COUNT,
        "documents": _COUNT,
        "status": _TEXT,
        "written_as": _TEXT,
        "latin": _TEXT,
    }
)
PAIR_SCHEMA = pa.schema(
    dict.fromkeys(("source", "source_label", "target", "target_label"), _TEXT)
    | {"sentences": _COUNT, "documents": _COUNT, "example": _TEXT}
)
_FORMS_LISTED = 20

Key = tuple[str, str]
"""A type, and a name folded in script, width and case."""


@dataclass(slots=True)
class _Tally:
    count: int = 0
    documents: int = 0
    last_document: int = -1

    def add(self, document: int) -> None:
        self.count += 1
        self.documents += document != self.last_document
        self.last_document = document


@dataclass(slots=True)
class _Name(_Tally):
    canonical: str | None = None
    forms: Counter[str] = field(default_factory=Counter)

    @property
    def shown(self) -> str:
        return self.canonical or self.forms.most_common(1)[0][0]


@dataclass(slots=True)
class _Pair(_Tally):
    example: str = ""


class NameCounts:
    """Memory grows with the number of distinct names and pairs, not with the text."""

    def __init__(self, pairs: bool = False) -> None:
        self._fold = Normalizer(RewriteTable())
        self._names: dict[Key, _Name] = defaultdict(_Name)
        self._pairs: dict[tuple[Key, Key], _Pair] = defaultdict(_Pair)
        self._count_pairs = pairs
        self.documents = 0

    def counting(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Pass batches of documents on, and add them to the counts."""
        for batch in batches:
            self.add(batch)
            yield batch

    def add(self, batch: pa.RecordBatch) -> None:
        entities = batch["entities"].flatten()
        texts, labels, canonicals = (entities.field(name).to_pylist() for name in ("text", "label", "canonical"))
        documents = (batch["entities"].value_parent_indices().to_numpy() + self.documents).tolist()
        self.documents += len(batch)
        folded = self._fold.strings([canonical or text for canonical, text in zip(canonicals, texts, strict=True)])
        keys = list(zip(labels, folded, strict=True))
        for key, text, canonical, document in zip(keys, texts, canonicals, documents, strict=True):
            name = self._names[key]
            name.add(document)
            name.forms[text] += 1
            name.canonical = name.canonical or canonical
        if not self._count_pairs:
            return
        sentences, holders = entity_sentences(batch)
        mentions = zip(holders.to_pylist(), documents, keys, strict=True)
        for (holder, document), group in groupby(mentions, itemgetter(0, 1)):
            sentence = sentences[holder].as_py()
            for both in combinations(sorted({key for _, _, key in group}), 2):
                pair = self._pairs[both]
                pair.add(document)
                pair.example = pair.example or sentence

    def names(self) -> pa.Table:
        """One row per name and type, the most mentioned first."""
        rows = [
            (
                name.shown,
                label,
                name.count,
                name.documents,
                "known" if name.canonical else "new",
                "; ".join(form for form, _ in name.forms.most_common(_FORMS_LISTED)),
                _latin_names().get(name.canonical or ""),
            )
            for (label, _), name in sorted(self._names.items(), key=lambda item: -item[1].count)
        ]
        return _table(rows, NAME_SCHEMA)

    def pairs(self) -> pa.Table:
        """One row per two names that share a sentence, the most frequent first."""
        shown = {key: (name.shown, key[0]) for key, name in self._names.items()}
        rows = [
            (*shown[source], *shown[target], pair.count, pair.documents, pair.example)
            for (source, target), pair in sorted(self._pairs.items(), key=lambda item: -item[1].count)
        ]
        return _table(rows, PAIR_SCHEMA)


def _table(rows: Iterable[tuple[object, ...]], schema: pa.Schema) -> pa.Table:
    return pa.table(list(zip(*rows, strict=True)) or [()] * len(schema), schema=schema)


@cache
def _latin_names() -> dict[str, str]:
    """The accepted Latin name of each bundled canonical name that has one."""
    rows = (cells for file in dictionary_files(None) for _, cells in read_rows(file.path, "utf-8"))
    return dict(reversed([(canonical, term) for term, _, canonical, source in rows if source == "Latin"]))
