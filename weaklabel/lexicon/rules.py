"""Rules that turn dictionary matches into whole names: as written in TOML, and as applied to spans."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from weaklabel.errors import UserError
from weaklabel.lexicon.dictionary import Dictionary
from weaklabel.lexicon.matcher import inside_word
from weaklabel.lexicon.spans import Spans
from weaklabel.lexicon.types import type_name
from weaklabel.outputs import PathLike
from weaklabel.text.characters import Flags, Ints, lookup, slices, to_codes, to_text
from weaklabel.text.folding import fold, lower
from weaklabel.text.patterns import REACH, Expression, Pattern, Text, leftmost
from weaklabel.text.settings import BUILTIN, Settings, locate, read_settings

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
    repeat: bool = False

    def apply(self, text: Text, spans: Spans, dictionary: Dictionary, source: int) -> Spans:
        lefts = np.flatnonzero(_having(self.left, spans, dictionary)[:-1] & _having(self.right, spans, dictionary)[1:])
        gaps = spans.starts[lefts + 1] - spans.ends[lefts]
        linked = np.zeros(len(lefts), bool)
        for link in self.between:
            fits = gaps == len(link)
            for offset, character in enumerate(link):
                fits &= lookup(text.codes, spans.ends[lefts] + offset) == ord(character)
            linked |= fits
        lefts = lefts[linked]
        firsts = lefts[np.diff(lefts, prepend=-2) > 1]
        lasts = lefts[np.diff(lefts, append=len(spans) + 1) > 1] + 1
        if not self.repeat:
            firsts = lasts - 1
        short = spans.ends[lasts] - spans.starts[firsts] <= REACH
        firsts, lasts = firsts[short], lasts[short]

        canonicals = spans.canonicals[lasts]
        if self.canonical == "both":
            rows, growing = lasts.copy(), np.arange(len(lasts))
            while len(growing := growing[rows[growing] > firsts[growing]]):
                rows[growing] -= 1
                heads, tails = spans.canonicals[rows[growing]], canonicals[growing]
                links = slices(text.string, spans.ends[rows[growing]], spans.starts[rows[growing] + 1])
                canonicals[growing] = np.where(
                    (heads == "") | (tails == ""), "", heads + np.array(links, object) + tails
                )
        kinds = _kinds(self.type, self.right, spans.kinds[lasts], dictionary)
        made = Spans(spans.starts[firsts], spans.ends[lasts], kinds, np.full(len(lasts), source), canonicals)
        return spans.replaced_by(made)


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
        return Pattern(self.before or self.after, backwards=bool(self.before))

    @cached_property
    def _only(self) -> Pattern:
        return Pattern(self.only)

    def apply(self, text: Text, spans: Spans, dictionary: Dictionary, source: int) -> Spans:
        rows = np.flatnonzero(_having(self.types, spans, dictionary))
        hits, lengths, _ = self._pattern.matches(text, (spans.starts if self.before else spans.ends)[rows])
        old = spans[rows[hits]]
        if self.only:
            hits, widths, _ = self._only.matches(text, old.starts)
            hits = hits[widths == (old.ends - old.starts)[hits]]
            old, lengths = old[hits], lengths[hits]
        starts, ends = (old.starts - lengths, old.ends) if self.before else (old.starts, old.ends + lengths)
        canonicals = old.canonicals if self.canonical == "same" else np.full(len(old), "", object)
        kinds = _kinds(self.type, self.types, old.kinds, dictionary)
        return _place(Spans(starts, ends, kinds, np.full(len(old), source), canonicals), text, spans)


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
        return Pattern(self.pattern, self.preceded_by, self.followed_by)

    def apply(self, text: Text, spans: Spans, dictionary: Dictionary, source: int) -> Spans:
        positions = self._pattern.candidates(text)
        hits, lengths, _ = self._pattern.matches(text, positions)
        starts, ends = positions[hits], positions[hits] + lengths
        # What is a span already keeps its type, its source and its canonical name.
        row = np.searchsorted(spans.starts, starts)
        known = (np.append(spans.starts, -1)[row] == starts) & (np.append(spans.ends, -1)[row] == ends)
        starts, ends = starts[~known], ends[~known]
        kinds = np.full(len(starts), dictionary.kinds.index((self.type,)))
        made = Spans(starts, ends, kinds, np.full(len(starts), source), np.full(len(starts), "", object))
        return _place(made, text, spans)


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


def _having(types: Sequence[str], spans: Spans, dictionary: Dictionary) -> Flags:
    return np.array([any(name in types for name in kind) for kind in dictionary.kinds])[spans.kinds]


def _kinds(stated: str | None, types: Sequence[str], kinds: Ints, dictionary: Dictionary) -> Ints:
    """The kind of a rule's result: the stated type, or else the span's type for which the rule fired."""
    numbers = {kind[0]: number for number, kind in enumerate(dictionary.kinds) if len(kind) == 1}
    results = [stated or next((name for name in kind if name in types), kind[0]) for kind in dictionary.kinds]
    return np.array([numbers[name] for name in results])[kinds]


def _place(made: Spans, text: Text, spans: Spans) -> Spans:
    """Add the new spans, which may swallow old ones but may not cut one, cut a word, or hold a blocked phrase."""
    firsts, stops = spans.overlapping(made.starts, made.ends)
    blocked_before = np.append(0, np.cumsum(spans.kinds == 0))
    fits = (
        (np.append(spans.starts, len(text.codes))[firsts] >= made.starts)
        & (np.append(0, spans.ends)[stops] <= made.ends)
        & (blocked_before[firsts] == blocked_before[stops])
        & ~inside_word(text, made.starts)
        & ~inside_word(text, made.ends)
    )
    made = made[fits]
    made = made[np.argsort(-made.ends, kind="stable")]  # Of two with one start, the longer wins.
    return spans.replaced_by(made[leftmost(made.starts, made.ends)])
