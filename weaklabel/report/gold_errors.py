"""Where dictionary matching differs from gold, and the terms that would close the gap."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from weaklabel.document import Document, Entity, in_batches
from weaklabel.lexicon.labeller import Labeller
from weaklabel.report.scores import Scores, check_types, log_ignored, renamed, score

KINDS = MISSING, BOUNDARY, TYPE, SPURIOUS = "missing_term", "wrong_boundary", "wrong_type", "spurious"
_EXAMPLES = 2
_CONTEXT = 16


class Mistake(NamedTuple):
    error: str
    gold: str
    matched: str
    times: int


class MissingTerm(NamedTuple):
    term: str
    type: str
    times: int
    recall_gain: float


@dataclass(frozen=True)
class GoldErrors:
    scores: Scores
    """Dict-Matched, on the gold's own text."""
    errors: dict[str, dict[str, int]]
    """For each of `KINDS`, the count by type. A gold entity that is not found is one of the first three."""
    frequent_errors: list[Mistake]
    missing_terms: list[MissingTerm]
    examples: dict[str, list[tuple[Document, Document]]]
    """For each of `KINDS`, a few stretches of text as the gold has them and as they were matched."""


def compare(gold: Sequence[Document], labeller: Labeller, mapping: Mapping[str, str] | None, top: int) -> GoldErrors:
    check_types(gold, labeller.types, mapping)
    matched = renamed((document for batch in in_batches(gold) for document in labeller.tag(batch)), mapping)
    gold = renamed(gold, mapping)
    scores = score(gold, matched)
    log_ignored(scores)
    errors = {kind: dict.fromkeys(scores.per_type, 0) for kind in KINDS}
    examples: dict[str, list[tuple[Document, Document]]] = {kind: [] for kind in KINDS}
    mistakes: Counter[tuple[str, str, str]] = Counter()
    wanted: list[Entity] = []
    for truth, found in zip(gold, matched, strict=True):
        wrong = [(_kind(e, others := _overlapping(found, e.start, e.end)), e, others) for e in truth.entities]
        spurious = (e for e in found.entities if e.label in scores.per_type)
        wrong += [(SPURIOUS, e, (e,)) for e in spurious if not _overlapping(truth, e.start, e.end)]
        shown = False
        for kind, entity, others in wrong:
            if kind is None:
                continue
            errors[kind][entity.label] += 1
            key = kind, _named([] if kind == SPURIOUS else [entity]), _named(others)
            mistakes[key] += 1
            if len(examples[kind]) < _EXAMPLES and mistakes[key] == 1 and not shown:
                shown = True
                examples[kind].append(_around(entity, truth, found))
            # A new term wins only over the shorter matches inside it.
            if kind in (MISSING, BOUNDARY) and all(entity.start <= e.start and e.end <= entity.end for e in others):
                wanted.append(entity)
    frequent = [Mistake(*key, count) for key, count in mistakes.most_common() if key[0] != MISSING]
    return GoldErrors(scores, errors, frequent[:top], _missing_terms(wanted, labeller, scores.gold)[:top], examples)


def _kind(entity: Entity, others: Sequence[Entity]) -> str | None:
    if not others:
        return MISSING
    if (others[0].start, others[0].end) != (entity.start, entity.end):
        return BOUNDARY
    return None if others[0].label == entity.label else TYPE


def _overlapping(document: Document, start: int, end: int) -> tuple[Entity, ...]:
    first = bisect_right(document.entities, start, key=lambda entity: entity.end)
    return document.entities[first : bisect_left(document.entities, end, key=lambda entity: entity.start)]


def _named(entities: Sequence[Entity]) -> str:
    return ", ".join(f"{entity.text} ({entity.label})" for entity in entities)


def _around(entity: Entity, truth: Document, found: Document) -> tuple[Document, Document]:
    """The same stretch of both, wide enough to hold every entity that it touches."""
    start, end = max(entity.start - _CONTEXT, 0), entity.end + _CONTEXT
    sides = [_overlapping(document, start, end) for document in (truth, found)]
    start = min([start, *(side[0].start for side in sides if side)])
    end = max([end, *(side[-1].end for side in sides if side)])
    first, second = (
        Document(
            truth.id,
            truth.text[start:end],
            tuple(Entity(e.start - start, e.end - start, e.label, e.text) for e in side),
        )
        for side in sides
    )
    return first, second


def _missing_terms(wanted: Sequence[Entity], labeller: Labeller, total: int) -> list[MissingTerm]:
    """Spellings that normalise alike are one term, shown as first written."""
    texts = [entity.text for entity in wanted]
    first: dict[str, str] = {}
    counts = Counter(
        (first.setdefault(key, entity.text), entity.label)
        for entity, key, row in zip(
            wanted, labeller.normalizer.strings(texts), labeller.dictionary.rows_of(texts), strict=True
        )
        if row < 0
    )
    return [MissingTerm(term, label, count, count / total) for (term, label), count in counts.most_common()]
