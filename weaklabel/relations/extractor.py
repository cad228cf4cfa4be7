"""From documents with entities to rows of evidence."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from weaklabel.document import Document
from weaklabel.lexicon.labeller import Labeller
from weaklabel.relations.attributes import Attributes, Value
from weaklabel.relations.hosts import Hosts
from weaklabel.relations.lists import name_lists, participants
from weaklabel.relations.pairing import Link, Pairing
from weaklabel.relations.passages import Mention, Passage, read_passages
from weaklabel.relations.schema import Relation, RelationSet

Row = dict[str, Any]


class _Linked(NamedTuple):
    """What one relation finds in one passage."""

    relation: Relation
    links: list[Link]
    values: Mapping[Mention, dict[str, Value]]
    """The attributes of each head."""


class Extractor:
    """`labeller` has the dictionaries that take a name such as 黄瓜霜霉病 apart, and that rule out implied mentions."""

    def __init__(self, relations: RelationSet, labeller: Labeller | None = None) -> None:
        self.relations, self._labeller = relations, labeller
        self._hosts = {
            relation.name: Hosts(relation, relations.implied, labeller)
            for relation in relations.relation
            if "name" in relation.reach or relation.named_after_tail
        }

    def evidence(self, documents: Sequence[Document]) -> Iterator[list[Row]]:
        """The rows of each document, in the order of their sentences."""
        passages = list(read_passages(documents, self.relations, self._labeller))
        for hosts in self._hosts.values():
            hosts.add(passages)
        found = [[self._links(passage, relation) for relation in self.relations.relation] for passage in passages]
        for name, hosts in self._hosts.items():
            links = (link for linked in chain(*found) if linked.relation.name == name for link in linked.links)
            hosts.look_up_full_names((link.head, link.tail) for link in links)
        return map(self._rows, passages, found)

    def _rows(self, passage: Passage, found: Sequence[_Linked]) -> list[Row]:
        names = self._full_names([(relation, link) for relation, links, _ in found for link in links])
        rows: dict[tuple[Any, ...], Row] = {}
        for relation, links, values in found:
            hosts = self._hosts.get(relation.name)
            for link in links:
                head = hosts.full_name(link.head, link.tail) if hosts else names.get(link.head, link.head.name)
                tail = names.get(link.tail, link.tail.name)
                stated = _attribute_cells(passage, values.get(link.head, {}))
                row = {"relation": relation.name, "head": head, "tail": tail} | stated | _place_cells(passage, link)
                # A sentence that repeats a name is still one piece of evidence.
                rows.setdefault((relation.name, head, tail, row["sentence_start"], *stated.values()), row)
        return sorted(rows.values(), key=lambda row: row["head_start"])

    def _links(self, passage: Passage, relation: Relation) -> _Linked:
        # A skipped mention still owns the values beside it, so that they go to no other.
        heads = [mention for mention in passage.mentions if mention.type in relation.head]
        mentions, wording = participants(passage, relation) if heads else [], self.relations.wording
        if len({mention.type in relation.head for mention in mentions}) < 2:  # It takes a head and a tail.
            return _Linked(relation, [], {})
        wanted = {name: self.relations.attribute[name] for name in relation.attributes}
        attributes = Attributes(passage, heads, wanted, wording)
        for head in heads:
            head.name = head.name if head.entity.canonical else attributes.bare_name(head)
        lists = name_lists(passage, mentions, relation, attributes, wording)
        links = list(Pairing(passage, lists, relation, wording).links())
        if hosts := self._hosts.get(relation.name):
            links = [link for link in links if link.is_in_one_sentence or hosts.may_attach(link.head, link.tail)]
        return _Linked(relation, links, attributes.of)

    def _full_names(self, links: Sequence[tuple[Relation, Link]]) -> dict[Mention, str]:
        """A mention with one host takes that host's name in the other relations too."""
        names: dict[Mention, set[str]] = defaultdict(set)
        for relation, link in links:
            if relation.named_after_tail:
                names[link.head].add(self._hosts[relation.name].full_name(link.head, link.tail))
        return {mention: options.pop() for mention, options in names.items() if len(options) == 1}


def _attribute_cells(passage: Passage, values: Mapping[str, Value]) -> Row:
    cells: Row = {}
    for name, value in values.items():
        cells[name] = passage.written(value.start, value.end)
        if value.low is not None:
            cells |= {f"{name}_min": value.low, f"{name}_max": value.high, f"{name}_unit": value.unit}
    return cells


def _place_cells(passage: Passage, link: Link) -> Row:
    cells: Row = {"found_by": link.reach}
    for side, mention in (("head", link.head), ("tail", link.tail)):
        entity = mention.entity
        cells |= {f"{side}_type": mention.type, f"{side}_text": entity.text}
        cells |= {f"{side}_start": entity.start, f"{side}_end": entity.end}
    own, other = passage.sentence(link.head.start), passage.sentence(link.tail.start)
    for name, stretch in {"sentence": own, **({"tail_sentence": other} if other != own else {})}.items():
        written = passage.written(*stretch)
        cells[name] = written.strip()
        cells[f"{name}_start"] = passage.original(*stretch)[0] + len(written) - len(written.lstrip())
    return cells
