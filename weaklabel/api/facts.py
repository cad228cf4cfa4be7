"""`facts`: the relations between the entities of a corpus, as a stream of evidence or as a pandas frame."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from weaklabel.api.arguments import corpus_with_columns, kept_columns
from weaklabel.api.review_answers import answered_labeller, prediction_run
from weaklabel.corpus.corpus import Corpus
from weaklabel.document import Document, in_batches
from weaklabel.errors import UserError
from weaklabel.formats.arrow import batch_documents
from weaklabel.io.outputs import PathLike
from weaklabel.lexicon.files.sources import Dictionaries
from weaklabel.lexicon.labeller import Labeller
from weaklabel.lexicon.rules import DEFAULT_RULES
from weaklabel.lexicon.types import type_name
from weaklabel.progress import Progress, log
from weaklabel.relations.extractor import Extractor, Row
from weaklabel.relations.schema import DEFAULT_RELATIONS, RelationSet
from weaklabel.relations.tables import Columns, FactTable

if TYPE_CHECKING:
    import pandas as pd

    from weaklabel.model.model import Model

_BATCH_CHARACTERS = 50_000

Tagged = Iterator[tuple[pa.RecordBatch, list[Document]]]


@dataclass
class FactRun:
    """The options of `facts`. With dictionaries and no model, the dictionaries and `rules` alone find the entities."""

    model: Model | PathLike | None = None
    dictionaries: Dictionaries = None
    relations: PathLike = DEFAULT_RELATIONS
    rules: PathLike | None = None
    min_score: float = 0.0
    workers: int | None = None
    device: str | None = None
    answers: PathLike | None = "."

    def __post_init__(self) -> None:
        self.relation_set = RelationSet.load(self.relations)
        if isinstance(self.dictionaries, Sequence) and not self.dictionaries:
            self.dictionaries = None
        if self.model is None and self.dictionaries is None:
            self.model = "model"
        if self.model is None and (self.min_score or self.workers or self.device):
            raise UserError("--min-score, --workers and --device apply to a model. Pass --model, or leave them out.")
        if self.model is not None and self.rules is not None:
            raise UserError("a model keeps the rules that it was trained with. Use --rules with --dict and no --model.")

    def columns(self, corpus: Corpus) -> Columns:
        return Columns(self.relation_set, kept_columns(corpus))

    def evidence(self, corpus: Corpus) -> Iterator[list[list[Row]]]:
        """For each batch of the corpus, the rows of each of its documents."""
        columns = self.columns(corpus)
        labeller, types, tagged = self._matched(corpus) if self.model is None else self._predicted(corpus, self.model)
        _check_types(self.relation_set, types, self.relations)
        extractor = Extractor(self.relation_set, labeller)
        for batch, documents in tagged:
            kept = {new: batch[old].to_pylist() for old, new in columns.kept.items()}
            yield _rows(extractor, documents, columns, kept)

    def _matched(self, corpus: Corpus) -> tuple[Labeller, Sequence[str], Tagged]:
        labeller = Labeller.load(self.dictionaries, self.rules or DEFAULT_RULES, encoding=corpus.encoding)
        labeller = answered_labeller(labeller, self.answers)

        def tagged() -> Tagged:
            progress = Progress("Finding facts", unit="documents")
            for batch in corpus.batches(_BATCH_CHARACTERS):
                yield batch, labeller.tag(batch_documents(batch))
                progress.advance(len(batch))

        return labeller, labeller.types, tagged()

    def _predicted(self, corpus: Corpus, model: Model | PathLike) -> tuple[Labeller, Sequence[str], Tagged]:
        options = {"min_score": self.min_score, "workers": self.workers, "device": self.device}
        run = prediction_run(model, self.answers, dictionaries=self.dictionaries, encoding=corpus.encoding, **options)
        loaded = run.loaded()
        tagged = ((batch, batch_documents(batch)) for batch in run.batches(corpus))
        return loaded.labeller, loaded.types, tagged


def facts(corpus: Any, model: Model | PathLike | None = None, **options: Any) -> Iterator[Row]:
    """Stream a dict for each piece of evidence in a corpus (paths, a DataFrame or a `Corpus`), in order.

    The entities come from `model`, by default the folder `model`. With `dictionaries` and no `model`, they come from
    matching alone. The other `options` are `relations` and `rules`, and `min_score`, `workers`, `device` and `answers`
    as for `predict`.
    """
    for batch in FactRun(model, **options).evidence(Corpus.of(corpus)):
        for rows in batch:
            yield from rows


def fact_frame(
    corpus: Any,
    model: Model | PathLike | None = None,
    *,
    evidence: bool = False,
    keep: str | Sequence[str] = (),
    text_column: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """One row per fact or, with `evidence`, per piece of evidence. `options` are those of `facts`."""
    source, run = corpus_with_columns(corpus, keep, text_column), FactRun(model, **options)
    columns = run.columns(source)
    if evidence:
        return pa.Table.from_batches(map(columns.to_batch, run.evidence(source)), columns.evidence).to_pandas()
    table = FactTable(columns)
    for batch in run.evidence(source):
        table.add(batch)
    return table.to_arrow().to_pandas()


def document_facts(
    documents: Iterable[Document], relations: PathLike = DEFAULT_RELATIONS, dictionaries: Dictionaries = None
) -> Iterator[Row]:
    """Like `facts`, for documents that have their entities already, such as those of `read_labelled`.

    `dictionaries`, by default the bundled ones, only take apart names that hold a host, and rule out implied names.
    """
    relation_set = RelationSet.load(relations)
    extractor, columns = Extractor(relation_set, Labeller.load(dictionaries)), Columns(relation_set)
    for batch in in_batches(documents, _BATCH_CHARACTERS):
        for rows in _rows(extractor, batch, columns, {}):
            yield from rows


def _rows(
    extractor: Extractor, documents: Sequence[Document], columns: Columns, kept: dict[str, list[str | None]]
) -> list[list[Row]]:
    """Every row has every column, with None for what the text does not state."""
    blank = dict.fromkeys(columns.evidence.names)
    return [
        [blank | row | {"id": document.id} | {name: cells[number] for name, cells in kept.items()} for row in rows]
        for number, (document, rows) in enumerate(zip(documents, extractor.evidence(documents), strict=True))
    ]


def _check_types(relations: RelationSet, types: Sequence[str], spec: PathLike) -> None:
    known = set(map(type_name, types))
    idle = [r for r in relations.relation if not (known.intersection(r.head) and known.intersection(r.tail))]
    if len(idle) == len(relations.relation):
        raise UserError(
            f"no relation here joins the entity types in use ({', '.join(sorted(known))}). "
            "Pass --relations with a file for these types, or add the missing lists with --dict.",
            spec,
        )
    for relation in idle:
        missing = relation.tail if known.intersection(relation.head) else relation.head
        log.warning("No %s facts can be found: the type %s is not in use.", relation.name, " or ".join(missing))
