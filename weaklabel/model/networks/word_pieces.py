"""A pretrained encoder's tokens, aligned with characters and cut into windows that it can read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from weaklabel.text.characters import Ints, ranges

WHOLE, FIRST, INNER, LAST, DROPPED = ROLES = range(5)
"""A character's place in its token. The tokenizer drops spaces."""


@dataclass(frozen=True)
class WordPieces:
    """One sentence."""

    windows: list[Ints]
    """Token ids, with the special tokens around them."""
    characters: Ints
    """For each character: its window, its token's position there, and its role."""


def cut(tokenizer: Any, sentences: Sequence[str], longest: int) -> list[WordPieces]:
    """Tokenize with a `tokenizers.Tokenizer`, into overlapping windows of at most `longest` tokens."""
    frame = tokenizer.encode("a")
    content = [position for position, special in enumerate(frame.special_tokens_mask) if not special]
    opening, closing = frame.ids[: content[0]], frame.ids[content[-1] + 1 :]
    encodings = tokenizer.encode_batch(list(sentences), add_special_tokens=False)
    return [
        _pieces(len(sentence), encoding.ids, encoding.offsets, opening, closing, longest - len(opening + closing))
        for sentence, encoding in zip(sentences, encodings, strict=True)
    ]


def _pieces(
    length: int, ids: list[int], offsets: list[tuple[int, int]], opening: list[int], closing: list[int], room: int
) -> WordPieces:
    characters = np.zeros((length, 3), np.int32)
    starts, ends = np.array(offsets, np.int64).reshape(-1, 2).T
    # A dropped character takes the token before it.
    tokens = np.maximum(np.searchsorted(starts, np.arange(length), side="right") - 1, 0)
    wide, roles = ends - starts > 1, characters[:, 2]
    roles[:] = DROPPED
    roles[ranges(starts, ends)] = np.repeat(np.where(wide, INNER, WHOLE), ends - starts)
    roles[starts[wide]], roles[ends[wide] - 1] = FIRST, LAST

    # Each token is read from the window in which it has a margin of context on both sides.
    margin = room // 8
    step = room - 2 * margin
    firsts = range(0, max(len(ids) - 2 * margin, 1), step)
    characters[:, 0] = np.clip((tokens - margin) // step, 0, len(firsts) - 1)
    characters[:, 1] = tokens - characters[:, 0] * step + (len(opening) if ids else 0)
    return WordPieces(
        [np.array([*opening, *ids[first : first + room], *closing] or [0]) for first in firsts], characters
    )
