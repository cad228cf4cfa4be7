"""Strict span scores: an entity is right if its start, end and type all are."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from weaklabel.document import Document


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


def total(scores: Iterable[Score]) -> Score:
    """The micro average."""
    scores = list(scores)
    return Score(sum(s.correct for s in scores), sum(s.predicted for s in scores), sum(s.gold for s in scores))


def type_scores(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, Score]:
    """The score of each type on either side, for documents that pair up one to one."""
    truth, found = (
        {(number, e.start, e.end, e.label) for number, document in enumerate(documents) for e in document.entities}
        for documents in (gold, predicted)
    )
    correct, guessed, wanted = (Counter(span[3] for span in spans) for spans in (truth & found, found, truth))
    return {name: Score(correct[name], guessed[name], wanted[name]) for name in sorted(guessed + wanted)}
