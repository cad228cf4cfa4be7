"""`normalize`: text as matching and training see it."""

from collections.abc import Iterator
from typing import Any

from weaklabel.corpus.corpus import Corpus
from weaklabel.io.outputs import PathLike
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.rewrites import DEFAULT_REWRITES, RewriteTable


def normalize(corpus: Any, *, rewrites: PathLike | RewriteTable = DEFAULT_REWRITES) -> Iterator[str]:
    """Each document as matching and training see it, on one line."""
    normalizer = Normalizer.load(rewrites)
    for batch in Corpus.of(corpus).batches():
        for text in normalizer.strings(batch["text"].to_pylist(), keep_case=True):
            yield text.replace("\n", " ")
