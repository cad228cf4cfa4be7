"""Text as an array of code points, and look-ups over such arrays."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

NEWLINE, SPACE = ord("\n"), ord(" ")
PAST_LATIN = 0x250  # The end of the block Latin Extended-B.


def to_codes(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le"), np.int32)


def to_text(codes: Ints) -> str:
    return str(np.ascontiguousarray(codes, np.int32).data, "utf-32-le")


def ranges(starts: Ints, ends: Ints) -> Ints:
    """Every position of every `range(start, end)`, in order."""
    lengths = ends - starts
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def slices(text: str, starts: Ints, ends: Ints) -> list[str]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def lookup(table: NDArray[Any], indices: Ints) -> NDArray[Any]:
    """`table[indices]`, with indices clipped to the table. Several times as fast as checked indexing."""
    return table.take(indices, mode="clip")


class CharacterTable:
    """A function from a character to a number above 0, called once per character and applied to whole arrays."""

    def __init__(self, function: Callable[[str], int], dtype: type = np.int32) -> None:
        self._function = function
        self._values: Ints = np.zeros(sys.maxunicode + 1, dtype)

    def __call__(self, codes: Ints) -> Ints:
        values = lookup(self._values, codes)
        if values.all():
            return values
        for code in np.flatnonzero(np.bincount(codes[values == 0])).tolist():
            self._values[code] = self._function(chr(code))
        return lookup(self._values, codes)


class CharacterSet:
    """The characters that pass a test."""

    def __init__(self, test: Callable[[str], object]) -> None:
        self._table = CharacterTable(lambda character: 2 if test(character) else 1, np.uint8)

    def __call__(self, codes: Ints) -> Flags:
        return self._table(codes) == 2


def _is_latin_letter(character: str) -> bool:
    return character.isalpha() and ord(character) < PAST_LATIN


is_latin_letter = CharacterSet(_is_latin_letter)
is_digit = CharacterSet(lambda character: "0" <= character <= "9")
is_chinese = CharacterSet(lambda c: "\u3400" <= c <= "\u9fff" or "\U00020000" <= c <= "\U0003ffff")
is_letter = CharacterSet(str.isalpha)
