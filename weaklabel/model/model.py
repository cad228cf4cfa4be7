"""A trained recogniser: original text in, entities out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from weaklabel.document import Document, in_batches
from weaklabel.lexicon.labeller import Labeller
from weaklabel.model.decoding import Decoding
from weaklabel.model.hardware import wants_exact
from weaklabel.model.tagger import Tagger
from weaklabel.text.characters import Flags, Ints
from weaklabel.text.fingerprints import fingerprints
from weaklabel.text.normalizer import Normalized
from weaklabel.text.positions import from_flat, to_flat, to_original, with_entities
from weaklabel.text.sentences import split_sentences
from weaklabel.text.spans import Spans


@dataclass
class Model:
    tagger: Tagger
    labeller: Labeller
    """The normaliser, dictionaries and rules behind the training labels."""
    record: dict[str, Any] = field(default_factory=dict)
    """How the model was trained, as JSON values."""
    seen: Ints = field(default_factory=lambda: fingerprints([]), repr=False)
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
        sentences = split_sentences(text)
        known = np.isin(fingerprints(map(str.strip, sentences.strings(text.string))), self.seen)
        return np.bincount(text.document_at(sentences.starts), ~known, len(documents)) == 0

    def _tag(self, documents: Sequence[Document], min_score: float) -> list[Document]:
        text = self.labeller.normalizer([document.text for document in documents])
        found, _ = self.find(text)
        found = replace(found, scores=found.scores.round(4))
        found = found[found.scores >= min_score]
        canonicals = self.labeller.canonical_names(to_original(found, text).strings(text.original))
        return with_entities(documents, text, replace(found, canonicals=np.array(canonicals, object)), self.types)

    def find(self, text: Normalized) -> tuple[Spans, Spans]:
        """What the model finds, and what its dictionaries and rules do, at normalised positions."""
        matched = self.labeller.label(text).mentions
        numbers = np.array([self.types.index(name) if name in self.types else -1 for name in self.labeller.types], int)
        matched = replace(matched, types=numbers[matched.types])
        # Of a term with several types, the network alone chooses.
        trusted = matched[(matched.types >= 0) & (matched.type_sets <= len(self.labeller.types))]
        if distrusted := set(self.decoding.distrusted):
            trusted = trusted[np.array([string not in distrusted for string in trusted.strings(text.string)], bool)]

        sentences = split_sentences(text, matched, keep_whole=64)
        sentences = sentences[sentences.lengths > 0]
        emissions = self.tagger.emissions(
            self.tagger.network.prepare(sentences.strings(text.string)), sentences.lengths
        )
        found = self.decoding(self.tagger, emissions, sentences.lengths, to_flat(trusted, sentences))
        found = from_flat(found, sentences)
        return found[~text.splits_rewrite(found.starts) & ~text.splits_rewrite(found.ends)], matched
