"""What `suggest` and `review` share: the columns of their sheets, and the order in which they ask about names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

ANSWER_COLUMNS = ("term", "type", "keep", "count", "confidence", "reason", "example")
NEW, POSSIBLE, DOUBTED = "new", "possible", "doubted"
"""Why a name is asked about: the model tags it, nearly tags it, or does not although it is listed."""

_SURE = 1.2
"""Above 1, because even an answer about a sure name gains the few mentions that the model misses."""
_PRIORS = {POSSIBLE: (1.0, 2.0), DOUBTED: (0.6, 2.0)}
"""Pseudo-counts: answers that changed a label, and how many the confidences promised."""


@dataclass(frozen=True)
class Candidate:
    """A name to ask about."""

    term: str
    type: str
    count: int
    confidence: float
    reason: str


_Candidate = TypeVar("_Candidate", bound=Candidate)


def most_useful_first(
    candidates: Iterable[_Candidate], verdicts: Sequence[tuple[str, float, bool]] = ()
) -> list[_Candidate]:
    """By the number of mentions that an answer is expected to put right.

    `verdicts` holds the reason and the confidence of earlier questions, and whether each was a name. A kind of
    question that keeps changing nothing, such as near misses beside a good list, is asked less and less.
    """
    yields = {}
    for reason, (changed, promised) in _PRIORS.items():
        earlier = [(confidence, is_name) for kind, confidence, is_name in verdicts if kind == reason]
        changed += sum(is_name == (reason == POSSIBLE) for _, is_name in earlier)
        yields[reason] = changed / (promised + sum(_promise(reason, confidence) for confidence, _ in earlier))
    return sorted(candidates, key=lambda c: -c.count * _promise(c.reason, c.confidence) * yields.get(c.reason, 1))


def _promise(reason: str, confidence: float) -> float:
    """The share of a name's mentions that an answer would change, if the confidence were to be believed."""
    return confidence if reason == POSSIBLE else _SURE - confidence
