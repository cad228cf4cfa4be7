"""Text with its entities marked, as HTML: for notebooks and for every page."""

import zlib
from collections.abc import Iterable
from html import escape

_COLOURS = [
    "#7c83db", "#c98a5e", "#2fa3c4", "#27ab98", "#9aa832", "#e0609a",
    "#8592a6", "#a873d6", "#4d8fe0", "#d4a514", "#4aa85c", "#ec7f3c",
]  # fmt: skip

STYLE = (
    ".wl-text{line-height:2;white-space:pre-wrap;overflow-wrap:anywhere;text-align:left}"
    ".wl-text mark{display:inline-block;line-height:1.6;color:inherit;border-radius:4px;padding:0 4px;margin:0 1px}"
    ".wl-text small{font-size:10px;font-weight:600;opacity:.65;margin-left:4px;user-select:none;white-space:nowrap}"
)


def type_colour(label: str) -> str:
    """A type has one colour in every chart and page."""
    return _COLOURS[zlib.crc32(label.encode()) % len(_COLOURS)]


def highlight(text: str, spans: Iterable[tuple[int, int, str, str]]) -> str:
    """`spans` are in order and apart: a start, an end, a type, and a note to show under the pointer."""
    pieces, position = [], 0
    for start, end, label, note in spans:
        title = f' title="{escape(note)}"' if note else ""
        pieces += [
            escape(text[position:start]),
            f'<mark style="background:{type_colour(label)}40"{title}>{escape(text[start:end])}',
            f"<small>{escape(label)}</small></mark>",
        ]
        position = end
    # The last two classes keep Jupyter from reading $...$ as mathematics.
    return f'<div class="wl-text tex2jax_ignore mathjax_ignore">{"".join(pieces)}{escape(text[position:])}</div>'
