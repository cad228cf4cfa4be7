"""Cutting documents into sentences. Joined again, the sentences are the documents."""

import numpy as np

from weaklabel.text.characters import CharacterSet, CharacterTable, Ints, is_latin_letter, lookup
from weaklabel.text.normalizer import Normalized
from weaklabel.text.spans import Spans

LONGEST = 500
"""A longer sentence is cut again, after a clause if it has one."""

_OTHER, _TRAILS, _ENDS, _DOT = 1, 2, 3, 4
_ROLES = dict.fromkeys(" ”’」』》】)]", _TRAILS) | dict.fromkeys("。!?\n", _ENDS) | {".": _DOT}
_role = CharacterTable(lambda character: _ROLES.get(character, _OTHER), np.uint8)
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
            position = int(clauses[-1] if len(clauses) else options[-1]) if len(options) else position + LONGEST // 2
            extra += [position] if len(options) else []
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
    roles[dots[_is_full_stop(text, marks[dots])]] = _ENDS
    marks, roles = marks[roles != _DOT], roles[roles != _DOT]
    # A run never reaches into the next document, so a split does not depend on the neighbours in the batch.
    opens_run = (np.diff(marks, prepend=-2) > 1) | np.isin(marks, text.bounds, kind="table")
    firsts = np.flatnonzero(opens_run)
    if not len(firsts):
        return marks
    cuts = marks[np.append(firsts[1:], len(marks)) - 1][np.maximum.reduceat(roles, firsts) == _ENDS] + 1
    return cuts[cuts < len(text.codes)]


def _is_full_stop(text: Normalized, dots: Ints) -> np.ndarray:
    """A dot after a Latin word of four letters or more, before a space and a letter. That spares `sp. nov.`."""
    stop = (lookup(text.codes, dots + 1) == ord(" ")) & is_latin_letter(lookup(text.codes, dots + 2)) & (dots >= 4)
    for back in range(1, 5):
        stop &= is_latin_letter(lookup(text.codes, dots - back))
    return stop
