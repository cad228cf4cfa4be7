"""Text whose lines are wrapped, as it comes out of a PDF or an old editor, back to paragraphs."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

_SAMPLE_LINES = 300
# In columns, of which a Chinese character takes two. No page is wider.
_WIDEST_PAGE = 240
_NARROWEST_PAGE = 24
_SENTENCE_END = re.compile(r"""[。！？.!?…][”’"')）\]】」]*$""")
_INNER_SENTENCE_END = re.compile(r"[。！？]\w|[a-z)][.!?] [A-Z]")
_FIRST_WORD = re.compile(r"[!-~]{1,40}|.")
# Chinese and Japanese characters, with their punctuation. Korean is written with spaces.
_UNSPACED = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff“”‘’…—·]")
_SHARED_WITH_ENGLISH = "“”‘’…—·"


class _Layout(NamedTuple):
    """What the first lines of a file show about its paragraphs."""

    width: int
    margin: int
    has_blank_lines: bool
    is_unwrapped: bool
    """Whether most lines end with a sentence, so that each is a paragraph already."""

    @classmethod
    def of(cls, sample: Sequence[str]) -> "_Layout":
        filled = [line for line in sample if line.strip()]
        has_blank_lines = "\n\n" in "\n".join(map(str.strip, sample)).strip()
        is_unwrapped = sum(map(_ends_sentence, filled)) > 0.8 * len(filled)
        return cls(_page_width(filled), min(map(_indent, filled), default=0), has_blank_lines, is_unwrapped)

    def ends_paragraph(self, line: str, following: str) -> bool:
        is_indented = _indent(following) > self.margin
        if self.has_blank_lines:
            return is_indented and _indent(line) == self.margin and _ends_sentence(line)
        if is_indented:
            return True
        # A line is short if the next word would have fitted on it. In print, letters differ in width.
        word = _FIRST_WORD.match(following.strip())
        room = self.width - _width(line.rstrip()) - _width(word[0] if word else "")
        if _ends_sentence(line):
            return self.is_unwrapped or room > 0.05 * self.width
        return room > 0.3 * self.width


def paragraphs(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yield each paragraph with the number of its first line."""
    lines = iter(lines)
    sample = list(islice(lines, _SAMPLE_LINES))
    layout = _Layout.of(sample)
    start, previous = 0, ""
    parts: list[str] = []
    for number, line in enumerate(chain(sample, lines, [""]), 1):
        text = line.strip()
        if parts and (not text or layout.ends_paragraph(previous, line)):
            yield start, "".join(parts)
            parts = []
        if text:
            start, previous = start if parts else number, line
            parts += [_gap(parts[-1][-1], text[0]), text] if parts else [text]


def is_wrapped(lines: Sequence[str]) -> bool:
    """Tell whether filled lines are plainly wrapped: most are equally long, and sentences end inside them."""
    if len(lines) < 4 or not _NARROWEST_PAGE <= (width := _page_width(lines)) <= _WIDEST_PAGE:
        return False
    cut = [line for line in lines if 0.8 * width <= _width(line.rstrip()) <= 1.15 * width and not _ends_sentence(line)]
    return len(cut) >= max(3, len(lines) / 2) and any(
        _ends_sentence(line) or _INNER_SENTENCE_END.search(line) for line in lines
    )


def _gap(before: str, after: str) -> str:
    is_chinese = _UNSPACED.match(before) and _UNSPACED.match(after) and (before + after).strip(_SHARED_WITH_ENGLISH)
    return "" if is_chinese else " "


def _page_width(lines: Sequence[str]) -> int:
    """The width of a full line. A few lines, such as web addresses, may be longer."""
    widths = sorted(_width(line.rstrip()) for line in lines)
    return widths[len(widths) * 4 // 5] if widths else 0


def _width(text: str) -> int:
    if text.isascii() or len(text) > _WIDEST_PAGE:
        return len(text)
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)


def _indent(line: str) -> int:
    """One stray space is no indentation."""
    width = _width(line[: len(line) - len(line.lstrip())].expandtabs())
    return width if width > 1 else 0


def _ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line.rstrip()[-10:]))
