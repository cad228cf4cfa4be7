"""Numbering, end marks and padding, which people type around the terms of a list and which no text would match."""

import re
from itertools import filterfalse

from weaklabel.lexicon.files.raw_names import HAN, NO_TERM

# Not 2.4-D, where a digit follows.
_NUMBERING = re.compile(
    r"(?:[0-9]{1,5}\s*(?:[、．)）]|\.)|[(（][0-9]{1,5}[)）]|[①-⑳•●·]|[-*](?=\s))\s*(?=[^\W\d_]|(?<=\s)\S)"
)
_BARE_NUMBER = re.compile(r"([0-9]{1,5})\s+(?=\S)")
# `吡虫啉: 911`, and jieba's `吡虫啉 911 n` and `吡虫啉 n`.
_COUNT = re.compile(rf"(?:(?<=[^0-9])[:：]\s*[0-9]+|(?: [0-9]+|(?<={HAN})) (?:n[rstz]?|vn|eng|[a-z]))$")
_PADDED = re.compile(rf"{HAN}(?:\s+{HAN})+")
_STARTS = frozenset("0123456789(（•●·-*①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳")
_END_MARKS = "、，；。,;"
_SAMPLE = 50


def tidied(terms: list[str]) -> dict[str, str]:
    """Map each term that needs tidying to its tidy form, which is empty for a placeholder."""
    if not terms:
        return {}
    sample = terms[:: len(terms) // _SAMPLE + 1]
    # These may be part of a name, as in `1. FC Köln`, unless much of the list is written that way.
    is_numbered = 3 * sum(bool(_NUMBERING.match(term)) for term in sample) >= len(sample)
    has_counts = 2 * sum(bool(_COUNT.search(term)) for term in sample) > len(sample)
    numbers = [found and found[1] for found in map(_BARE_NUMBER.match, terms[:3])]
    counts_up = len(numbers) > 1 and numbers == ["1", "2", "3"][: len(numbers)]
    changes = dict.fromkeys(NO_TERM.intersection(terms), "")
    for term in filterfalse(str.isalpha, terms):
        if has_counts or term[0] in _STARTS or term[-1] in _END_MARKS or not term.isascii():
            text = term.rstrip(_END_MARKS).rstrip()
            numbering = _NUMBERING.match(text) or (counts_up and _BARE_NUMBER.match(text))
            if numbering and (is_numbered or counts_up or not text[numbering.end()].isascii()):
                text = text[numbering.end() :]
            text = _COUNT.sub("", text).rstrip() if has_counts else text
            text = "".join(text.split()) if _PADDED.fullmatch(text) else text
            if text and text != term:
                changes.setdefault(term, text)
    return changes
