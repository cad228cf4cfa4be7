"""Rules that turn dictionary matches into whole names: as written in TOML, and as applied to spans."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
import regex
from numpy.typing import NDArray
from pydantic import AfterValidator, Field, model_validator

from weaklabel.errors import UserError
from weaklabel.io.outputs import PathLike
from weaklabel.io.settings import BUILTIN, Settings, locate, read_settings
from weaklabel.lexicon.dictionary import Dictionary
from weaklabel.lexicon.matcher import inside_word
from weaklabel.lexicon.types import type_name
from weaklabel.text.characters import Flags, Ints, lookup, slices, to_codes, to_text
from weaklabel.text.folding import fold, lower
from weaklabel.text.lines import Text
from weaklabel.text.patterns import REACH, Expression, Pattern, leftmost
from weaklabel.text.spans import Spans, runs

DEFAULT_RULES = "builtin:forestry"

TypeName = Annotated[str, AfterValidator(type_name)]
Link = Annotated[str, AfterValidator(lambda link: to_text(lower(fold(to_codes(link)))))]


class JoinRule(Settings):
    """Joins a span to the one after it."""

    kind: Literal["join"]
    name: str
    left: tuple[TypeName, ...]
    right: tuple[TypeName, ...]
    between: tuple[Link, ...] = ("",)
    type: TypeName | None = None
    canonical: Literal["right", "both"] = "both"
    has_own_host: Expression = ""
    """A right name that starts with this, or with a left-hand term, keeps its own canonical name."""
    repeat: bool = False

    def apply(self, text: Text, spans: Spans, dictionary: Dictionary, source: int) -> Spans:
        lefts = np.flatnonzero(
            _has_type(self.left, spans, dictionary)[:-1] & _has_type(self.right, spans, dictionary)[1:]
        )
        gaps = spans.starts[lefts + 1] - spans.ends[lefts]
        linked = np.zeros(len(lefts), bool)
        for link in self.between:
            fits = gaps == len(link)
            for offset, character in enumerate(link):
                fits &= lookup(text.lowered.codes, spans.ends[lefts] + offset) == ord(character)
            linked |= fits
        lefts = lefts[linked]
        if not dictionary.normalizer.matches_literally:  # A name beside itself or its own alias makes no new name.
            same = (spans.canonicals[lefts] == spans.canonicals[lefts + 1]) & (spans.canonicals[lefts] != "")
            lefts = lefts[~same | (spans.ends[lefts] < spans.starts[lefts + 1])]
        chains = runs(lefts)  # The first and the last row of each chain of linked spans.
        firsts, lasts = chains.starts if self.repeat else chains.ends - 1, chains.ends
        short = spans.ends[lasts] - spans.starts[firsts] <= REACH
        firsts, lasts = firsts[short], lasts[short]

        canonicals = spans.canonicals[lasts]
        if self.canonical == "both":
            canonicals = self._true_names(_joined_canonicals(text, spans, firsts, lasts), canonicals, dictionary)
        type_sets = _result_types(self.type, self.right, spans.type_sets[lasts], dictionary)
        made = _rule_spans(spans.starts[firsts], spans.ends[lasts], type_sets, source, canonicals)
        return spans.replaced_by(dictionary.without_rejected(made, text))

    def _true_names(self, joined: NDArray[Any], rights: NDArray[Any], dictionary: Dictionary) -> NDArray[Any]:
        """早稻 + 纹枯病 is 水稻纹枯病, but 早稻 + 稻瘟病 is 稻瘟病. A listed name keeps its listed canonical."""
        if dictionary.normalizer.matches_literally or not len(joined):
            return joined
        names = dict(zip(joined.tolist(), rights.tolist(), strict=True))
        for (name, right), row in zip(list(names.items()), dictionary.rows_of(list(names)), strict=True):
            has_host = self.has_own_host and regex.match(self.has_own_host, right, timeout=1)
            has_host = has_host or dictionary.starts_with(right, set(self.left) - set(self.right))
            if row >= 0:
                names[name] = dictionary.canonical[row]
            else:
                names[name] = right if name and has_host else name
        return np.array([names[name] for name in joined.tolist()], object)


class ExtendRule(Settings):
    """Stretches a span over the text before or after it."""

    kind: Literal["extend"]
    name: str
    types: tuple[TypeName, ...]
    before: Expression = ""
    after: Expression = ""
    only: Expression = ""
    """If given, the span's own text has to match this."""
    type: TypeName | None = None
    canonical: Literal["same", "none"] = "none"

    @model_validator(mode="after")
    def _one_side(self) -> Self:
        if bool(self.before) == bool(self.after):
            raise ValueError("give either `before` or `after`")
        return self

    @cached_property
    def _pattern(self) -> Pattern:
        return Pattern(self.before or self.after, backwards=bool(self.before), smart_case=True)

    @cached_property
    def _only(self) -> Pattern:
        return Pattern(self.only, smart_case=True)

    def apply(self, text: Text, spans: Spans, dictionary: Dictionary, source: int) -> Spans:
        rows = np.flatnonzero(_has_type(self.types, spans, dictionary))
        hits, lengths, _ = self._pattern.matches(text, (spans.starts if self.before else spans.ends)[rows])
        old = spans[rows[hits]]
        if self.only:
            hits, widths, _ = self._only.matches(text, old.starts)
            hits = hits[widths == old.lengths[hits]]
            old, lengths = old[hits], lengths[hits]
        starts, ends = (old.starts - lengths, old.ends) if self.before else (old.starts, old.ends + lengths)
        canonicals = old.canonicals if self.canonical == "same" else np.full(len(old), "", object)
        type_sets = _result_types(self.type, self.types, old.type_sets, dictionary)
        return _place(_rule_spans(starts, ends, type_sets, source, canonicals), text, spans, dictionary)


class PatternRule(Settings):
    """Makes a span of whatever a regular expression matches."""

    kind: Literal["pattern"]
    name: str
    pattern: Expression
    preceded_by: Expression = ""
    followed_by: Expression = ""
    type: TypeName
    new_type: bool = False

    @cached_property
    def _pattern(self) -> Pattern:
        return Pattern(self.pattern, self.preceded_by, self.followed_by, smart_case=True)

    def apply(self, text: Text, spans: Spans, dictionary: Dictionary, source: int) -> Spans:
        positions = self._pattern.candidates(text)
        hits, lengths, _ = self._pattern.matches(text, positions)
        found = Spans(positions[hits], positions[hits] + lengths)
        found = found[spans.rows_of(found) < 0]  # What is a span already keeps its type, source and canonical name.
        type_sets = np.full(len(found), dictionary.type_sets.index((self.type,)))
        return _place(
            _rule_spans(found.starts, found.ends, type_sets, source, np.full(len(found), "", object)),
            text,
            spans,
            dictionary,
        )


Rule = Annotated[JoinRule | ExtendRule | PatternRule, Field(discriminator="kind")]


class RuleSet(Settings):
    """Rules, applied in order, after those of `include`."""

    include: Annotated[str, Field(pattern=f"^{BUILTIN}")] | None = None
    rule: tuple[Rule, ...] = ()

    @classmethod
    def load(cls, spec: PathLike = DEFAULT_RULES) -> RuleSet:
        if str(spec).lower() == "none":
            return cls()
        path = locate(spec, "dictionaries/rules")
        try:
            rules = read_settings(path, cls)
            return cls(rule=cls.load(rules.include).rule + rules.rule) if rules.include else rules
        except UserError as error:
            raise UserError(error.message, error.path or path, error.line) from error

    @property
    def new_types(self) -> list[str]:
        """The types that rules bring although no dictionary has them."""
        return [rule.type for rule in self.rule if rule.kind == "pattern" and rule.new_type]


def _joined_canonicals(text: Text, spans: Spans, firsts: Ints, lasts: Ints) -> NDArray[Any]:
    """For each chain of spans, their canonical names with the text between them. Empty if one of them has none."""
    joined, rows, growing = spans.canonicals[lasts], lasts.copy(), np.arange(len(lasts))
    while len(growing := growing[rows[growing] > firsts[growing]]):  # Each round puts one more name in front.
        rows[growing] -= 1
        heads, tails = spans.canonicals[rows[growing]], joined[growing]
        links = np.array(slices(text.string, spans.ends[rows[growing]], spans.starts[rows[growing] + 1]), object)
        joined[growing] = np.where((heads == "") | (tails == ""), "", heads + links + tails)
    return joined


def _rule_spans(starts: Ints, ends: Ints, type_sets: Ints, source: int, canonicals: NDArray[Any]) -> Spans:
    return Spans(starts, ends, type_sets=type_sets, sources=np.full(len(starts), source), canonicals=canonicals)


def _has_type(types: Sequence[str], spans: Spans, dictionary: Dictionary) -> Flags:
    return np.array([any(name in types for name in names) for names in dictionary.type_sets])[spans.type_sets]


def _result_types(stated: str | None, types: Sequence[str], type_sets: Ints, dictionary: Dictionary) -> Ints:
    """The type set of a rule's result: the stated type, or else the span's type for which the rule fired."""
    numbers = {names[0]: number for number, names in enumerate(dictionary.type_sets) if len(names) == 1}
    results = [stated or next((name for name in names if name in types), names[0]) for names in dictionary.type_sets]
    return np.array([numbers[name] for name in results])[type_sets]


def _place(made: Spans, text: Text, spans: Spans, dictionary: Dictionary) -> Spans:
    """Add the new spans, which may swallow old ones but may not cut one, cut a word, or hold a blocked phrase."""
    firsts, stops = spans.overlapping(made)
    fits = (
        (np.append(spans.starts, len(text.codes))[firsts] >= made.starts)
        & (np.append(0, spans.ends)[stops] <= made.ends)
        & ~spans[spans.type_sets == 0].touch(made)
        & ~inside_word(text, made.starts)
        & ~inside_word(text, made.ends)
    )
    made = dictionary.without_rejected(made[fits], text)
    made = made[np.argsort(-made.ends, kind="stable")]  # Of two with one start, the longer wins.
    return spans.replaced_by(made[leftmost(made.starts, made.ends)])
