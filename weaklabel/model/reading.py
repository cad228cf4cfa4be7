"""A model's reading of a sample of a corpus: what `suggest` and `distill` start from."""

from __future__ import annotations

import heapq
import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from weaklabel.model.examples import Examples
from weaklabel.model.model import Model
from weaklabel.model.tagger import Found
from weaklabel.progress import Progress, log
from weaklabel.text.characters import Ints, slices
from weaklabel.text.corpus import Corpus
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.sentences import split_sentences

_BATCH = 1000


@dataclass(frozen=True)
class Reading:
    originals: list[str]
    """Distinct sentences as they were written."""
    examples: Examples
    """The same, normalised, with the dictionary matches that are of the model's types."""
    found: Found
    """What the model finds there."""


def read_sample(corpus: Corpus, model: Model, characters: int, seed: int = 0) -> Reading:
    """Tag the corpus, or a random sample of about this many characters."""
    originals = _sample(_sentences(corpus, model.labeller.normalizer), characters, seed)
    progress = Progress("Tagging", len(originals))
    sentences: list[str] = []
    parts: list[list[Found]] = []
    offset = 0
    for first in range(0, len(originals), _BATCH):
        text = model.labeller.normalizer(originals[first : first + _BATCH])
        starts = text.bounds[:-1]
        parts.append([spans.moved(starts, offset + starts - np.arange(len(starts))) for spans in model.find(text)])
        sentences += text.documents()
        offset += len(text.codes) - len(starts)
        progress.advance(len(starts))
    found, known = (Found.joined([part[side] for part in parts]) for side in (0, 1))
    return Reading(originals, Examples.of(sentences, known[known.types >= 0], model.types), found)


def _sentences(corpus: Corpus, normalizer: Normalizer) -> Iterator[str]:
    nowhere: Ints = np.zeros(0, np.int64)
    for batch in corpus.batches():
        text = normalizer(batch["text"].to_pylist())
        sentences = split_sentences(text, nowhere, nowhere, keep_whole=64)
        filled = sentences.ends > sentences.starts
        written = slices(text.original, *text.to_original(sentences.starts[filled], sentences.ends[filled]))
        yield from filter(str.strip, written)


def _sample(sentences: Iterator[str], characters: int, seed: int) -> list[str]:
    draw = random.Random(seed).random
    heap: list[tuple[float, str]] = []
    kept: dict[str, None] = {}
    size, dropped = 0, 0
    for sentence in sentences:
        if sentence not in kept:
            heapq.heappush(heap, (draw(), sentence))
            kept[sentence] = None
            size += len(sentence)
        while size > characters and len(heap) > 1:
            del kept[gone := heapq.heappop(heap)[1]]
            size, dropped = size - len(gone), dropped + 1
    if dropped:
        log.info("Reading a random sample of %s of the %s sentences.", f"{len(kept):,}", f"{len(kept) + dropped:,}")
    return list(kept)
