"""The tokens of a document that is written as CoNLL or for spaCy."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from weaklabel.document import Entity
from weaklabel.text.characters import to_codes
from weaklabel.text.tokens import is_unspaced, is_word_character, tokenize


def is_spaced_text(text: str) -> bool:
    """Whether a text has more words of spaced scripts than characters of scripts such as Chinese."""
    codes = to_codes(text)
    unspaced = np.count_nonzero(is_unspaced(codes))
    return bool(not unspaced or np.count_nonzero(is_word_character(codes[tokenize(codes).starts])) > unspaced)


def token_places(text: str, entities: Iterable[Entity]) -> list[tuple[int, int]]:
    """The start and the end of each token. Chinese text has one for each character, spaces included.

    Spaced text has words and marks, split further where an entity starts or ends inside one.
    """
    if not text or not is_spaced_text(text):
        return list(pairwise(range(len(text) + 1)))
    tokens = tokenize(to_codes(text))
    edges = {*tokens.starts.tolist(), *tokens.ends.tolist(), *(edge for e in entities for edge in (e.start, e.end))}
    return [(start, end) for start, end in pairwise(sorted(edges)) if not text[start].isspace()]
