"""`coverage`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import weaklabel
from weaklabel.cli.corpus import reads_corpus
from weaklabel.cli.options import FORESTRY, AsJson, Dictionaries, Rewrites, Rules, TypeMap, type_mapping
from weaklabel.cli.printing import print_json, print_page

_PRINTED, _STORED = 10, 100


@reads_corpus
def coverage(
    corpus: "weaklabel.Corpus",
    dictionaries: Dictionaries = None,
    rules: Rules = FORESTRY,
    rewrites: Rewrites = FORESTRY,
    gold: Annotated[Path | None, Option(help="A completely labelled file to score the matching against.")] = None,
    pairs: TypeMap = None,
    as_json: AsJson = False,
    html: Annotated[Path | None, Option(help="Also write a page with charts and highlighted sentences.")] = None,
    top: Annotated[
        int | None, Option(min=1, help=f"Rows in a list. Default: {_PRINTED} printed, {_STORED} in JSON and HTML.")
    ] = None,
) -> None:
    """Show how much of a corpus the dictionaries reach, and what to fix in them."""
    result = weaklabel.coverage(
        corpus,
        dictionaries,
        rules=rules,
        rewrites=rewrites,
        gold=gold,
        mapping=type_mapping(pairs),
        html=html,
        top=top or _STORED,
    )
    if as_json:
        print_json(result.to_json())
    else:
        print_page(result.page(), top or _PRINTED)
