"""Entities that are listed by name, with no offsets, as language models write them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from weaklabel.document import Entity
from weaklabel.formats.reading import LabelledSource
from weaklabel.lexicon.types import type_name
from weaklabel.text.characters import to_codes
from weaklabel.text.tokens import is_word_character


def locate_names(
    text: str, names: Iterable[tuple[str, str]], placed: Sequence[Entity], source: LabelledSource
) -> list[Entity]:
    """An entity for each mention of each name and type. Longer names go first, and none overlaps those in `placed`."""
    types: dict[str, str] = {}
    for name, label in names:
        if types.setdefault(" ".join(name.split()), type_name(label)) != type_name(label):
            source.note("names with several types in one text, read with the first", name)
    taken = bytearray(len(text))
    for entity in placed:
        taken[entity.start : entity.end] = b"\x01" * len(taken[entity.start : entity.end])
    entities: list[Entity] = []
    for name in sorted(filter(None, types), key=len, reverse=True):
        mentions, before = list(_mentions(name, text)), len(entities)
        for start, end in mentions:
            if not any(taken[start:end]):
                taken[start:end] = b"\x01" * (end - start)
                entities.append(Entity(start, end, types[name], text[start:end]))
        if len(entities) == before:
            reason = "they only overlap longer names" if mentions else "they were not found in their text"
            source.note(f"names left out because {reason}", name)
    return entities


def _mentions(name: str, text: str) -> Iterator[tuple[int, int]]:
    """As whole words, with any white space between them, and in any letter case unless the name is an acronym."""
    pattern = r"\s+".join(map(re.escape, name.split()))
    for match in re.finditer(pattern, text, re.NOFLAG if name.isupper() else re.IGNORECASE):
        if not any(_is_inside_word(text, edge) for edge in match.span()):
            yield match.span()


def _is_inside_word(text: str, edge: int) -> bool:
    return 0 < edge < len(text) and bool(is_word_character(to_codes(text[edge - 1 : edge + 1])).all())
