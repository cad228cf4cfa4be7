"""Refitting the quick model on the answers so far, and finding what to ask next."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from weaklabel.document import Document, Entity
from weaklabel.errors import UserError
from weaklabel.lattice.store import LatticeFile
from weaklabel.lexicon.labeller import Labeller
from weaklabel.model.storage import load_model
from weaklabel.reviewing.answers import Answers
from weaklabel.reviewing.intervals import interval_scores
from weaklabel.reviewing.questions import EXAMPLES, LONGER, Findings, Mention, Question
from weaklabel.reviewing.relabelling import with_answers
from weaklabel.text.positions import to_original
from weaklabel.text.spans import Spans
from weaklabel.training.answer_sheet import DOUBTED, NEW, POSSIBLE, Candidate, most_useful_first
from weaklabel.training.encoders import default_encoder
from weaklabel.training.examples import COMPLETE, Examples, read_examples
from weaklabel.training.methods import mining
from weaklabel.training.methods.recipe import RECIPE
from weaklabel.training.quick_model import QuickModel

_QUESTIONS, _SENTENCES = 60, 30
"""For each reason, and in all."""
_READING_SECONDS = 4.0
_FIRST_ROUNDS = 3
"""Of mining on the whole text, even if no answer comes."""
_LENIENCY = 2.5
"""Added to the log score of every entity, so that names which the model just misses are asked about too."""


class Learner:
    def __init__(self, lattices: Path, model: Path, encoder: str | None, device: str | None) -> None:
        file = LatticeFile(lattices)
        self._model, self._device = model, device
        # The sample that `train` draws, so that it finds the encoder's states in the cache.
        examples = read_examples([file], RECIPE.sample_tokens, seed=0)
        self._examples = examples[np.random.default_rng(0).permutation(len(examples))]
        wanted = set(examples.sentences)
        self._originals: dict[str, Document] = {}
        for batch in file.batches(["id", "sentence", "text", "normalized"]):
            columns = (batch[name].to_pylist() for name in ("id", "sentence", "text", "normalized"))
            for identifier, number, text, normalized in zip(*columns, strict=True):
                if normalized in wanted:
                    self._originals.setdefault(normalized, Document(f"{identifier}#{number + 1}", text))
        self._quick = QuickModel(encoder or default_encoder(examples.sentences), device)
        self._rounds, self._reading_seconds = 0, _READING_SECONDS

    def refit(self, uncorrected: Labeller, answers: Answers, settled: Sequence[str]) -> Findings:
        """Read more of the text if some is left, and refit. The `settled` terms are not asked about."""
        every, labeller = with_answers(self._examples, uncorrected, answers)
        if not len(every.names):
            raise UserError("no listed name occurs in the text. Add a few under Lists.")
        # Corrected sentences are read first, and a few with a label, so that the first portion has something to learn.
        has_name = np.bincount(every.rows_at(every.names.starts), minlength=len(every)) > 0
        urgent = np.flatnonzero((every.kinds == COMPLETE) | (has_name & (np.cumsum(has_name) <= 20)))
        self._quick.read([*dict.fromkeys([*every[urgent].sentences, *every.sentences])], self._reading_seconds)
        examples = every[np.flatnonzero([sentence in self._quick.states for sentence in every.sentences])]
        started = time.monotonic()
        self._quick.refit(examples, labeller)
        # On a slow machine, refitting would otherwise leave little time for reading.
        self._reading_seconds = max(_READING_SECONDS, time.monotonic() - started)
        self._rounds += len(examples) == len(every)

        found = self._quick.probe.find()
        coverage = self._quick.coverage
        return Findings(
            list(self._questions(examples, found, labeller, settled)),
            self._unsure(examples, found, labeller),
            dict(zip(examples.types, coverage.by_type.tolist(), strict=True)) | {"all": coverage.overall},
            self._scores(labeller, answers),
            len(examples) / len(every),
            len(examples) == len(every) and self._rounds >= _FIRST_ROUNDS,
        )

    def _questions(
        self, examples: Examples, found: Spans, labeller: Labeller, settled: Sequence[str]
    ) -> Iterator[Question]:
        nearly = self._quick.probe.find(np.full(len(examples.types), _LENIENCY))
        mentions = {POSSIBLE: nearly, NEW: found, DOUBTED: examples.names[~found.enclose(examples.names)]}
        done = set(labeller.normalizer.strings(settled))
        for reason in NEW, POSSIBLE, DOUBTED:
            if reason == DOUBTED:
                names = mining.doubt(examples, found)
            else:
                names = mining.mine(examples, mentions[reason], least=1)
                names = list(compress(names, labeller.dictionary.rows_of([name.name for name in names]) < 0))
            candidates = [Candidate(n.name, n.type, n.count, n.confidence, reason) for n in names if n.name not in done]
            done.update(name.name for name in names)
            rows: defaultdict[str, list[int]] = defaultdict(list)
            for row, string in enumerate(examples.strings(mentions[reason])):
                rows[string].append(row)
            for name in most_useful_first(candidates)[:_QUESTIONS]:
                spans = mentions[reason][np.array(rows[name.term], np.int64)]
                # From the surest mention down to the least sure, so that a second sense of the word shows.
                spans = spans[np.argsort(-spans.scores, kind="stable")[:: math.ceil(len(spans) / EXAMPLES) or 1]]
                if shown := tuple(self._mentions(examples, spans, labeller)):
                    why = LONGER if reason == NEW and examples.names.touch(spans).any() else reason
                    yield Question(" ".join(shown[0].name.split()), name.type, name.count, name.confidence, why, shown)

    def _mentions(self, examples: Examples, spans: Spans, labeller: Labeller) -> Iterator[Mention]:
        """Flat spans as the user wrote them."""
        for row, start, end in zip(examples.rows_at(spans.starts), spans.starts, spans.ends, strict=True):
            if original := self._originals.get(sentence := examples.sentences[row]):
                text = labeller.normalizer([original.text])
                # Some rewrites depend on the rest of the document. Such a sentence is shown as it was normalised.
                place = Spans(np.array([start]), np.array([end])).shifted(-examples.starts[row])
                is_same = text.string[:-1] == sentence
                place = to_original(place, text) if is_same else place
                yield Mention(original.text if is_same else sentence, int(place.starts[0]), int(place.ends[0]))

    def _unsure(self, examples: Examples, found: Spans, labeller: Labeller) -> list[Document]:
        found = found[examples.names.rows_of(found) < 0].replaced_by(examples.names[~found.enclose(examples.names)])
        owners = examples.rows_at(found.starts)
        # The root keeps the longest sentences from always coming first.
        doubt = np.bincount(owners, found.scores * (1 - found.scores), len(examples)) / np.sqrt(examples.lengths + 20)
        doubt[examples.kinds == COMPLETE] = 0
        sentences = []
        for row in np.argsort(-doubt)[: min(_SENTENCES, np.count_nonzero(doubt))].tolist():
            spans = found[(owners == row) & (found.scores >= 0.5)]
            original = self._originals[examples.sentences[row]]
            entities = tuple(
                Entity(mention.start, mention.end, examples.types[number], mention.name)
                for mention, number in zip(self._mentions(examples, spans, labeller), spans.types, strict=True)
                if mention.text == original.text
            )
            sentences.append(replace(original, entities=entities))
        return sentences

    def _scores(self, labeller: Labeller, answers: Answers) -> dict[str, dict[str, list[float]]]:
        if not answers.test:
            return {}
        models = {"quick": self._quick.model(labeller)}
        if (self._model / "model.json").exists():
            trained = load_model(self._model, self._device)
            models["trained"] = replace(trained, labeller=answers.correcting(trained.labeller))
        return {name: interval_scores(answers.test, model.tag(answers.test)) for name, model in models.items()}
