"""What the rest of a document offers to a head that has no tail in its own sentence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from weaklabel.relations.expressions import compiled
from weaklabel.relations.lists import NameList
from weaklabel.relations.passages import Mention, Passage
from weaklabel.relations.schema import Reach, Relation, Wording


class Context:
    """`remember` is called with each list of the passage, once that list's sentence has been paired."""

    def __init__(self, passage: Passage, lists: Sequence[NameList], relation: Relation, wording: Wording) -> None:
        self._passage, self._lists, self._relation, self._wording = passage, lists, relation, wording
        self._latest: dict[tuple[Reach, str | None], list[Mention]] = {}
        """The latest heading, list, and names from the title: of any type (None), and of each type."""
        self._title: dict[str, Mention] = {}
        self._heading_has_head = False

    @property
    def has_tails(self) -> bool:
        return bool(self._latest)

    def tails(self, heads: NameList, reach: Reach, following: list[NameList]) -> list[Mention]:
        """Tails from other sentences. `following` holds the lists of the next one."""
        statement = self._passage.statement(heads.start)
        if reach == "name" or self._passage.has(self._relation.other_topic, statement):
            return []
        kind = self._hinted_type(heads.clause) or self._hinted_type(statement)
        if reach == "subject":
            tails = self._subject
        elif reach == "next":
            is_open = not any(
                names.is_head or self._passage.has(self._relation.negation, names.clause) for names in following
            )
            tails = [tail for names in following for tail in names.mentions] if is_open else []
        else:
            return self._latest.get((reach, kind), [])
        return [tail for tail in tails if kind in (None, tail.type)]

    def remember(self, names: NameList) -> None:
        sentence_start = self._passage.sentence(names.start)[0]
        if names.is_head:
            self._heading_has_head = True
        # In "禁用 A 防治 X。", X is still the topic. In "A 对 X 有效，对 Y 无效。", Y is not.
        elif names.clause[0] == sentence_start or not self._passage.has(self._relation.negation, names.clause):
            self._remember_tails(names, is_title=sentence_start == 0)

    def _remember_tails(self, tails: NameList, is_title: bool) -> None:
        mentions, is_heading = [same[0] for same in tails.by_name()], self._is_heading(tails)
        if is_title:
            self._title = {tail.name: tail for tail in mentions} | self._title
        if is_heading or self._heading_has_head:  # A heading holds until it has had a head and other tails follow.
            self._heading_has_head = False
            self._latest = {key: found for key, found in self._latest.items() if key[0] != "heading"}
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
        stands_alone = compiled(wording.before_heading).fullmatch(before) and compiled(wording.after_heading).match(
            after
        )
        return bool(stands_alone or compiled(wording.numbering).fullmatch(before))

    def _hinted_type(self, stretch: tuple[int, int]) -> str | None:
        hinted = [kind for kind, source in self._relation.tail_hints.items() if self._passage.has(source, stretch)]
        return hinted[0] if len(hinted) == 1 else None

    @cached_property
    def _subject(self) -> list[Mention]:
        """The first mention of the tail that the document names most often."""
        tails = [tail for names in self._lists if not (names.is_head or names.is_host) for tail in names.mentions]
        counts = Counter(tail.name for tail in tails)
        return [max(tails, key=lambda tail: counts[tail.name])] if tails else []
