"""Cutting documents into sentences. Joined again, the sentences are the documents."""

import numpy as np
import regex

from weaklabel.text.characters import NEWLINE, SPACE, CharacterSet, CharacterTable, Flags, Ints, lookup, to_codes
from weaklabel.text.language import ABBREVIATIONS
from weaklabel.text.normalizer import Normalized
from weaklabel.text.spans import Spans
from weaklabel.text.tokens import is_space, is_word_character

LONGEST = 500
"""A longer sentence is cut again, after a clause if it has one."""

# A character's role: none, staying with the sentence before it, ending a sentence, or a dot that may do so.
_OTHER, _TRAILS, _ENDS, _DOT = 1, 2, 3, 4
_ROLES = dict.fromkeys(" ”’»」』》】)]", _TRAILS) | dict.fromkeys("。!?।؟\n", _ENDS) | {".": _DOT}
_role = CharacterTable(lambda character: _ROLES.get(character, _OTHER), np.uint8)
_is_straight_quote = CharacterSet(lambda character: character in "\"'")
_is_lower = CharacterSet(str.islower)
_AFTER_DOT = regex.compile(r"""\.["'”’»)\]]* +(?:["'“‘«(\[¿¡]*(?P<capital>\p{Lu})|\p{L})""")
_BEFORE_DOT = regex.compile(r"(?r)(?<![\p{L}\p{N}])[\p{L}.]*")
_ends_clause = CharacterSet(lambda character: character in ";,、 ")


def split_sentences(text: Normalized, whole: Spans | None = None, keep_whole: int = 0) -> Spans:
    """Split after end marks, but never inside a span of `whole` or a document of up to `keep_whole` characters.

    Every document has a sentence, even an empty document.
    """
    whole = whole or Spans()
    next_starts = np.append(whole.starts, len(text.codes))

    def permitted(cuts: Ints) -> Ints:
        span = np.searchsorted(whole.ends, cuts, side="right")
        return cuts[(cuts <= next_starts[span]) & ~text.splits_rewrite(cuts)]

    cuts = permitted(_after_end_marks(text))
    cuts = cuts[np.diff(text.bounds)[text.document_at(cuts)] > keep_whole + 1]
    edges = _merged(text.bounds, cuts)

    extra = []
    for index in np.flatnonzero(np.diff(edges) > LONGEST + 1).tolist():
        position, end = int(edges[index]), int(edges[index + 1])
        while end - position > LONGEST + 1:
            options = permitted(np.arange(position + LONGEST // 2, position + LONGEST + 1))
            clauses = options[_ends_clause(text.codes[options - 1])]
            if len(options):
                extra.append(position := int(clauses[-1] if len(clauses) else options[-1]))
            else:
                position += LONGEST // 2
    edges = _merged(edges, np.array(extra, edges.dtype))

    return Spans(edges[:-1], np.minimum(edges[1:], text.bounds[text.document_at(edges[:-1]) + 1] - 1))


def _merged(first: Ints, second: Ints) -> Ints:
    """`np.union1d` for sorted positions, in a tenth of its time."""
    both = np.sort(np.append(first, second), kind="stable")
    return both[np.diff(both, prepend=-1) > 0]


def _after_end_marks(text: Normalized) -> Ints:
    """The positions after each run of end marks, closing quotes and spaces, where more text follows."""
    roles = _role(text.codes)
    marks = np.flatnonzero(roles != _OTHER)
    roles = roles[marks]
    dots = np.flatnonzero(roles == _DOT)
    roles[dots] = np.where(_is_full_stop(text, marks[dots]), _ENDS, _OTHER)
    roles[(roles == _ENDS) & _goes_on(text, marks)] = _OTHER
    marks, roles = marks[roles != _OTHER], roles[roles != _OTHER]
    # A run never reaches into the next document, so a split does not depend on the neighbours in the batch.
    opens_run = (np.diff(marks, prepend=-2) > 1) | np.isin(marks, text.bounds, kind="table")
    firsts = np.flatnonzero(opens_run)
    if not len(firsts):
        return marks
    cuts = marks[np.append(firsts[1:], len(marks)) - 1][np.maximum.reduceat(roles, firsts) == _ENDS] + 1
    cuts = cuts[cuts < len(text.codes)]
    # A straight quote closes the sentence if a space follows it.
    return cuts + 2 * (
        _is_straight_quote(text.codes[cuts]) & (lookup(text.codes, cuts + 1) == SPACE) & ~is_space(text.codes[cuts - 1])
    )


def _is_full_stop(text: Normalized, dots: Ints) -> Flags:
    """Whether each dot ends a sentence. That takes a space and a word after it, and no abbreviation before it."""
    stop, following = np.zeros(len(dots), bool), lookup(text.codes, dots + 1)
    for row in np.flatnonzero((_role(following) == _TRAILS) | _is_straight_quote(following)).tolist():
        if after := _AFTER_DOT.match(text.string, dot := int(dots[row]), dot + 40):
            before = _BEFORE_DOT.match(text.string[max(dot - 30, 0) : dot])
            word = before[0] if before else ""
            if word.lower() in ABBREVIATIONS and not (len(word) > 1 and word.isupper() and "." not in word):
                continue
            # One letter is an initial or a genus. Before a small letter, any short word may be an abbreviation.
            stop[row] = (
                len(word) != 1 if after["capital"] else len(word) > 3 and bool(is_word_character(to_codes(word)).all())
            )
    return stop


def _goes_on(text: Normalized, marks: Ints) -> Flags:
    """Whether each end mark is a `?` or `!` inside an address, or the wrap of a line inside a sentence of words."""
    before, mark, after = text.codes[marks - 1], text.codes[marks], lookup(text.codes, marks + 1)
    follows_ascii = (before > SPACE) & (before <= ord("~"))
    in_address = np.isin(mark, to_codes("?!")) & follows_ascii & (is_word_character(after) | (after == ord("/")))
    wrapped = (is_word_character(before) | (before == ord(",")) | (before == ord("-"))) & _is_lower(after)
    return np.where(mark == NEWLINE, wrapped & ~text.ends_document(marks), in_address)
