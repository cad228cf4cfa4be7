"""Ranking the new names that a model finds, and the listed terms that it doubts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from weaklabel.corpus.corpus import Corpus
from weaklabel.lexicon.dictionary import CORRECTION
from weaklabel.limits import MAX_TERM_LENGTH
from weaklabel.model.model import Model
from weaklabel.text.positions import to_original
from weaklabel.text.spans import Spans
from weaklabel.training.answer_sheet import ANSWER_COLUMNS, DOUBTED, NEW, Candidate, most_useful_first
from weaklabel.training.methods import mining
from weaklabel.training.tagged_sample import TaggedSample, tag_sample

SUGGESTION_HEADER = list(ANSWER_COLUMNS)
_TOKENS = 2_000_000
_CONTEXT = 60
_SURE_COUNT, _SURE_CONFIDENCE = 3, 0.8
"""A new name that reaches both is preset to `yes`. `docs/accuracy.md` shows how often those are right."""
_FEWEST_NAMES = 50


@dataclass(frozen=True)
class Suggestion(Candidate):
    """Its term is as the example has it."""

    example: str

    @property
    def is_sure(self) -> bool:
        return self.reason == NEW and self.count >= _SURE_COUNT and self.confidence >= _SURE_CONFIDENCE

    def row(self) -> list[str]:
        keep = "yes" if self.is_sure else "?"
        return [self.term, self.type, keep, str(self.count), f"{self.confidence:.2f}", self.reason, self.example]


def find_suggestions(corpus: Corpus, model: Model) -> list[Suggestion]:
    # With their bonus, the dictionaries' terms would confirm themselves.
    decoding = replace(model.decoding, bonus=0, outside_penalty=0, keeps_listed=False, least_scores={})
    sample, dictionary = tag_sample(corpus, replace(model, decoding=decoding), _TOKENS), model.labeller.dictionary
    examples = replace(sample.examples, rejected=dictionary.rejected_terms)
    new = mining.mine(examples, sample.found, least=1)
    new = list(compress(new, dictionary.rows_of([name.name for name in new]) < 0))
    # The network has learnt the terms by heart, so the probe's doubts from training count too.
    doubted = {values["name"]: mining.RankedName(**values) for values in model.record.get("doubted_names", [])}
    doubted |= {name.name: name for name in mining.doubt(examples, sample.found)}
    # A model that knows only a few names of a type is no judge of them.
    listed = Counter(
        model.types[number]
        for _, number in set(zip(examples.strings(examples.names), examples.names.types, strict=True))
    )
    # A correction, such as a name accepted in a review, is the user's last word.
    worst = [
        name
        for name, row in zip(doubted.values(), dictionary.rows_of(list(doubted)), strict=True)
        if row >= 0 and dictionary.rank[row] != CORRECTION and listed[name.type] >= _FEWEST_NAMES
    ]
    return most_useful_first(
        [*_shown(new, NEW, sample.found, sample, model), *_shown(worst, DOUBTED, examples.names, sample, model)]
    )


def _shown(
    names: Sequence[mining.RankedName], reason: str, mentions: Spans, sample: TaggedSample, model: Model
) -> Iterator[Suggestion]:
    """Each name as the user wrote it, in the sentence of its best mention."""
    examples = sample.examples
    mentions = mentions[np.argsort(mentions.scores, kind="stable")]
    best = dict(zip(examples.strings(mentions), mentions.starts.tolist(), strict=True))
    names = [name for name in names if name.name in best]
    positions = np.array([best[name.name] for name in names], np.int64)
    rows = examples.rows_at(positions)
    text = model.labeller.normalizer([sample.originals[row] for row in rows])
    firsts = text.bounds[:-1] + positions - examples.starts[rows]
    places = to_original(Spans(firsts, firsts + np.array([len(name.name) for name in names], np.int64)), text)
    for name, start, end, low, high in zip(
        names, places.starts, places.ends, text.original_bounds[:-1], text.original_bounds[1:], strict=True
    ):
        term, example = text.original[start:end], text.original[max(low, start - _CONTEXT) : min(high, end + _CONTEXT)]
        # Anything else would not come back from the sheet as one term.
        if len(term) <= MAX_TERM_LENGTH and not re.search(r"^#|[^\S ]", term):
            yield Suggestion(term, name.type, name.count, name.confidence, reason, " ".join(example.split()))
