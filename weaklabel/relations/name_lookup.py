"""Asking the dictionaries and rules what single names are."""

from collections.abc import Iterable

from weaklabel.document import Entity
from weaklabel.lexicon.labeller import Labeller

_MOST_REMEMBERED = 200_000


class NameLookup:
    """Labelling one name takes about as long as labelling a hundred, so callers ask for many at once where they can."""

    def __init__(self, labeller: Labeller | None) -> None:
        self._labeller = labeller
        self._known: dict[str, Entity | None] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._known

    def entities(self, names: Iterable[str]) -> list[Entity | None]:
        """For each name, the entity that covers the whole of it, if there is one. The results are remembered."""
        names = list(names)
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        new = [name for name in names if name not in self._known]
        self._known |= self._labeller.whole_entities(new) if self._labeller and new else dict.fromkeys(new)
        return [self._known[name] for name in names]
