"""`coverage`: how much of a corpus the dictionaries reach, and what to fix in them."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

from weaklabel.api.review_answers import answered_labeller
from weaklabel.corpus.corpus import Corpus
from weaklabel.errors import UserError
from weaklabel.formats.labelled_files import Labelled, as_documents
from weaklabel.io.outputs import PathLike, text_output
from weaklabel.lexicon.files.sources import Dictionaries, dictionary_files
from weaklabel.lexicon.labeller import Labeller
from weaklabel.lexicon.rules import DEFAULT_RULES
from weaklabel.progress import Progress, log
from weaklabel.report.coverage_result import TITLE, Coverage
from weaklabel.report.gold_errors import compare
from weaklabel.report.match_counts import MatchCounter
from weaklabel.report.pages import page_kind
from weaklabel.text.rewrites import DEFAULT_REWRITES, RewriteTable


def coverage(
    corpus: Any,
    dictionaries: Dictionaries = None,
    *,
    rules: PathLike = DEFAULT_RULES,
    rewrites: PathLike | RewriteTable = DEFAULT_REWRITES,
    gold: Labelled | None = None,
    mapping: Mapping[str, str] | None = None,
    html: PathLike | None = None,
    top: int = 100,
    answers: PathLike | None = ".",
) -> Coverage:
    """Count what dictionaries and rules match in a corpus (paths, a DataFrame or a `Corpus`).

    With `gold`, also score them on the gold's own text; `mapping` renames types for that. `html` is a page to write.
    Each ranked list has at most `top` rows.
    `answers` is a review's file of answers, a folder to look for one in, or None.
    """
    if mapping and gold is None:
        raise UserError("--map pairs types with those of the gold. Also pass --gold.")
    if top < 1:
        raise UserError(f"--top must be 1 or more, not {top}.")
    corpus = Corpus.of(corpus)
    files = dictionary_files(dictionaries)
    paths = [path for path in (rules, rewrites, gold) if isinstance(path, str | os.PathLike)]
    inputs = [*corpus.files(), *(file.path for file in files), *paths]
    with text_output(html, inputs, kind=page_kind(TITLE)) if html else nullcontext() as page:
        labeller = answered_labeller(Labeller.load(files, rules, rewrites, corpus.encoding), answers)
        errors = None if gold is None else compare(as_documents(gold, corpus.encoding), labeller, mapping, top)
        counter, progress = MatchCounter(labeller), Progress("Matching", unit="documents")
        for batch in corpus.batches():
            counter.add(batch)
            progress.advance(len(batch))
        result = Coverage(**vars(counter.result(top)), gold=errors)
        if page:
            page.writelines(result.page().html())
    if html:
        log.info("Wrote %s.", html)
    return result
