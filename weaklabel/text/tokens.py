"""Tokens: the units that an entity is made of."""

import numpy as np
import regex

from weaklabel.text.characters import CharacterSet, Ints
from weaklabel.text.spans import Spans

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]")
_LETTER_OR_DIGIT = regex.compile(r"[\p{L}\p{M}\p{Nd}]")

is_unspaced = CharacterSet(_UNSPACED.match)
"""The characters of scripts that put no space between words."""
is_word_character = CharacterSet(lambda c: _LETTER_OR_DIGIT.match(c) and not _UNSPACED.match(c))
"""The letters, accents and digits of scripts that do."""
is_space = CharacterSet(str.isspace)


def tokenize(codes: Ints) -> Spans:
    """Each word or number of a spaced script, and each other character that is not white space."""
    word, visible = is_word_character(codes), ~is_space(codes)
    joined = word[1:] & word[:-1]
    return Spans(
        np.flatnonzero(visible & np.append(True, ~joined)), np.flatnonzero(visible & np.append(~joined, True)) + 1
    )
