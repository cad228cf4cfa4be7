"""Choosing the tails of each head. The relation's `reach` lists where to look, and the first place with any wins."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, product
from typing import NamedTuple

from weaklabel.relations.context import Context
from weaklabel.relations.expressions import compiled
from weaklabel.relations.lists import NameList
from weaklabel.relations.passages import Mention, Passage
from weaklabel.relations.schema import Reach, Relation, Wording

# The smallest stretch of text that holds two lists.
_CLAUSE, _STATEMENT, _SENTENCE = range(3)


class Link(NamedTuple):
    head: Mention
    tail: Mention
    reach: Reach
    is_denied: bool = False

    @property
    def is_in_one_sentence(self) -> bool:
        return self.reach in ("name", "clause", "sentence")


class Pairing:
    """Reads the lists of one passage, sentence by sentence."""

    def __init__(self, passage: Passage, lists: Sequence[NameList], relation: Relation, wording: Wording) -> None:
        self._passage, self._lists, self._relation, self._wording = passage, lists, relation, wording
        self._context = Context(passage, lists, relation, wording)

    def links(self) -> Iterator[Link]:
        """What a sentence denies of two names, it does not also state."""
        sentences = [(key, list(same)) for key, same in groupby(self._lists, lambda n: self._passage.sentence(n.start))]
        for (sentence, lists), (later, later_lists) in pairwise([*sentences, ((0, 0), [])]):
            if not self._relation.cue or self._passage.has(self._relation.cue, sentence):
                links = list(self._sentence_links(lists, later_lists if later[0] == sentence[1] else []))
                denied = {(link.head.name, link.tail.name) for link in links if link.is_denied}
                yield from (link for link in links if (link.head.name, link.tail.name) not in denied)
            for names in lists:
                if names.is_head or not self._is_extra(names):
                    self._context.remember(names)

    def _sentence_links(self, lists: list[NameList], following: list[NameList]) -> Iterator[Link]:
        used: set[NameList] = set()
        for number, heads in enumerate(lists):
            if not heads.is_head:
                continue
            is_denied = self._passage.has(self._relation.negation, heads.clause)
            searching = []
            for head in heads.mentions:
                if "name" in self._relation.reach and head.host and head.host.type in self._relation.tail:
                    yield Link(head, head.host, "name", is_denied)
                else:
                    searching.append(head)
            for reach in self._relation.reach if searching else ():
                if reach in ("clause", "sentence"):
                    if tails := self._nearest(lists, number, _CLAUSE if reach == "clause" else _SENTENCE):
                        used.add(tails)
                        yield from (link for link in self._pair(heads, tails, lists) if link.head in searching)
                        break
                elif found := self._context.tails(heads, reach, following):
                    yield from (Link(head, tail, reach, is_denied) for head, tail in product(searching, found))
                    break
        yield from self._further_links(lists, used)

    def _further_links(self, lists: list[NameList], used: set[NameList]) -> Iterator[Link]:
        """Tails that no head chose belong to the heads before them in the statement: A 对 X 有效，对 Y 也有效."""
        farthest = _STATEMENT if "sentence" in self._relation.reach else _CLAUSE
        run: list[NameList] = []
        for number, names in enumerate(lists):
            if names.is_head:
                run = [*run, names] if number and lists[number - 1].is_head else [names]
            elif names not in used and not names.is_host and {"clause", "sentence"} & set(self._relation.reach):
                for heads in run:
                    if self._distance(heads, names) <= farthest:
                        yield from self._pair(heads, names, lists)

    def _nearest(self, lists: list[NameList], number: int, farthest: int) -> NameList | None:
        """The closer of the tails before and after some heads. A tie goes the way that the statement began."""
        heads = lists[number]
        before = next((n for n in reversed(lists[:number]) if not n.is_head and not self._is_extra(n)), None)
        after = self._next_tails(lists, number)
        opener = next(names for names in lists if self._distance(names, heads) <= _STATEMENT)
        options = [names for names in ((after, before) if opener.is_head else (before, after)) if names]
        best = min(options, key=lambda tails: self._distance(heads, tails), default=None)
        return best if best and self._distance(heads, best) <= farthest else None

    def _next_tails(self, lists: list[NameList], number: int) -> NameList | None:
        """The tails after some heads. Past a semicolon they count only if the document had no tails before."""
        place = next((place for place in range(number + 1, len(lists)) if not lists[place].is_head), None)
        if place is None or lists[place].is_host or self._is_extra(lists[place]):
            return None
        tails = lists[place]
        if self._distance(lists[number], tails) == _SENTENCE and self._context.has_tails:
            return None
        if place + 1 < len(lists) and lists[place + 1].is_head:  # In "用 A，Y 可用 B", Y has a head of its own.
            return None if self._distance(tails, lists[place + 1]) < self._distance(lists[place - 1], tails) else tails
        return tails

    def _distance(self, one: NameList, other: NameList) -> int:
        if one.clause[0] < other.clause[1] and other.clause[0] < one.clause[1]:
            return _CLAUSE
        return _STATEMENT if self._passage.statement(one.start) == self._passage.statement(other.start) else _SENTENCE

    def _pair(self, heads: NameList, tails: NameList, lists: list[NameList]) -> Iterator[Link]:
        is_denied = self._is_denied(heads, tails, lists)
        reach: Reach = "clause" if self._distance(heads, tails) == _CLAUSE else "sentence"
        left, right = heads.by_name(), tails.by_name()
        in_order = len(left) == len(right) and self._says_respectively(heads, tails)
        for same_heads, same_tails in zip(left, right, strict=True) if in_order else product(left, right):
            yield from (Link(head, same_tails[0], reach, is_denied) for head in same_heads)

    def _says_respectively(self, heads: NameList, tails: NameList) -> bool:
        first, second = sorted((heads, tails), key=lambda names: names.start)
        after = self._passage.text[second.end : self._passage.sentence(second.start)[1]]
        source = self._wording.respectively
        return self._passage.has(source, (first.end, second.start)) or bool(compiled(source).match(after))

    def _is_denied(self, heads: NameList, tails: NameList, lists: list[NameList]) -> bool:
        """A negation denies the pair in its clause. With only one side there, it denies all pairs of that side."""
        for own, other in ((heads, tails), (tails, heads)):
            if self._passage.has(self._relation.negation, own.clause):
                partners = [n for n in lists if n.is_head != own.is_head and self._distance(own, n) == _CLAUSE]
                if other in partners or (not partners and (own.is_head or own.start > other.start)):
                    return True
        return False

    def _is_extra(self, tails: NameList) -> bool:
        """Tails after a word such as 兼治 come on top of a head's main ones, and do not replace them."""
        return self._passage.has(self._relation.also, (tails.clause[0], tails.start))
