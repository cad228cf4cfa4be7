"""Self-contained HTML pages of figures, charts, tables and highlighted text. They load nothing and run no script."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from weaklabel.document import Document
from weaklabel.highlighting import STYLE, Palette
from weaklabel.io.replacing import OutputKind
from weaklabel.report.charts import Chart
from weaklabel.report.tables import Table, shown

if TYPE_CHECKING:
    import jinja2


class Passage(NamedTuple):
    caption: str
    document: Document


@dataclass(frozen=True)
class Passages:
    title: str
    groups: Iterable[Sequence[Passage]]
    """Each group is shown between two lines. A stream is written as it comes."""
    note: str = ""


Block = Chart | Table | Passages


@dataclass(frozen=True)
class Figures:
    """Headline values, by what they count."""

    values: Mapping[str, object]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block | Figures]
    first: bool = False
    """Shown at the top wherever it is written: the summary of a stream is known only at its end."""


@dataclass(frozen=True)
class Page:
    title: str
    lead: str
    sections: Iterable[Section] = field(repr=False)
    colours: Palette = field(default_factory=Palette, repr=False)
    """The one that its charts were drawn with."""

    def charts(self) -> dict[str, Chart]:
        """The page's charts, by title."""
        blocks = (block for section in self.sections for block in section.blocks)
        return {block.title: block for block in blocks if isinstance(block, Chart)}

    def html(self, whole: bool = True) -> Iterator[str]:
        """The page, piece by piece. Unless `whole`, it is a fragment for a notebook."""
        template = templates().get_template("page.html")
        return template.generate(page=self, title=self.title, whole=whole, text_style=STYLE)

    def _repr_html_(self) -> str:
        return "".join(self.html(whole=False))


def page_kind(title: str | None) -> OutputKind:
    """The pages with this title, as a kind of output. None stands for a pipeline's report, which its user titles."""

    def recognises(path: Path) -> bool:
        with path.open(encoding="utf-8") as file:
            head = file.read(2000)
        return ".weaklabel {" in head and (title is None or f"<title>{title}</title>" in head)

    return OutputKind(f"a page of {title.lower()}" if title else "a pipeline's report", (".html", ".htm"), recognises)


@cache
def templates() -> jinja2.Environment:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("weaklabel.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(
        shown=shown,
        kind=lambda block: type(block).__name__,
        base64=lambda text: base64.b64encode(text.encode()).decode(),
    )
    return environment
