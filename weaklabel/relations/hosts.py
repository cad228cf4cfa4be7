"""Names that hold their host. 黄瓜霜霉病 states a fact, and 霜霉病 in a text about cucumbers is the same disease."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations

from weaklabel.document import Entity
from weaklabel.lexicon.labeller import Labeller
from weaklabel.relations.expressions import compiled
from weaklabel.relations.name_lookup import NameLookup
from weaklabel.relations.passages import Mention, Passage
from weaklabel.relations.schema import Implied, Relation

_CACHED_NAMES = 20_000
_MOST_WORDS = 20


class Hosts:
    """For one relation. Without a labeller, only an entity's own `parts` can show its host."""

    def __init__(self, relation: Relation, implied: Sequence[Implied], labeller: Labeller | None) -> None:
        self._relation, self._lookup = relation, NameLookup(labeller)
        self._short_forms = [item for item in implied if item.type in relation.tail]
        self._host_in = lru_cache(_CACHED_NAMES)(self._find_host)

    def add(self, passages: Sequence[Passage]) -> None:
        """Give each head that holds a tail its `host`, and the name that all its spellings share."""
        heads = (m for passage in passages for m in passage.mentions if m.type in self._relation.named_after_tail)
        self._look_up_pieces(name for head in heads for name in (head.entity.text, head.name))
        for passage in passages:
            self._add(passage)

    def look_up_full_names(self, pairs: Iterable[tuple[Mention, Mention]]) -> None:
        """Look up at once what `full_name` would look up for each head and tail in turn."""
        pairs = [(head, tail) for head, tail in pairs if head.type in self._relation.named_after_tail and not head.host]
        self._lookup.entities(_concatenated(tail.name, head.name) for head, tail in pairs)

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

    def _look_up_pieces(self, names: Iterable[str]) -> None:
        """Look up at once every run of words in the names that are met for the first time."""
        new = {name for name in names if name not in self._lookup}
        runs = (name[start:end] for name in new for start, end in combinations([*_cuts(name), len(name)], 2))
        self._lookup.entities([*new, *runs])

    def _add(self, passage: Passage) -> None:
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

    def _shared_name(self, name: str) -> str:
        """早稻纹枯病 and 稻纹枯病 become 水稻纹枯病, where the part after the host is a name of its own."""
        host = self._host_in(name) or self._short_host(name)
        rest = self._listed_as(name[host.end :].strip()) if host and not host.start else None
        return self._joined(host.canonical or host.text, rest) if host and rest else name

    def _joined(self, host: str, name: str) -> str:
        if self._is_fixed(name) or host.casefold() in name.casefold() or self._host_in(name) or self._short_host(name):
            return name
        joined = _concatenated(host, name)
        return self._listed_as(joined) or joined

    def _is_fixed(self, name: str) -> bool:
        return bool(compiled(self._relation.fixed_names).search(name))

    def _short_host(self, name: str) -> Entity | None:
        """A short form of a tail at the start of a name, as in 稻瘟病. Like 稻飞虱, such a name states no fact."""
        for form in self._short_forms:
            if match := compiled(form.pattern).match(name):
                return Entity(0, match.end(), form.type, match[0], canonical=form.canonical)
        return None

    def _find_host(self, name: str) -> Entity | None:
        """The first and longest tail in a name that was matched whole. One character counts only at the start."""
        if self._is_fixed(name):
            return None
        stretches = [(start, end) for start, end in combinations(_cuts(name), 2) if not start or end - start > 1]
        stretches.sort(key=lambda stretch: (stretch[0], -stretch[1]))
        found = self._lookup.entities(name[start:end] for start, end in stretches)
        for (start, end), entity in zip(stretches, found, strict=True):
            if entity and entity.label in self._relation.tail:
                return replace(entity, start=start, end=end, parts=())
        return None

    def _listed_as(self, name: str) -> str | None:
        """The canonical name, if a dictionary lists this as one head."""
        (entity,) = self._lookup.entities([name])
        return entity.canonical if entity and entity.label in self._relation.head and not entity.parts else None


def _cuts(name: str) -> list[int]:
    """Where each word of a name starts, counting a Chinese character as a word. Empty for a very long name."""
    cuts = [0, *(cut for cut in range(1, len(name)) if not _is_inside_word(name[cut - 1 : cut + 1]))]
    return cuts if len(cuts) <= _MOST_WORDS else []


def _is_inside_word(pair: str) -> bool:
    return pair.isascii() and pair.isalnum()


def _concatenated(host: str, name: str) -> str:
    return f"{host} {name}" if host[-1].isascii() or name[0].isascii() else host + name
