"""Choosing the tails of each head. The relation's `reach` lists where to look, and the first place with any wins."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise, product
from typing import NamedTuple

from weaklabel.relations.lists import NameList
from weaklabel.relations.passages import Mention, Passage
from weaklabel.relations.schema import Reach, Relation, Wording
from weaklabel.relations.words import words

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
    """Reads the lists of one passage from start to end, and remembers the tails that later sentences may refer to."""

    def __init__(self, passage: Passage, lists: Sequence[NameList], relation: Relation, wording: Wording) -> None:
        self._passage, self._lists, self._relation, self._wording = passage, lists, relation, wording
        self._latest: dict[tuple[Reach, str | None], list[Mention]] = {}
        """The latest heading, list, and names from the title: of any type (None), and of each type."""
        self._title: dict[str, Mention] = {}
        self._heading_is_answered = False

    def links(self) -> Iterator[Link]:
        """What a sentence denies of two names, it does not also state."""
        sentences = [(key, list(same)) for key, same in groupby(self._lists, lambda n: self._passage.sentence(n.start))]
        for (sentence, lists), (later, later_lists) in pairwise([*sentences, ((0, 0), [])]):
            if not self._relation.cue or self._has(self._relation.cue, sentence):
                links = list(self._sentence_links(lists, later_lists if later[0] == sentence[1] else []))
                denied = {(link.head.name, link.tail.name) for link in links if link.is_denied}
                yield from (link for link in links if (link.head.name, link.tail.name) not in denied)
            for names in lists:
                if names.is_head:
                    self._heading_is_answered = True
                elif not self._is_extra(names):
                    self._remember(names, sentence)

    def _sentence_links(self, lists: list[NameList], following: list[NameList]) -> Iterator[Link]:
        used: set[NameList] = set()
        for number, heads in enumerate(lists):
            if not heads.is_head:
                continue
            is_denied = self._has(self._relation.negation, heads.clause)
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
                elif found := self._elsewhere(heads, reach, following):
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
        place = next((place for place in range(number + 1, len(lists)) if not lists[place].is_head), None)
        if place is None or lists[place].is_host or self._is_extra(lists[place]):
            return None
        tails = lists[place]
        if self._distance(lists[number], tails) == _SENTENCE and self._latest:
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
        return self._has(source, (first.end, second.start)) or bool(words(source).match(after))

    def _is_denied(self, heads: NameList, tails: NameList, lists: list[NameList]) -> bool:
        """A negation denies the pair in its clause. With only one side there, it denies all pairs of that side."""
        for own, other in ((heads, tails), (tails, heads)):
            if self._has(self._relation.negation, own.clause):
                partners = [n for n in lists if n.is_head != own.is_head and self._distance(own, n) == _CLAUSE]
                if other in partners or (not partners and (own.is_head or own.start > other.start)):
                    return True
        return False

    def _elsewhere(self, heads: NameList, reach: Reach, following: list[NameList]) -> list[Mention]:
        """Tails from other sentences. `following` holds the lists of the next one."""
        statement = self._passage.statement(heads.start)
        if reach == "name" or self._has(self._relation.other_topic, statement):
            return []
        kind = self._hinted_type(heads.clause) or self._hinted_type(statement)
        if reach == "subject":
            tails = self._subject
        elif reach == "next":
            is_open = not any(names.is_head or self._has(self._relation.negation, names.clause) for names in following)
            tails = [tail for names in following for tail in names.mentions] if is_open else []
        else:
            return self._latest.get((reach, kind), [])
        return [tail for tail in tails if kind in (None, tail.type)]

    def _hinted_type(self, stretch: tuple[int, int]) -> str | None:
        hinted = [kind for kind, source in self._relation.tail_hints.items() if self._has(source, stretch)]
        return hinted[0] if len(hinted) == 1 else None

    @cached_property
    def _subject(self) -> list[Mention]:
        """The first mention of the tail that the document names most often."""
        tails = [tail for names in self._lists if not (names.is_head or names.is_host) for tail in names.mentions]
        counts = Counter(tail.name for tail in tails)
        return [max(tails, key=lambda tail: counts[tail.name])] if tails else []

    def _remember(self, tails: NameList, sentence: tuple[int, int]) -> None:
        if self._has(self._relation.negation, tails.clause) and tails.clause[0] > sentence[0]:
            return
        mentions = [same[0] for same in tails.by_name()]
        if sentence[0] == 0:
            self._title = {tail.name: tail for tail in mentions} | self._title
        is_heading = self._is_heading(tails)
        if is_heading or self._heading_is_answered:  # A heading holds until it has had a head and other tails follow.
            self._heading_is_answered = False
            for kind in (None, *self._relation.tail):
                self._latest.pop(("heading", kind), None)
        places: dict[Reach, list[Mention]] = {
            "list": mentions,
            "title": [self._title[tail.name] for tail in mentions if tail.name in self._title],
            "heading": mentions if is_heading else [],
        }
        for reach, found in places.items():
            for kind in (None, *self._relation.tail):
                if of_kind := [tail for tail in found if kind in (None, tail.type)]:
                    self._latest[reach, kind] = of_kind

    def _is_heading(self, tails: NameList) -> bool:
        text, (low, high) = self._passage.text, self._passage.statement(tails.start)
        before, after = text[low : tails.start], text[tails.end : high]
        wording = self._wording
        stands_alone = words(wording.before_heading).fullmatch(before) and words(wording.after_heading).match(after)
        return bool(stands_alone or words(wording.numbering).fullmatch(before))

    def _is_extra(self, tails: NameList) -> bool:
        """Tails after a word such as 兼治 come on top of a head's main ones, and do not replace them."""
        return self._has(self._relation.also, (tails.clause[0], tails.start))

    def _has(self, source: str, stretch: tuple[int, int]) -> bool:
        return bool(source and words(source).search(self._passage.text[stretch[0] : stretch[1]]))
