"""A pretrained encoder's word pieces, aligned with characters and cut into windows that it can read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from weaklabel.text.characters import Ints, ranges

WHOLE, FIRST, INNER, LAST, DROPPED = ROLES = range(5)
"""A character's place in its word piece. The tokenizer drops spaces."""


@dataclass(frozen=True)
class WordPieces:
    """One sentence."""

    windows: list[Ints]
    """Word piece ids, with the special tokens around them."""
    rows: Ints
    """For each character, the place of its word piece in the windows laid end to end."""
    roles: Ints
    """For each character, its place in that word piece."""
    lower_states: Any = None
    """The output of the encoder's frozen lower half for those places, if it is known."""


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
    starts, ends = np.array(offsets, np.int64).reshape(-1, 2).T
    # A dropped character takes the token before it.
    tokens = np.maximum(np.searchsorted(starts, np.arange(length), side="right") - 1, 0)
    wide, roles = ends - starts > 1, np.full(length, DROPPED, np.int8)
    roles[ranges(starts, ends)] = np.repeat(np.where(wide, INNER, WHOLE), ends - starts)
    roles[starts[wide]], roles[ends[wide] - 1] = FIRST, LAST

    # Each token is read from the window in which it has a margin of context on both sides.
    margin = room // 8
    step = room - 2 * margin
    firsts = range(0, max(len(ids) - 2 * margin, 1), step)
    window = np.clip((tokens - margin) // step, 0, len(firsts) - 1)
    rows = tokens + window * (len(opening) + room + len(closing) - step) + (len(opening) if ids else 0)
    windows = [np.array([*opening, *ids[first : first + room], *closing] or [0]) for first in firsts]
    return WordPieces(windows, rows.astype(np.int32), roles)
