"""The form in which terms and text are compared, so that their spacing, hyphens, quotes and case may differ.

White space and hyphens between two words become one space, and other white space is dropped. So `pine-wilt` and
`pine  wilt` have one key, as do `2, 4-D` and `2,4-D`, or 松材线虫 and the same name wrapped over a line.
"""

from collections.abc import Sequence

import numpy as np

from weaklabel.text.characters import NEWLINE, SPACE, CharacterTable, Ints, to_codes, to_text
from weaklabel.text.lines import Text
from weaklabel.text.spans import runs
from weaklabel.text.tokens import is_word_character

_HYPHEN = ord("-")
_SAME_MARKS = dict.fromkeys("‘’ʼ′`´", "'") | dict.fromkeys("“”„", '"') | {"ς": "σ"}
_fold_key = CharacterTable(lambda character: ord(_SAME_MARKS.get(character, character.lower()[0])))


def key_codes(text: Text, mend_hyphenation: bool = False) -> tuple[Ints, Ints]:
    """The text as a key, and the position in `text` of each of its characters. No term crosses a newline in it.

    With `mend_hyphenation`, a hyphen at the end of a line joins the two halves of a word.
    """
    codes = _fold_key(text.codes)
    blanks = np.flatnonzero(codes <= SPACE)
    ends_document = text.ends_document(blanks)
    gaps = runs(inner := blanks[~ends_document])
    kept = np.ones(len(codes), bool)
    kept[inner] = False
    if len(gaps):
        firsts = np.searchsorted(inner, gaps.starts)
        line_breaks, tabs = (
            np.add.reduceat(f, firsts, dtype=int) for f in (codes[inner] == NEWLINE, text.is_tab(inner))
        )
        between_words = is_word_character(codes[gaps.starts - 1]) & is_word_character(codes[gaps.ends])
        barrier = (line_breaks > 1) | ((tabs > 0) & ~between_words)
        if mend_hyphenation:
            kept[gaps.starts[(line_breaks == 1) & (codes[gaps.starts - 1] == _HYPHEN)] - 1] = False
        codes[gaps.starts] = np.where(barrier, NEWLINE, SPACE)
        kept[gaps.starts[barrier | between_words]] = True
    positions, codes = np.flatnonzero(kept), codes[kept]
    hyphens = np.flatnonzero(codes == _HYPHEN)
    codes[hyphens[is_word_character(codes[hyphens - 1]) & is_word_character(codes[hyphens + 1])]] = SPACE
    return codes, positions


def match_keys(strings: Sequence[str]) -> list[str]:
    """The key of each normalised string."""
    text = Text(to_codes("".join([string.replace("\n", " ") + "\n" for string in strings])))
    return to_text(key_codes(text)[0]).split("\n")[:-1]
