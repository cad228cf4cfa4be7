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

STYLE = (
    ".wl-text{line-height:2;white-space:pre-wrap;overflow-wrap:anywhere;text-align:left}"
    ".wl-text mark{display:inline-block;line-height:1.6;color:inherit;border-radius:4px;padding:0 4px;margin:0 1px}"
    ".wl-text small{font-size:10px;font-weight:600;opacity:.65;margin-left:4px;user-select:none;white-space:nowrap}"
)


class Palette(dict[str, str]):
    """The colours of the types in one page, each given at its first use. No two are the same.

    A type's name chooses its colour, so it is the same in every page unless another type there has taken it first.
    """

    def __missing__(self, label: str) -> str:
        first, taken = zlib.crc32(label.encode()) % len(_COLOURS), set(self.values())
        choices = chain(_COLOURS[first:], _COLOURS[:first], map(_further_colour, count(len(taken))))
        self[label] = next(colour for colour in choices if colour not in taken)
        return self[label]


def _further_colour(number: int) -> str:
    """Irrational steps in hue, lightness and saturation keep successive colours far apart."""
    hue, lightness, saturation = (number * step % 1 for step in (0.6180339887, 0.4142135624, 0.7320508076))
    channels = colorsys.hls_to_rgb(hue, 0.3 + 0.3 * lightness, 0.5 + 0.4 * saturation)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def highlight(text: str, spans: Iterable[tuple[int, int, str, str]], colours: Palette) -> str:
    """`spans` are in order and apart: a start, an end, a type, and a note to show under the pointer."""
    pieces, position = [], 0
    for start, end, label, note in spans:
        title = f' title="{escape(note)}"' if note else ""
        pieces += [
            escape(text[position:start]),
            f'<mark style="background:{colours[label]}40"{title}>{escape(text[start:end])}',
            f"<small>{escape(label)}</small></mark>",
        ]
        position = end
    # The last two classes keep Jupyter from reading $...$ as mathematics.
    return f'<div class="wl-text tex2jax_ignore mathjax_ignore">{"".join(pieces)}{escape(text[position:])}</div>'
