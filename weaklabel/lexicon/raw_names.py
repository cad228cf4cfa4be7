"""The names in one cell of a raw word list, without the numbers, counts and remarks around them."""

from __future__ import annotations

import re
from typing import NamedTuple

_HAN = "\u3400-\u9fff\U00020000-\U000323af"
_PLAIN = re.compile(f"[{_HAN}]+")
_NUMBERING = re.compile(r"(?:[0-9]+(?:[、．)）]|\.(?![0-9])|\s)|[(（][0-9]+[)）]|[①-⑳•●*])\s*(?=\S)")
# "吡虫啉: 911", and jieba's "吡虫啉 911 n".
_COUNT = re.compile(rf"(?:\s*[:：]\s*|(?<=[{_HAN})）])\s+)([0-9]+)(?:\s+[a-z]+)?$|\s+([0-9]+)\s+[a-z]{{1,4}}$")
_JIEBA_TAG = re.compile(rf"(?<=[{_HAN}])\s+[a-z]{{1,4}}$")
_STAGE = re.compile(rf"(?<=[{_HAN})）])\s*#.*")
_TAXON_STEP = re.compile(rf"(?<=[{_HAN})）])_(?=[{_HAN}])")
_SCIENTIFIC_NAME = re.compile(rf"(?<=[{_HAN})）])\s*[A-Z][a-z]+\.? [a-z×][^{_HAN}]*?(?=\s*(?:[(（][{_HAN}]|$))")
_BRACKETS = re.compile(r"(.+?)((?:\s*[(（\[【][^()（）\[\]【】]*[)）\]】])+)")
_BRACKET = re.compile(r"[()（）\[\]【】]")
_ALSO_CALLED = r"(?:[又也亦俗简別别][名称稱叫]|学名|异名)[:：]?"
# A comma beside a digit or a Latin letter is part of a chemical name: 2,4-滴.
_SEPARATOR = re.compile(
    rf"(?:[、;；\n]|(?<=[{_HAN}])[,，/]|[,，](?=\s*[{_HAN}]))\s*(?:{_ALSO_CALLED})?|^{_ALSO_CALLED}"
)
_PADDING = re.compile(rf"(?<=[{_HAN}])[ \u3000\xa0]+(?=[{_HAN}])")


class RawNames(NamedTuple):
    """A main name followed by its aliases, and the frequency written beside them, if any."""

    names: list[str]
    frequency: int | None = None


def parse_cell(cell: str) -> RawNames:
    """Read `褐飞虱（褐稻虱、稻褐飞虱）`, `1. 吡虫啉: 911` or `半翅目_盲蝽科_绿盲蝽`."""
    text = cell.strip()
    if _PLAIN.fullmatch(text):
        return RawNames([text])
    frequency = None
    if count := _COUNT.search(text):
        text, frequency = text[: count.start()], int(count[1] or count[2])
    text = _JIEBA_TAG.sub("", text)
    if (numbering := _NUMBERING.match(text)) and (not numbering[0].strip().isdigit() or _PLAIN.search(text)):
        text = text[numbering.end() :]
    text = _SCIENTIFIC_NAME.sub("", _TAXON_STEP.split(_STAGE.sub("", text))[-1])
    # Only brackets at the end hold aliases. Others are part of the name: (E)-β-法尼烯.
    bracketed = _BRACKETS.fullmatch(text)
    parts = [bracketed[1], *_BRACKET.split(bracketed[2])] if bracketed else [text]
    return RawNames([name for part in parts for name in split_names(part)], frequency)


def split_names(text: str) -> list[str]:
    """Split at 、 and the like. Spaces that pad a Chinese name, as in `水　稻`, are removed."""
    names = (" ".join(_PADDING.sub("", name).split()).rstrip("。") for name in _SEPARATOR.split(text.strip()))
    return [name for name in names if name]
