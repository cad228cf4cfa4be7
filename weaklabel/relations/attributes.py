"""Finding values such as a strength or a dose, and giving each to the mention that it describes."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from weaklabel.relations.expressions import any_of, compiled, matched_value
from weaklabel.relations.passages import Mention, Passage
from weaklabel.relations.schema import Attribute, Wording

_NUMBER = r"(?:[0-9]{1,2}(?:,[0-9]{3})+(?![0-9])|[0-9]{1,15})(?:\.[0-9]{1,15})?"
_WORD_END = r"(?!(?<=[a-z])[a-z])"
_BLANK = "\0"


@dataclass(frozen=True, eq=False, slots=True)
class Value:
    start: int
    end: int
    low: float | None = None
    high: float | None = None
    unit: str | None = None


class Attributes:
    """The values in one passage, and their owners among `heads`."""

    def __init__(
        self, passage: Passage, heads: Sequence[Mention], attributes: Mapping[str, Attribute], wording: Wording
    ) -> None:
        self._passage, self._heads, self._wording = passage, heads, wording
        self._letters = list(passage.text) if attributes else []
        self.of: dict[Mention, dict[str, Value]] = defaultdict(dict)
        sentences = sorted({passage.sentence(head.start) for head in heads})
        found = {name: self._find(attribute, sentences) for name, attribute in attributes.items()}
        self._blanked = "".join(self._letters) or passage.text
        for name, attribute in attributes.items():
            self._assign(name, attribute, found[name])

    def bare_name(self, head: Mention) -> str:
        """The name of a head, without the values that its entity took in: 甲乙丙 for 15%甲乙丙乳油."""
        kept = self._blanked[head.start : head.end]
        start, end = head.end - len(kept.lstrip(_BLANK + " ")), head.start + len(kept.rstrip(_BLANK + " "))
        return self._passage.written(start, end) if _BLANK in kept and start < end else head.name

    def gap(self, start: int, end: int) -> str:
        """A stretch of the text, without the values in it."""
        return self._blanked[start:end].replace(_BLANK, "")

    def _find(self, attribute: Attribute, sentences: Sequence[tuple[int, int]]) -> list[Value]:
        """Text that an earlier attribute took is not read again."""
        values, pattern = [], compiled(_value_pattern(attribute, self._wording))
        for low, high in sentences:
            sentence = "".join(self._letters[low:high])
            for match in pattern.all(sentence):
                start, end = low + match.start(), low + match.end()
                if not self._is_apart(start, end):
                    continue
                if match["low"]:
                    numbers = [float(text.replace(",", "")) for text in (match["low"], match["high"] or match["low"])]
                    unit = matched_value(match, attribute.units, "unit") or self._amount(attribute, match, low)
                    values.append(Value(start, end, min(numbers), max(numbers), unit))
                else:
                    values.append(Value(start, end))
                self._letters[start:end] = _BLANK * (end - start)
        return values

    def _is_apart(self, start: int, end: int) -> bool:
        """Whether a stretch lies outside the names. A head may begin or end with a value: 1.8%阿维菌素乳油."""
        mentions = self._passage.mentions
        last = bisect_left(mentions, end, key=lambda mention: mention.start) - 1
        if last < 0 or mentions[last].end <= start:
            return True
        mention = mentions[last]
        return mention.type == self._heads[0].type and (start <= mention.start) != (end >= mention.end)

    def _amount(self, attribute: Attribute, match: Any, sentence_start: int) -> str:
        """A unit such as g/mu. A sentence may state its area once for all amounts: 每亩用 A 20克或 B 30克."""
        per = matched_value(match, attribute.per, "per")
        if not per:
            before = "".join(self._letters[sentence_start : sentence_start + match.start()])
            earlier = compiled(any_of(attribute.per, "per") + _WORD_END).all(before)
            per = matched_value(earlier[-1], attribute.per, "per") if earlier else None
        return "/".join(filter(None, [matched_value(match, attribute.amounts, "amount"), per]))

    def _assign(self, name: str, attribute: Attribute, values: list[Value]) -> None:
        self._assign_in_order(name, values)
        taken = {own[name] for own in self.of.values() if name in own}
        for side in ("before", "after") if attribute.prefer == "before" else ("after", "before"):
            gap = compiled(attribute.gap_before if side == "before" else attribute.gap_after)
            for number, head in enumerate(self._heads):
                if name in self.of[head]:
                    continue
                for value in self._beside(number, values, side):
                    between = self.gap(value.end, head.start) if side == "before" else self.gap(head.end, value.start)
                    if value not in taken and gap.fullmatch(between):
                        self.of[head][name] = value
                        taken.add(value)
                        break
        for head, following in reversed(list(pairwise(self._heads))):
            shared = self.of[following].get(name)
            is_linked = compiled(attribute.shared_across).fullmatch(self.gap(head.end, following.start))
            if shared and shared.start > following.start and is_linked:
                self.of[head].setdefault(name, shared)

    def _beside(self, number: int, values: list[Value], side: str) -> list[Value]:
        """The values between a head and its neighbour in the same statement, the nearest first."""
        head = self._heads[number]
        low, high = self._passage.statement(head.start)
        if side == "before":
            low = max(low, self._heads[number - 1].end) if number else low
            return _starting_in(values, low, head.start + 1)[::-1]
        high = min(high, self._heads[number + 1].start) if number + 1 < len(self._heads) else high
        return _starting_in(values, head.start + 1, high)

    def _assign_in_order(self, name: str, values: list[Value]) -> None:
        """A 和 B 分别用 20克 和 30克: as many values as there are heads before them."""
        waiting: list[Mention] = []
        for number, head in enumerate(self._heads):
            statement = self._passage.statement(head.start)
            waiting = [*(other for other in waiting if other.start >= statement[0]), head]
            following = self._beside(number, values, "after")
            if len(following) == len(waiting) > 1:
                text, respectively = self._passage.text, compiled(self._wording.respectively)
                before = respectively.search(text[head.end : following[0].start])
                if before or respectively.match(text[following[-1].end : statement[1]]):
                    for owner, value in zip(waiting, following, strict=True):
                        self.of[owner][name] = value
            if following:
                waiting = []


def _starting_in(values: list[Value], low: int, high: int) -> list[Value]:
    first, stop = (bisect_left(values, position, key=lambda value: value.start) for position in (low, high))
    return values[first:stop]


def _value_pattern(attribute: Attribute, wording: Wording) -> str:
    unit, amount = any_of(attribute.units, "unit"), any_of(attribute.amounts, "amount")
    per, first_unit = any_of(attribute.per, "per"), any_of(attribute.units | attribute.amounts)
    quantity = (
        rf"(?:{per} ?)?(?<![0-9]\.?)(?P<low>{_NUMBER})"
        rf"(?: ?{first_unit}? ?(?:{wording.range or '(?!)'}) ?(?P<high>{_NUMBER}))?"
        rf" ?(?>{unit}{_WORD_END}|{amount}{_WORD_END}(?: ?{per}{_WORD_END})?)"
    )
    word = rf"{_WORD_END}(?:{attribute.words or '(?!)'}){_WORD_END}"
    return rf"(?<!{attribute.not_preceded_by or '(?!)'})(?:{quantity}|{word})(?!{attribute.not_followed_by or '(?!)'})"
