"""Names that hold their host. 黄瓜霜霉病 states a fact, and 霜霉病 in a text about cucumbers is the same disease."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from weaklabel.document import Document, Entity
from weaklabel.lexicon.labeller import Labeller
from weaklabel.relations.passages import Mention, Passage
from weaklabel.relations.schema import Implied, Relation
from weaklabel.relations.words import words

_CACHED_NAMES = 20_000
_LONGEST_NAME = 60


class Hosts:
    """For one relation. Without a labeller, only an entity's own `parts` can show its host."""

    def __init__(self, relation: Relation, implied: Sequence[Implied], labeller: Labeller | None) -> None:
        self._relation, self._labeller = relation, labeller
        self._short_forms = [item for item in implied if item.canonical and item.type in relation.tail]
        self._split = lru_cache(_CACHED_NAMES)(self._split_listed)
        self._canonical = lru_cache(_CACHED_NAMES)(self._look_up)

    def add(self, passage: Passage) -> None:
        """Give each head that holds a tail its `host`, and the name that all its spellings share."""
        for mention in passage.mentions:
            if mention.type in self._relation.head and not self._is_fixed(mention.entity.text):
                self._add_host(passage, mention)

    def _add_host(self, passage: Passage, mention: Mention) -> None:
        entity, is_named_after_host = mention.entity, mention.type in self._relation.named_after_tail
        inner = [part for part in map(passage.mention, entity.parts) if part.type in self._relation.tail]
        if inner and inner[0].entity.end < entity.end:
            mention.host = inner[0]
        elif is_named_after_host and (host := self._split(entity.text)):
            if host == self._short_host(entity.text):  # 稻纹枯病 is 水稻纹枯病, but like 稻飞虱 it is only a name.
                mention.name = self._joined(host.text, entity.text)
                return
            moved = Entity(entity.start, entity.start + host.end, host.label, host.text, canonical=host.canonical)
            mention.host = passage.mention(moved)
        else:
            return
        mention.host.is_host = True
        if is_named_after_host:
            rest = passage.document.text[mention.host.entity.end : entity.end].strip()
            listed = entity.canonical if not inner and entity.canonical != entity.text else None
            mention.name = listed or self._joined(mention.host.name, self._canonical(rest))

    def full_name(self, head: Mention, tail: Mention) -> str:
        """The name of a head on this tail: 水稻纹枯病 for 纹枯病 on 水稻."""
        if head.host or head.type not in self._relation.named_after_tail:
            return head.name
        return self._joined(tail.name, head.name)

    def _joined(self, host: str, name: str) -> str:
        if own := self._split(name):
            host, name = own.canonical or own.text, self._canonical(name[own.end :].strip())
        if self._is_fixed(name) or name.casefold().startswith(host.casefold()) or self._short_host(name):
            return name
        is_spaced = host[-1].isascii() or name[:1].isascii()
        return self._canonical(f"{host} {name}" if is_spaced else host + name)

    def _is_fixed(self, name: str) -> bool:
        return bool(words(self._relation.fixed_names).search(name))

    def _short_host(self, name: str) -> Entity | None:
        """A short form of a tail at the start of a name: 稻 in 稻瘟病."""
        for form in self._short_forms:
            if match := words(form.pattern).match(name):
                return Entity(0, match.end(), form.type, match[0], canonical=form.canonical)
        return None

    def _split_listed(self, name: str) -> Entity | None:
        """The host in a name that a dictionary lists whole, if the rest is a name too. The longest host wins."""
        if len(name) > _LONGEST_NAME or self._is_fixed(name):
            return None
        cuts = [cut for cut in range(len(name) - 1, 0, -1) if not _is_latin_word(name[cut - 1 : cut + 1])]
        pieces = self._whole_entities([piece.strip() for cut in cuts for piece in (name[:cut], name[cut:])])
        short = self._short_host(name)
        for cut, host, rest in zip(cuts, pieces[::2], pieces[1::2], strict=True):
            host = host or (short if short and short.end == cut else None)
            if host and rest and host.label in self._relation.tail and rest.label in self._relation.named_after_tail:
                return host
        return None

    def _look_up(self, name: str) -> str:
        (entity,) = self._whole_entities([name])
        return entity.canonical if entity and entity.canonical and not entity.parts else name

    def _whole_entities(self, names: Sequence[str]) -> list[Entity | None]:
        if not (self._labeller and names):
            return [None] * len(names)
        tagged = self._labeller.tag([Document("", name) for name in names])
        return [next((e for e in document.entities if e.text == document.text), None) for document in tagged]


def _is_latin_word(text: str) -> bool:
    return text.isascii() and text.isalnum()
