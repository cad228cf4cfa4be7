"""`annotate` and `normalize`."""

import weaklabel
from weaklabel.cli.options import (
    FORESTRY,
    LATTICES,
    Dictionaries,
    Encoding,
    LatticeOutput,
    Rewrites,
    Rules,
    Sources,
    TextColumn,
    Workers,
)


def annotate(
    sources: Sources,
    dictionaries: Dictionaries = None,
    rules: Rules = FORESTRY,
    rewrites: Rewrites = FORESTRY,
    output: LatticeOutput = LATTICES,
    workers: Workers = 1,
    text_column: TextColumn = None,
    encoding: Encoding = None,
) -> None:
    """Match dictionaries against raw text, and store the labels that each character may take."""
    corpus = weaklabel.Corpus(sources, text_column, encoding)
    weaklabel.annotate(corpus, dictionaries, output, rules=rules, rewrites=rewrites, workers=workers)


def normalize(
    sources: Sources, rewrites: Rewrites = FORESTRY, text_column: TextColumn = None, encoding: Encoding = None
) -> None:
    """Print each document as matching and training see it."""
    for line in weaklabel.normalize(weaklabel.Corpus(sources, text_column, encoding), rewrites=rewrites):
        print(line)
