"""What the page asks about. Offsets count code points of the text as the user wrote it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from weaklabel.document import Document
from weaklabel.training.answer_sheet import Candidate

LONGER, FREQUENT = "longer", "frequent"
"""Reasons for a question, besides those in `answer_sheet`: a longer reading of a listed name, and a listed name."""
EXAMPLES = 4


@dataclass(frozen=True)
class Mention:
    text: str
    """A sentence."""
    start: int
    end: int

    @property
    def name(self) -> str:
        return self.text[self.start : self.end]


@dataclass(frozen=True)
class Question(Candidate):
    """Is `term` a name of this type?"""

    examples: tuple[Mention, ...]


@dataclass(frozen=True)
class Findings:
    """What one refit tells the page."""

    questions: list[Question] = field(default_factory=list)
    unsure: list[Document] = field(default_factory=list)
    """Sentences with the entities that the quick model finds, the least certain first."""
    coverage: Mapping[str, float] = field(default_factory=dict)
    """The estimated share of the mentions that are listed or accepted, for each type and for `all`."""
    scores: Mapping[str, Mapping[str, list[float]]] = field(default_factory=dict)
    """On the test sentences, for `quick` and `trained`: as `interval_scores` gives them."""
    read: float = 0.0
    """The share of the sentences that the encoder has read."""
    is_final: bool = False
    """Whether another refit would add nothing until the answers change."""
