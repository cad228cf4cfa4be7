"""Regular expressions from users' files, tried at chosen positions of a large text. None can hang a run."""

from math import prod
from time import monotonic
from typing import Annotated, Any

import numpy as np
import regex
from pydantic import AfterValidator

from weaklabel.errors import UserError
from weaklabel.limits import MAX_REPEATS
from weaklabel.text.characters import CharacterSet, Ints, lookup
from weaklabel.text.lines import Text

REACH = 200
"""A pattern sees this many characters to each side of its position, and never another line."""

_SECONDS = 2.0
_SECONDS_PER_POSITION = 1e-4
_SECONDS_PER_CHARACTER = 0.01
_NUMBERED_GROUP = regex.compile(r"(?<!\\)(?:\\\\)*\\[1-9]")
_COUNT = regex.compile(r"(\)?)\s*\{0*([0-9]+)")
# Recursion can fill the memory, and the other two move the start of a match.
_UNSUPPORTED = regex.compile(r"(?<!\\)(?:\\\\)*(\(\?(?:R|[+-]?[0-9]|&|P[>&]|[a-zV01]*r)|\\K)")
_LITERAL = regex.compile(r"\\[pP]\{[^}]*\}|\\[^bBAZzmMGgN]|\[\^?+\]?+(?:\\.|[^\]\\\[])*+\]")
_ASSERTION = regex.compile(
    rf"(?:{_LITERAL.pattern})(*SKIP)(*FAIL)|(?=\(\?<?[=!])(\((?:{_LITERAL.pattern}|(?1)|[^()])*+\))|\\[bBAZzmMG]|[$^]"
)
# Flags, references, conditions, possessives and nested sets: beside these, dropping an assertion could lose a match.
_INTRICATE = regex.compile(r"\(\?(?![:=!<]|P<)|\(\*|\\[gN]|[*+?}]\+|\[")


def _mentions_case(source: str) -> bool:
    plain = regex.sub(r"\\[pPN]\{[^}]*\}|\\[uUx][0-9A-Fa-f]+|\\.|\(\?P(?:<\w+>|=\w+)", "", source)
    return plain != plain.lower() or bool(
        regex.search(r"(?i)\\p\{\^?(?:L[lut]|upper|lower)|:(?:upper|lower):|\(\?-i", source)
    )


def _checked(source: str) -> str:
    # Compiling writes each counted repeat out, and nothing can stop it.
    counts = [(closes, max(int(count[:12]), 1)) for closes, count in _COUNT.findall(source)]
    alone = max((count for closes, count in counts if not closes), default=1)
    if alone * prod(count for closes, count in counts if closes) > MAX_REPEATS:
        raise ValueError(f"{source!r} repeats something more than the limit of {MAX_REPEATS:,} times")
    if unsupported := _UNSUPPORTED.search(source):
        raise ValueError(f"{source!r} has {unsupported[1]}, which cannot be used here")
    try:
        regex.compile(source)
        regex.compile(f"(?:{source})")
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"{source!r} is not a regular expression ({error})") from error
    if _NUMBERED_GROUP.search(source):  # Expressions are joined to their context, which shifts the numbers.
        raise ValueError(f"{source!r} refers to a group by number. Write (?P<name>...) and (?P=name)")
    return source


Expression = Annotated[str, AfterValidator(_checked)]


def edge_characters(source: str, last: bool = False) -> CharacterSet:
    """The characters with which a match of `source` might begin, or end."""
    # One character alone cannot answer an assertion about its neighbours, so each is taken to hold.
    anything = not source or bool(_INTRICATE.search(_LITERAL.sub("x", source)))
    compiled = regex.compile("" if anything else _ASSERTION.sub("(?:)", source), regex.REVERSE if last else 0)

    def might(character: str) -> bool:
        nonlocal anything
        try:
            return anything or bool(compiled.match(character, partial=True, timeout=_SECONDS_PER_CHARACTER))
        except TimeoutError:
            anything = True
            return True

    return CharacterSet(might)


class Pattern:
    """An expression with its context, which starts at a given position or, if `backwards`, ends there."""

    def __init__(
        self,
        source: str,
        preceded_by: str = "",
        followed_by: str = "",
        backwards: bool = False,
        smart_case: bool = False,
    ) -> None:
        """With `smart_case`, an expression that says nothing about capitals matches in any letter case."""
        self._any_case = smart_case and not _mentions_case(source + preceded_by + followed_by)
        self.source, self.backwards = source, backwards
        self._has_context = bool(preceded_by)
        whole = f"(?<={preceded_by})(?:{source})(?={followed_by})"
        self._match = regex.compile(whole, regex.REVERSE if backwards else 0).match
        self._before = edge_characters(source if backwards else preceded_by, last=True)
        self._after = edge_characters(followed_by if backwards else source)

    def candidates(self, text: Text) -> Ints:
        """The positions that have a fitting character on one side. `matches` looks at the other."""
        text = text.lowered if self._any_case else text
        if self._has_context:
            return np.flatnonzero(np.roll(self._before(text.codes), 1))
        return np.flatnonzero(self._after(text.codes))

    def matches(self, text: Text, positions: Ints) -> tuple[Ints, Ints, list[Any]]:
        """Where the pattern matches something: indices into `positions`, the lengths, and the match objects."""
        text = text.lowered if self._any_case else text
        tried = np.flatnonzero(self._after(lookup(text.codes, positions)))
        tried = tried[self._before(text.codes[positions[tried] - 1])]
        if not len(tried):
            return tried, tried, []
        at = positions[tried]
        line = np.searchsorted(text.newlines, at)
        lows = np.maximum(at - REACH, np.where(line > 0, text.newlines[line - 1] + 1, 0))
        highs = np.minimum(at + REACH, text.newlines[line])
        found = self._try(text.string, lows.tolist(), (at - lows).tolist(), highs.tolist())
        hits = [row for row, match in enumerate(found) if match and match[0]]
        found = [found[row] for row in hits]
        return tried[hits], np.array([len(match[0]) for match in found], np.int64), found

    def _try(self, string: str, lows: list[int], places: list[int], highs: list[int]) -> list[Any]:
        deadline = monotonic() + time_limit(len(places))
        starts: list[Any] = [0] * len(places) if self.backwards else places
        ends: list[Any] = places if self.backwards else [None] * len(places)
        match = self._match
        try:
            return [
                match(string[low:high], start, end, False, False, max(deadline - monotonic(), 0))
                for low, high, start, end in zip(lows, highs, starts, ends, strict=True)
            ]
        except TimeoutError:
            raise too_slow(self.source) from None


def time_limit(positions: int) -> float:
    """The seconds that an expression may take at so many positions."""
    return _SECONDS + _SECONDS_PER_POSITION * positions


def too_slow(source: str) -> UserError:
    return UserError(f"the regular expression {source!r} takes too long. Avoid nested repeats such as (a+)+.")


def leftmost(starts: Ints, ends: Ints) -> Ints:
    """Indices of the intervals that a scan from the left takes, in order. Of two with one start, the first wins."""
    order = np.argsort(starts, kind="stable")
    starts, ends = starts[order], ends[order]
    taken = np.ones(len(order), bool)
    reached = 0
    for index in (np.flatnonzero(starts[1:] < np.maximum.accumulate(ends)[:-1]) + 1).tolist():
        if taken[index - 1]:
            reached = ends[index - 1]
        taken[index] = starts[index] >= reached
    return order[taken]
