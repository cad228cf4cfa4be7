"""Bar and line charts, drawn as SVG that needs no style sheet or script."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from math import isfinite
from typing import NamedTuple

from weaklabel.io.outputs import PathLike, text_output
from weaklabel.io.replacing import OutputKind

ACCENT, GREY = "#2f7d5b", "#b9c2bd"
_WIDTH, _ROW, _TITLE, _FONT = 500, 26, 34, 13
_LABEL_COLUMNS = 24
_CHART = OutputKind(
    "a chart", (".svg",), lambda path: b'font-family="system-ui, sans-serif" fill="#26302b"><rect' in path.read_bytes()
)
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Chart:
    title: str
    height: int
    shapes: str = field(repr=False)

    def inline(self) -> str:
        """For use inside a page, which shows the title itself."""
        return self._svg("", 0, "")

    def to_svg(self) -> str:
        """A whole SVG file."""
        heading = f'<rect width="100%" height="100%" fill="#fff"/>{_text(8, 18, self.title, size=15)}'
        return self._svg(' xmlns="http://www.w3.org/2000/svg"', _TITLE, heading)

    def save(self, path: PathLike) -> None:
        with text_output(path, kind=_CHART) as file:
            file.write(self.to_svg())

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def _svg(self, namespace: str, top: int, heading: str) -> str:
        height = self.height + top
        return (
            f'<svg{namespace} width="{_WIDTH}" height="{height}" viewBox="0 0 {_WIDTH} {height}" role="img" '
            f'aria-label="{_escape(self.title)}" font-family="system-ui, sans-serif" fill="#26302b">'
            f'{heading}<g transform="translate(0 {top})">{self.shapes}</g></svg>'
        )


class Bar(NamedTuple):
    label: str
    value: float
    shown: str
    colour: str = ACCENT


def bar_chart(title: str, bars: Sequence[Bar], full: float | None = None) -> Chart:
    """Horizontal bars. `full` is the value of the longest possible bar, and by default the largest value."""
    labels = [_shortened(bar.label) for bar in bars]
    left = 20 + round(max(map(_columns, labels), default=0) * 0.56 * _FONT)
    room = _WIDTH - left - 16 - 8 * max((len(bar.shown) for bar in bars), default=0)
    scale = room / (full or max((bar.value for bar in bars), default=0) or 1)
    shapes = []
    for row, (label, bar) in enumerate(zip(labels, bars, strict=True)):
        middle, length = (row + 0.5) * _ROW, bar.value * scale
        shapes += [
            _text(left - 8, middle, label, "end"),
            f'<rect x="{left}" y="{middle - 8}" width="{length:.1f}" height="16" rx="3" fill="{bar.colour}"/>',
            _text(left + length + 6, middle, bar.shown, size=12),
        ]
    return Chart(title, max(len(bars), 1) * _ROW, "".join(shapes))


def line_chart(title: str, values: Sequence[float], x_label: str) -> Chart:
    """Values at even steps from 0% to 100%. One that is not finite is left out."""
    left, right, top, bottom = 64, _WIDTH - 24, 12, 160
    points = [(step / max(len(values) - 1, 1), value) for step, value in enumerate(values) if isfinite(value)]
    low = min([0, *(value for _, value in points)])
    reach = max([0, *(value for _, value in points)]) - low or 1
    shapes = [_text((left + right) / 2, bottom + 34, x_label, "middle", 12)]
    for share in 0, 0.25, 0.5, 0.75, 1:
        y = bottom - share * (bottom - top)
        shapes += [
            f'<path d="M{left} {y}H{right}" stroke="#e3e8e5"/>',
            _text(left - 8, y, f"{low + share * reach:.3g}", "end", 11),
            _text(left + share * (right - left), bottom + 15, f"{share:.0%}", "middle", 11),
        ]
    placed = [(left + x * (right - left), bottom - (value - low) / reach * (bottom - top)) for x, value in points]
    line = " ".join(f"{x:.1f},{y:.1f}" for x, y in placed)
    shapes += [f'<polyline points="{line}" fill="none" stroke="{ACCENT}" stroke-width="2"/>']
    shapes += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.5" fill="{ACCENT}"/>' for x, y in placed]
    return Chart(title, bottom + 46, "".join(shapes))


def _text(x: float, y: float, text: str, anchor: str = "start", size: int = _FONT) -> str:
    return (
        f'<text x="{x:.1f}" y="{y + 0.35 * size:.1f}" text-anchor="{anchor}" font-size="{size}">{_escape(text)}</text>'
    )


def _escape(text: str) -> str:
    return escape(_NOT_XML.sub(" ", text))


def _columns(text: str) -> float:
    """About how wide a text is, in narrow Latin letters."""
    return sum(1.8 if unicodedata.east_asian_width(c) in "WFA" or c in "MWm%@" else 1.2 for c in text)


def _shortened(label: str) -> str:
    kept = label[:_LABEL_COLUMNS]
    while _columns(kept) > _LABEL_COLUMNS:
        kept = kept[:-1]
    return label if kept == label else kept + "…"
