"""Scores over all types, as users see them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from weaklabel.document import Document
from weaklabel.errors import UserError
from weaklabel.lexicon.types import type_name
from weaklabel.progress import log
from weaklabel.report.tables import Table
from weaklabel.scoring import Score, total, type_scores

if TYPE_CHECKING:
    import pandas as pd

ALL = "all"
"""The row of the micro average. Type names are upper-case, so it is no type's."""
_NO_GOLD = "the gold holds no entities, so there is nothing to score."


@dataclass(frozen=True)
class Scores(Score):
    """The micro average, with each type's own score."""

    per_type: dict[str, Score]
    ignored_types: list[str]
    """Predicted types that the gold never uses. They are left out of the scores."""

    def to_json(self) -> dict[str, Any]:
        per_type = {name: score.to_json() for name, score in self.per_type.items()}
        return super().to_json() | {"per_type": per_type, "ignored_types": self.ignored_types}

    def rows(self) -> dict[str, Score]:
        return self.per_type | {ALL: Score(self.correct, self.predicted, self.gold)}

    def to_frame(self) -> pd.DataFrame:
        """A row for each type, and last `all`."""
        import pandas as pd

        values = {name: score.to_json() for name, score in self.rows().items()}
        return pd.DataFrame.from_dict(values, orient="index").rename_axis("type")

    def table(self, title: str, baseline: Scores | None = None) -> Table:
        """With the Dict-Matched baseline beside the scores, if there is one."""
        sides = [side.rows() for side in (self, baseline) if side]
        rows = [
            [name, score.gold, *(v for s in sides for v in (s[name].precision, s[name].recall, s[name].f1))]
            for name, score in self.rows().items()
        ]
        return Table(
            title, ["Type", "Gold", "P", "R", "F1", *(["Dict-Matched P", "R", "F1"] if baseline else [])], rows
        )


def renamed(documents: Iterable[Document], mapping: Mapping[str, str] | None) -> list[Document]:
    """The documents with their types renamed, as `--map FROM=TO` asks. A type renamed to O is dropped."""
    if not (names := _renaming(mapping)):
        return list(documents)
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
    every = type_scores(gold, predicted)
    per_type = {name: one for name, one in every.items() if one.gold}
    if not per_type:
        raise UserError(_NO_GOLD)
    ignored = [name for name in every if name not in per_type]
    return Scores(**vars(total(per_type.values())), per_type=per_type, ignored_types=ignored)


def types_in(documents: Iterable[Document]) -> set[str]:
    return {entity.label for document in documents for entity in document.entities}


def check_types(gold: Iterable[Document], predicted: Iterable[str], mapping: Mapping[str, str] | None) -> None:
    """Refuse to score two sides that name their types differently. Neither has been renamed yet."""
    names, sides = _renaming(mapping), (set(predicted), types_in(gold))
    if unknown := sorted(names.keys() - sides[0] - sides[1]):
        log.warning("--map names a type that neither side has: %s.", ", ".join(unknown))
    ours, theirs = (sorted({names.get(name, name) for name in side} - {"O"}) for side in sides)
    if not theirs:
        raise UserError(_NO_GOLD)
    if ours and not set(ours) & set(theirs):
        raise UserError(
            f"the predicted types ({', '.join(ours)}) and the gold's ({', '.join(theirs)}) have none in common. "
            f"Pair them with --map, as in --map {ours[0]}={theirs[0]}."
        )
    missing, spare = [name for name in theirs if name not in ours], [name for name in ours if name not in theirs]
    if ours and missing:
        example = f"{spare[0]}={missing[0]}" if spare else f"{missing[0]}={ours[0]}"
        log.warning(
            "The gold has types that are never predicted, and count as missed: %s. The predicted types are %s. "
            "If they are other names for the same things, pair them with --map, as in --map %s.",
            ", ".join(missing),
            ", ".join(ours),
            example,
        )


def log_ignored(scores: Scores) -> None:
    if scores.ignored_types:
        names = ", ".join(scores.ignored_types)
        log.info("Not scored, because the gold never uses them: %s. If it has another name for one, use --map.", names)


def _renaming(mapping: Mapping[str, str] | None) -> dict[str, str]:
    return {type_name(old): type_name(new) for old, new in (mapping or {}).items()}
