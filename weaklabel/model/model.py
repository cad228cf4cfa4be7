"""A trained recogniser: original text in, entities out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from weaklabel.lexicon.labeller import Labeller, with_entities
from weaklabel.model.decoding import Decoding
from weaklabel.model.hardware import wants_exact
from weaklabel.model.tagger import Found, Tagger
from weaklabel.text.characters import Flags, Ints, slices
from weaklabel.text.document import Document, in_batches
from weaklabel.text.fingerprints import fingerprints
from weaklabel.text.normalizer import Normalized
from weaklabel.text.sentences import split_sentences

_NOWHERE = np.zeros(0, np.int64)


@dataclass
class Model:
    tagger: Tagger
    labeller: Labeller
    """The normaliser, dictionaries and rules behind the training labels."""
    record: dict[str, Any] = field(default_factory=dict)
    """How the model was trained, as JSON values."""
    seen: Ints = field(default_factory=lambda: _NOWHERE, repr=False)
    """`fingerprints` of the training sentences, without the space around them."""
    decoding: Decoding = field(default_factory=Decoding)

    @property
    def types(self) -> tuple[str, ...]:
        return self.tagger.labels.types

    def __call__(self, text: str, min_score: float = 0.0) -> Document:
        """The entities in one text."""
        return self.tag([Document("text:1", text)], min_score)[0]

    def tag(self, documents: Iterable[Document], min_score: float = 0.0) -> list[Document]:
        """The documents, with the entities that the model finds in place of any that they had."""
        # The shape of a batch decides the order of sums, and so a score's last digit.
        batches = ([document] for document in documents) if wants_exact() else in_batches(documents)
        return [tagged for batch in batches for tagged in self._tag(batch, min_score)]

    def has_seen(self, documents: Sequence[Document]) -> Flags:
        """Whether each document consists of sentences that the model was trained on."""
        text = self.labeller.normalizer([document.text for document in documents])
        sentences = split_sentences(text, _NOWHERE, _NOWHERE)
        known = np.isin(fingerprints(map(str.strip, slices(text.string, sentences.starts, sentences.ends))), self.seen)
        return np.bincount(sentences.documents, ~known, len(documents)) == 0

    def _tag(self, documents: Sequence[Document], min_score: float) -> list[Document]:
        text = self.labeller.normalizer([document.text for document in documents])
        found, _ = self.find(text)
        found = replace(found, scores=found.scores.round(4))
        found = found[found.scores >= min_score]
        starts, ends = text.to_original(found.starts, found.ends)
        canonicals = self.labeller.canonical_names(slices(text.original, starts, ends))
        labels = [self.types[number] for number in found.types.tolist()]
        return with_entities(documents, text, starts, ends, labels, found.scores.tolist(), canonicals)

    def find(self, text: Normalized) -> tuple[Found, Found]:
        """What the model finds, and what its dictionaries and rules do, at positions of `text`."""
        spans = self.labeller.names(text, self.labeller.label(text).spans)
        numbers = np.array([self.types.index(name) if name in self.types else -1 for name in self.labeller.labels])
        known = Found(spans.starts, spans.ends, numbers[spans.kinds], np.ones(len(spans)))
        # Of a term with several types, the network alone chooses.
        trusted = known[(known.types >= 0) & (spans.kinds <= len(self.labeller.types))]
        if distrusted := set(self.decoding.distrusted):
            strings = slices(text.string, trusted.starts, trusted.ends)
            trusted = trusted[np.array([string not in distrusted for string in strings], bool)]

        sentences = split_sentences(text, known.starts, known.ends, keep_whole=64)
        filled = sentences.ends > sentences.starts
        starts, lengths = sentences.starts[filled], (sentences.ends - sentences.starts)[filled]
        flat_starts = np.cumsum(lengths) - lengths
        items = self.tagger.network.prepare(slices(text.string, starts, starts + lengths))
        emissions = self.tagger.emissions(items, lengths)
        found = self.decoding(self.tagger, emissions, lengths, trusted.moved(starts, flat_starts))
        found = found.moved(flat_starts, starts)
        return found[~text.splits_rewrite(found.starts) & ~text.splits_rewrite(found.ends)], known
