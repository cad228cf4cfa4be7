"""Text with its entities marked, as HTML: for notebooks and for every page."""

import colorsys
import zlib
from collections.abc import Iterable
from html import escape
from itertools import chain, count

_COLOURS = [
    "#7c83db", "#c98a5e", "#2fa3c4", "#27ab98", "#9aa832", "#e0609a",
    "#8592a6", "#a873d6", "#4d8fe0", "#d4a514", "#4aa85c", "#ec7f3c",
]  # fmt: skip
_assigned: dict[str, str] = {}

STYLE = (
    ".wl-text{line-height:2;white-space:pre-wrap;overflow-wrap:anywhere;text-align:left}"
    ".wl-text mark{display:inline-block;line-height:1.6;color:inherit;border-radius:4px;padding:0 4px;margin:0 1px}"
    ".wl-text small{font-size:10px;font-weight:600;opacity:.65;margin-left:4px;user-select:none;white-space:nowrap}"
)


def type_colour(label: str) -> str:
    """A colour that no other type has, and that this type keeps in every chart and page of the process."""
    if label not in _assigned:
        first, taken = zlib.crc32(label.encode()) % len(_COLOURS), set(_assigned.values())
        choices = chain(_COLOURS[first:], _COLOURS[:first], map(_further_colour, count(len(taken))))
        _assigned[label] = next(colour for colour in choices if colour not in taken)
    return _assigned[label]


def _further_colour(number: int) -> str:
    """Irrational steps in hue, lightness and saturation keep successive colours far apart."""
    hue, lightness, saturation = (number * step % 1 for step in (0.6180339887, 0.4142135624, 0.7320508076))
    channels = colorsys.hls_to_rgb(hue, 0.3 + 0.3 * lightness, 0.5 + 0.4 * saturation)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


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
