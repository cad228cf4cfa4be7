"""Strict span scores: an entity is right if its start, end and type all are."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from weaklabel.errors import UserError
from weaklabel.lexicon.types import type_name
from weaklabel.text.document import Document


@dataclass(frozen=True)
class Score:
    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return self.correct / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.predicted + self.gold, 1)

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("precision", "recall", "f1", "correct", "predicted", "gold")}


@dataclass(frozen=True)
class Scores(Score):
    """The micro average, with each type's own score."""

    per_type: dict[str, Score]
    ignored_types: list[str]
    """Predicted types that the gold never uses. They are left out of the scores."""

    def to_json(self) -> dict[str, Any]:
        per_type = {name: score.to_json() for name, score in self.per_type.items()}
        return super().to_json() | {"per_type": per_type, "ignored_types": self.ignored_types}


def renamed(documents: Iterable[Document], mapping: Mapping[str, str] | None) -> list[Document]:
    """The documents with their types renamed, as `--map FROM=TO` asks. A type renamed to O is dropped."""
    names = {type_name(old): type_name(new) for old, new in (mapping or {}).items()}
    return [
        replace(
            document,
            entities=tuple(
                replace(entity, label=names[entity.label]) if entity.label in names else entity
                for entity in document.entities
                if names.get(entity.label) != "O"
            ),
        )
        for document in documents
    ]


def score(gold: Sequence[Document], predicted: Sequence[Document]) -> Scores:
    """Score documents that pair up one to one."""
    truth, found = (
        {(number, e.start, e.end, e.label) for number, document in enumerate(documents) for e in document.entities}
        for documents in (gold, predicted)
    )
    correct, guessed, wanted = (Counter(span[3] for span in spans) for spans in (truth & found, found, truth))
    if not wanted:
        raise UserError("the gold holds no entities, so there is nothing to score.")
    per_type = {name: Score(correct[name], guessed[name], wanted[name]) for name in sorted(wanted)}
    scored = sum(guessed[name] for name in wanted)
    return Scores(correct.total(), scored, wanted.total(), per_type, sorted(guessed.keys() - wanted.keys()))


def require_shared_type(scores: Scores, types: Sequence[str] = ()) -> Scores:
    """Refuse scores that are zero only because the two sides name their types differently."""
    if scores.ignored_types and not scores.predicted and not scores.per_type.keys() & set(types):
        ours, theirs = scores.ignored_types, list(scores.per_type)
        raise UserError(
            f"the predicted types ({', '.join(ours)}) and the gold's ({', '.join(theirs)}) have none in common. "
            f"Pair them with --map, as in --map {ours[0]}={theirs[0]}."
        )
    return scores
