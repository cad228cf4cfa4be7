"""The names in one cell of a raw word list, without the numbers, counts and remarks around them."""

import re
from typing import NamedTuple

from weaklabel.io.tables import HEADINGS

# Anything from the CJK radicals up, short of the full-width forms. Python compiles wide ranges slowly, so the
# class is written as what it is not.
HAN = r"[^\x00-\u33ff\ufe10-\uffff]"
_NOT_HAN = HAN.replace("^", "")
_HAN_OR_BRACKET = rf"(?:(?<={HAN})|(?<=[)）]))"
_ALSO_CALLED = r"(?:[又也亦俗简別别][名称稱叫]|[学异]名)[:：]?"

# The patterns are compiled on first use: `annotate` imports this module and needs few of them.
_PLAIN = rf"{HAN}+"
_NUMBERING = rf"(?:[0-9]+(?:[、．)）]|\.(?![0-9])|\s(?=\s*{HAN}{{2}}))|[(（][0-9]+[)）]|[①-⑳•●*])\s*(?=\S)"
# "吡虫啉: 911", and jieba's "吡虫啉 911 n".
_COUNT = rf"(?:[:：]\s*|{_HAN_OR_BRACKET}\s+|\s(?=[0-9]+\s+[a-z]))([0-9]{{1,18}})(?:\s+[a-z]{{1,4}})?$"
# jieba's part of speech, and a note such as "#幼虫".
_TAG = rf"{_HAN_OR_BRACKET}(?:\s+[a-z]{{1,4}}$|\s*#.*)"
_TAXON_STEP = rf"{_HAN_OR_BRACKET}_(?={HAN}|[A-Z][a-z])"
_SCIENTIFIC_NAME = rf"{_HAN_OR_BRACKET}\s*[A-Z][a-z]+\.? [a-z×]{_NOT_HAN}*?(?=\s*(?:[(（]{HAN}|$))"
_BRACKETS = r"(.+?)((?:\s*[(（\[【][^()（）\[\]【】]*[)）\]】])+)"
_BRACKET = r"[()（）\[\]【】]"
# A comma beside a digit or a Latin letter is part of a chemical name (2,4-滴), and a slash after one of a unit.
_SEPARATOR = (
    rf"(?:[、;；\n]|(?<={HAN})[,，]|(?<![0-9])[,，](?=\s*{HAN})|(?<={HAN}{{2}})[/&](?={HAN}))"
    rf"\s*(?:{_ALSO_CALLED})?|^{_ALSO_CALLED}"
)
_PADDING = rf"(?<={HAN})\s+(?={HAN})"
_CHINESE = re.compile("[\u3400-\u9fff]")

NO_TERM = frozenset(HEADINGS["placeholders"]["anywhere"])
"""What people write in a cell that they have nothing for."""
NO_VALUE = NO_TERM.union(HEADINGS["placeholders"]["beside_a_term"])
"""Those, and the placeholders such as NA that are real terms too."""
DITTO = frozenset(HEADINGS["placeholders"]["ditto"])

RAW_LINE = re.compile(r"[^\x00-\x7f](?:、|[，；,;_][^\x00-\x7f]|[:： ] ?[0-9]+(?: [a-z]+)?$|[(（][^\x00-\x7f]+[)）]$)")
"""Finds a list of aliases or a count, in what should be a single term."""


class RawNames(NamedTuple):
    """A main name followed by its aliases, and the count written beside them, if any."""

    names: list[str]
    frequency: int | None = None


def has_chinese(text: str) -> bool:
    return bool(_CHINESE.search(text))


def marks_aliases(cell: str) -> bool:
    """Tell whether brackets or words such as 又名 show that a cell's later names are aliases."""
    return bool(re.search(f"{_BRACKET}|{_ALSO_CALLED}", cell))


def parse_cell(cell: str) -> RawNames:
    """Read `褐飞虱（褐稻虱、稻褐飞虱）`, `1. 吡虫啉: 911` or `半翅目_盲蝽科_绿盲蝽`."""
    text = cell.strip()
    if text in NO_TERM:
        return RawNames([])
    if text in NO_VALUE or re.fullmatch(_PLAIN, text):
        return RawNames([text])
    if "\n" in text:
        return RawNames([name for line in text.split("\n") for name in parse_cell(line).names])
    frequency = None
    if count := re.search(_COUNT, text):
        text, frequency = text[: count.start()].rstrip(), int(count[1])
    if numbering := re.match(_NUMBERING, text):
        text = text[numbering.end() :]
    text = re.sub(_SCIENTIFIC_NAME, "", re.split(_TAXON_STEP, re.sub(_TAG, "", text))[-1])
    # Only brackets at the end hold aliases. Others are part of the name: (E)-β-法尼烯.
    bracketed = re.fullmatch(_BRACKETS, text)
    parts = [bracketed[1], *re.split(_BRACKET, bracketed[2])] if bracketed else [text]
    return RawNames([name for part in parts if part for name in split_names(part)], frequency)


def split_names(text: str) -> list[str]:
    """Split at 、 and the like. Spaces that pad a Chinese name, as in `水　稻`, are removed."""
    if text in NO_VALUE:
        return []
    if text.isalpha() and len(text) > 2 and not re.match(_ALSO_CALLED, text):  # Most are, and need no more work.
        return [text]
    names = (_unpadded(name).rstrip("。,，") for part in re.split(_SEPARATOR, text.strip()) for name in _spaced(part))
    return [name for name in names if name and name not in NO_VALUE]


def _spaced(text: str) -> list[str]:
    """`水稻 小麦` is two names, and `水 稻` is one."""
    parts = re.split(_PADDING, text.strip())
    return parts if min(map(len, parts)) > 1 else ["".join(parts)]


def _unpadded(name: str) -> str:
    return re.sub(" ?([·•]) ?", r"\1", " ".join(name.split()))
