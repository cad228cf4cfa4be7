"""Abbreviations that a document defines in brackets: `brown planthopper (BPH)`, or 褐飞虱(BPH)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import regex

from weaklabel.lexicon.matcher import Matcher
from weaklabel.text.characters import SPACE, CharacterSet, Ints, ranges
from weaklabel.text.language import NEVER_DEFINED, is_chinese_text
from weaklabel.text.lines import Text
from weaklabel.text.normalizer import Normalized
from weaklabel.text.patterns import leftmost
from weaklabel.text.positions import from_flat
from weaklabel.text.spans import Spans

_DEFINITION = regex.compile(
    r" ?\( ?(?:(?P<gloss>[A-Za-z][a-z.]+(?: [A-Za-z][a-z.]+){0,5}) ?[,;] ?|简称|缩写为?)?"
    r"(?P<short>[A-Za-z0-9]{1,10}(?: ?- ?[A-Za-z0-9]{1,6}){0,2}) ?(?:\)|[,;])"
)
_may_start_definition = CharacterSet(lambda character: character.isascii() or character in "简缩")
_REACH = 150


@dataclass(frozen=True)
class Definition:
    short: str
    start: int | None
    """Where the words begin that the abbreviation's letters come from. Chinese text gives no sign of that."""
    end: int


def find_definitions(text: Normalized, ends: Ints | None = None) -> list[Definition]:
    """Those whose full name stops at one of `ends`, or else all of them."""
    if ends is None:
        brackets = np.flatnonzero(text.codes == ord("("))
        ends = brackets - (text.codes[brackets - 1] == SPACE)
    brackets = ends + (text.codes[ends] == SPACE)
    definitions = []
    ends, inside = ends[opens := (text.codes[brackets] == ord("(")) & (ends > 0)], brackets[opens] + 1
    for end in ends[_may_start_definition(text.codes[inside])].tolist():
        match = _DEFINITION.match(text.string, end)
        if not match or (short := match["short"]) in NEVER_DEFINED or short == short.lower() or len(short) < 2:
            continue
        before = text.string[max(end - _REACH, 0) : end].rpartition("\n")[2] if text.string[end - 1] != "\n" else ""
        if is_chinese_text(before[-1:]):
            if sum(map(str.isupper, short)) > 1 and (short[-1].isalpha() or match["gloss"]):  # TN1 is a cultivar.
                definitions.append(Definition(short, None, end))
        elif not match["gloss"] and (length := _long_form_length(short, before)):
            definitions.append(Definition(short, end - length, end))
    return definitions


def abbreviation_mentions(text: Normalized, definitions: Sequence[Definition]) -> Spans:
    """Each use of an abbreviation in a document that defines it. `terms` gives its first definition there."""
    documents = text.document_at(np.array([definition.end - 1 for definition in definitions], np.int64)).tolist()
    first: dict[tuple[int, str], int] = {}
    for row, (document, definition) in enumerate(zip(documents, definitions, strict=True)):
        for form in definition.short, definition.short + "s", regex.sub("(?<=[A-Z]{2})s$", "", definition.short):
            first.setdefault((document, form), row)
    forms = sorted({form for _, form in first})
    searched = Spans(text.bounds[:-1], text.bounds[1:])[np.unique(np.array(documents, np.int64))]
    found = Matcher(forms, literal=True).occurrences(Text(text.codes[ranges(searched.starts, searched.ends)]))
    found = from_flat(found, searched)
    uses = zip(text.document_at(found.starts).tolist(), found.terms.tolist(), strict=True)
    rows = np.array([first.get((document, forms[form]), -1) for document, form in uses], np.int64)
    found = replace(found, terms=rows)[rows >= 0]
    return found[leftmost(found.starts, found.ends)]


def abbreviations_of(names: Spans, text: Normalized) -> Spans:
    """A copy of each name at every use of its abbreviation that lies in no longer name."""
    if not (definitions := find_definitions(text, names.ends)):
        return names[names.starts[:0]]
    uses = abbreviation_mentions(text, definitions)
    uses = uses[~names.touch(uses) | (names.rows_of(uses) >= 0)]
    sources = np.searchsorted(names.ends, [definition.end for definition in definitions])
    copies = replace(names[sources[uses.terms]], starts=uses.starts, ends=uses.ends)
    if len(copies.canonicals):  # In `acute renal failure (ARF)`, ARF is a disease, but not simply renal failure.
        is_whole = np.array(
            [d.start in (None, start) for d, start in zip(definitions, names.starts[sources], strict=True)]
        )
        copies = replace(copies, canonicals=np.where(is_whole[uses.terms], copies.canonicals, ""))
    return copies


def _long_form_length(short: str, before: str) -> int:
    """The shortest ending of `before` that holds the abbreviation's letters in order, the first at a word's start.

    That is the method of Schwartz and Hearst (2003). The result is 0 if there is no such ending within a few words.
    """
    letters, lowered = [c for c in short.lower() if c.isalnum()], "".join(c.lower()[0] for c in before)
    position = len(before)
    for count, letter in enumerate(reversed(letters), 1):
        position = lowered.rfind(letter, 0, position)
        while count == len(letters) and position > 0 and lowered[position - 1].isalnum():
            position = lowered.rfind(letter, 0, position)
        if position < 0:
            return 0
    words = len(regex.findall(r"\w+", before[position:]))
    return len(before) - position if words <= min(len(letters) + 3, 2 * len(letters)) else 0
