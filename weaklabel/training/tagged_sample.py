"""A model's sample of a sample of a corpus: what `suggest` and `distill` start from."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from weaklabel.corpus.corpus import Corpus
from weaklabel.model.model import Model
from weaklabel.progress import Progress, log
from weaklabel.sampling import StreamSample
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.positions import to_flat, to_original
from weaklabel.text.sentences import split_sentences
from weaklabel.text.spans import Spans
from weaklabel.text.tokens import tokenize
from weaklabel.training.examples import Examples

_BATCH = 1000


@dataclass(frozen=True)
class TaggedSample:
    originals: list[str]
    """Distinct sentences as they were written."""
    examples: Examples
    """The same, normalised, with the dictionary matches."""
    found: Spans
    """What the model finds there."""


def tag_sample(corpus: Corpus, model: Model, tokens: int, seed: int = 0) -> TaggedSample:
    """Tag the corpus, or a random sample of about this many tokens."""
    sample: StreamSample[str, None] = StreamSample(tokens)
    rank = random.Random(seed).random
    for sentence, count in _sentences(corpus, model.labeller.normalizer):
        sample.add(rank(), sentence, None, count)
    originals = list(sample.items)
    if sample.cutoff < math.inf:
        log.info("Reading a random sample of %s sentences.", f"{len(originals):,}")
    progress = Progress("Tagging", len(originals))
    sentences: list[str] = []
    parts: list[list[Spans]] = []
    offset = 0
    for first in range(0, len(originals), _BATCH):
        text = model.labeller.normalizer(originals[first : first + _BATCH])
        found, labelling = model.find(text)
        parts.append([to_flat(spans, text.documents).shifted(offset) for spans in (found, labelling.mentions)])
        sentences += text.documents.strings(text.string)
        offset += int(text.documents.lengths.sum())
        progress.advance(len(text.documents))
    found, known = (Spans.concatenate([part[side] for part in parts]) for side in (0, 1))
    return TaggedSample(originals, Examples.of(sentences, known, model.types), found)


def _sentences(corpus: Corpus, normalizer: Normalizer) -> Iterator[tuple[str, int]]:
    """Each sentence as it was written, and its number of tokens."""
    for batch in corpus.batches():
        text = normalizer(batch["text"].to_pylist())
        sentences = split_sentences(text, keep_whole=64)
        counts = np.bincount(sentences.holding(tokenize(text.codes).starts), minlength=len(sentences))
        written = to_original(sentences[counts > 0], text).strings(text.original)
        yield from zip(written, counts[counts > 0].tolist(), strict=True)
