"""Which language a text is in, and what `dictionaries/languages/` says about English and Chinese."""

import tomllib

import numpy as np
import regex

from weaklabel.bundled_files import bundled
from weaklabel.text.characters import CharacterSet, Flags, Ints
from weaklabel.text.lines import Text

_ENGLISH, _CHINESE = (
    tomllib.loads(bundled(f"dictionaries/languages/{name}.toml").read_text("utf-8")) for name in ("english", "chinese")
)
ABBREVIATIONS = frozenset(_ENGLISH["abbreviations"].split())
NEVER_DEFINED = frozenset(_ENGLISH["never_defined"].split())
PLURAL_ENDINGS: dict[str, list[str]] = _ENGLISH["plurals"]
follows_a_name = CharacterSet(_CHINESE["follows_a_name"].__contains__)

_HAN = regex.compile(r"\p{Han}")
_OTHER_WORD = regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Hangul}]{2}|[^\P{L}\p{Han}]{3,}")


def is_chinese_text(text: str) -> bool:
    """Whether it has Chinese characters, and at least as many of them as words of other scripts."""
    return len(_HAN.findall(text)) >= max(len(_OTHER_WORD.findall(text)), 1)


def in_chinese_lines(text: Text, positions: Ints) -> Flags:
    """Whether the line that holds each position is Chinese text."""
    starts, ends = np.append(0, text.newlines[:-1] + 1), text.newlines
    lines = np.searchsorted(ends, positions)
    # Most lines are settled by a count: a third of their characters lie in the main block of Chinese ones.
    counts = np.add.reduceat(((text.codes >= 0x4E00) & (text.codes < 0xA000)).view(np.uint8), starts, dtype=np.int32)
    chinese = 3 * counts > ends - starts
    for line in np.unique(lines[~chinese[lines] & (counts[lines] > 0)]).tolist():
        chinese[line] = is_chinese_text(text.string[starts[line] : ends[line]])
    return chinese[lines]


def main_language(text: str) -> str | None:
    """`Chinese` or `English` if nearly all of a text is, and else None."""
    words, characters = _OTHER_WORD.findall(text), len(_HAN.findall(text))
    if characters > 2 * len(words):
        return "Chinese"
    words = regex.findall(r"\p{L}+", text.lower())
    common = sum(map(set(_ENGLISH["common_words"].split()).__contains__, words))
    return "English" if 8 * common >= len(words) > 3 * characters else None
