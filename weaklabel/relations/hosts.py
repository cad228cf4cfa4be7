"""Names that hold their host. 黄瓜霜霉病 states a fact, and 霜霉病 in a text about cucumbers is the same disease."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations

from weaklabel.document import Document, Entity
from weaklabel.lexicon.labeller import Labeller
from weaklabel.relations.passages import Mention, Passage
from weaklabel.relations.schema import Implied, Relation
from weaklabel.relations.words import words

_CACHED_NAMES = 20_000
_MOST_WORDS = 20


class Hosts:
    """For one relation. Without a labeller, only an entity's own `parts` can show its host."""

    def __init__(self, relation: Relation, implied: Sequence[Implied], labeller: Labeller | None) -> None:
        self._relation, self._labeller = relation, labeller
        self._short_forms = [item for item in implied if item.type in relation.tail]
        self._host_in = lru_cache(_CACHED_NAMES)(self._find_host)
        self._listed_as = lru_cache(_CACHED_NAMES)(self._find_listed)

    def add(self, passage: Passage) -> None:
        """Give each head that holds a tail its `host`, and the name that all its spellings share."""
        for mention in passage.mentions:
            entity, is_named_after_host = mention.entity, mention.type in self._relation.named_after_tail
            if mention.type not in self._relation.head or self._is_fixed(entity.text) or self._is_fixed(mention.name):
                continue
            parts = (part for part in map(passage.mention, entity.parts) if part.entity.end < entity.end)
            host = next((part for part in parts if part.type in self._relation.tail), None)
            if is_named_after_host:
                if not host and (inner := self._host_in(entity.text)):
                    start = entity.start
                    host = passage.mention(replace(inner, start=start + inner.start, end=start + inner.end))
                mention.name = self._shared_name(mention.name)
            if host:
                mention.host, host.is_host = host, True

    def may_attach(self, head: Mention, tail: Mention) -> bool:
        """Whether a head can refer to a tail in another sentence. 棉黄萎病 cannot refer to 杨树."""
        is_named_after_host = head.type in self._relation.named_after_tail
        own = (self._host_in(head.name) or self._short_host(head.name)) if is_named_after_host else None
        return not own or own.canonical == tail.name or own.text[0] in tail.name

    def full_name(self, head: Mention, tail: Mention) -> str:
        """The name of a head on this tail: 水稻纹枯病 for 纹枯病 on 水稻."""
        if head.host or head.type not in self._relation.named_after_tail:
            return head.name
        return self._joined(tail.name, head.name)

    def _shared_name(self, name: str) -> str:
        """早稻纹枯病 and 稻纹枯病 become 水稻纹枯病, where the part after the host is a name of its own."""
        host = self._host_in(name) or self._short_host(name)
        rest = self._listed_as(name[host.end :].strip()) if host and not host.start else None
        return self._joined(host.canonical or host.text, rest) if host and rest else name

    def _joined(self, host: str, name: str) -> str:
        if self._is_fixed(name) or host.casefold() in name.casefold() or self._host_in(name) or self._short_host(name):
            return name
        joined = f"{host} {name}" if host[-1].isascii() or name[0].isascii() else host + name
        return self._listed_as(joined) or joined

    def _is_fixed(self, name: str) -> bool:
        return bool(words(self._relation.fixed_names).search(name))

    def _short_host(self, name: str) -> Entity | None:
        """A short form of a tail at the start of a name, as in 稻瘟病. Like 稻飞虱, such a name states no fact."""
        for form in self._short_forms:
            if match := words(form.pattern).match(name):
                return Entity(0, match.end(), form.type, match[0], canonical=form.canonical)
        return None

    def _find_host(self, name: str) -> Entity | None:
        """The first and longest tail in a name that was matched whole. One character counts only at the start."""
        cuts = [0, *(cut for cut in range(1, len(name)) if not _is_inside_word(name[cut - 1 : cut + 1]))]
        if len(cuts) > _MOST_WORDS or self._is_fixed(name):
            return None
        stretches = [(start, end) for start, end in combinations(cuts, 2) if not start or end - start > 1]
        stretches.sort(key=lambda stretch: (stretch[0], -stretch[1]))
        found = self._whole_entities([name[start:end] for start, end in stretches])
        for (start, end), entity in zip(stretches, found, strict=True):
            if entity and entity.label in self._relation.tail:
                return replace(entity, start=start, end=end, parts=())
        return None

    def _find_listed(self, name: str) -> str | None:
        """The canonical name, if a dictionary lists this as one head."""
        (entity,) = self._whole_entities([name])
        return entity.canonical if entity and entity.label in self._relation.head and not entity.parts else None

    def _whole_entities(self, names: Sequence[str]) -> list[Entity | None]:
        if not (self._labeller and names):
            return [None] * len(names)
        tagged = self._labeller.tag([Document("", name) for name in names])
        return [next((e for e in document.entities if e.text == document.text), None) for document in tagged]


def _is_inside_word(pair: str) -> bool:
    return pair.isascii() and pair.isalnum()
