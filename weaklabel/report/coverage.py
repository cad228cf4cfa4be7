"""`coverage`: how much of a corpus the dictionaries reach, and what to fix in them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from weaklabel.errors import UserError
from weaklabel.lexicon.dictionary import Dictionaries, dictionary_files
from weaklabel.lexicon.labeller import Labeller
from weaklabel.lexicon.rules import DEFAULT_RULES
from weaklabel.outputs import PathLike, text_output
from weaklabel.progress import Progress, log
from weaklabel.report.coverage_page import coverage_page
from weaklabel.report.evaluation import Labelled, labelled
from weaklabel.report.gold_errors import GoldErrors, compare
from weaklabel.report.match_counts import MatchCounter, MatchCounts
from weaklabel.report.pages import Page
from weaklabel.text.corpus import Corpus
from weaklabel.text.rewrites import DEFAULT_REWRITES, RewriteTable


@dataclass(frozen=True, repr=False)
class Coverage(MatchCounts):
    """Each list holds named tuples, so `pandas.DataFrame(result.neighbours)` is a frame."""

    gold: GoldErrors | None

    def to_json(self) -> dict[str, Any]:
        values = {name: value for name, value in vars(self).items() if not name.endswith(("_examples", "gold"))}
        values["unused_terms"] = values.pop("unused_terms")  # The longest goes last.
        if gold := self.gold:
            errors = {kind: sum(counts.values()) for kind, counts in gold.errors.items()}
            found = {"errors": errors, "errors_per_type": gold.errors, "frequent_errors": gold.frequent_errors}
            values = found | {"missing_terms": gold.missing_terms} | values
        rows = {name: [row._asdict() for row in value] for name, value in values.items() if isinstance(value, list)}
        return (gold.scores.to_json() if gold else {}) | values | rows

    def page(self) -> Page:
        return coverage_page(self, self.gold)

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()

    def __repr__(self) -> str:
        return f"<Coverage: {self.matches:,} matches, in {self.sentence_share:.1%} of {self.sentences:,} sentences>"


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
) -> Coverage:
    """Count what dictionaries and rules match in a corpus (paths, a DataFrame or a `Corpus`).

    With `gold`, also score them on the gold's own text; `mapping` renames types for that. `html` is a page to write.
    Each ranked list has at most `top` rows.
    """
    if mapping and gold is None:
        raise UserError("--map pairs types with those of the gold. Also pass --gold.")
    if top < 1:
        raise UserError(f"--top must be 1 or more, not {top}.")
    corpus = Corpus.of(corpus)
    files = dictionary_files(dictionaries)
    paths = [path for path in (rules, rewrites, gold) if isinstance(path, str | os.PathLike)]
    inputs = [*corpus.files(), *(file.path for file in files), *paths]
    with text_output(html, inputs) if html else nullcontext() as page:
        labeller = Labeller.load(files, rules, rewrites, corpus.encoding)
        errors = None if gold is None else compare(labelled(gold, corpus.encoding), labeller, mapping, top)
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
