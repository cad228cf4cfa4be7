"""A trained recogniser: original text in, entities out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from weaklabel.document import Document, in_batches
from weaklabel.errors import UserError
from weaklabel.lexicon.dictionary import BUNDLED, CORRECTION
from weaklabel.lexicon.files.sources import Dictionaries
from weaklabel.lexicon.labeller import Labeller, Labelling
from weaklabel.model.constraints import (
    entity_breaks,
    following_definitions,
    joined_words,
    obeying_lists,
    sure_enough,
    whole_words,
    with_matches,
    without_stray_brackets,
)
from weaklabel.model.decoding import Decoding
from weaklabel.model.hardware import wants_exact
from weaklabel.model.tagger import Tagger
from weaklabel.text.characters import Flags, Ints
from weaklabel.text.fingerprints import fingerprints, sentence_hashes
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
    """`sentence_hashes` of the training sentences."""
    decoding: Decoding = field(default_factory=Decoding)

    @property
    def types(self) -> tuple[str, ...]:
        """Those of the network, and those that only a word list has, in order."""
        return tuple(self._labeller.types)

    @cached_property
    def _labeller(self) -> Labeller:
        """Knows the network's types too, so that both can be numbered alike."""
        return self.labeller.with_types(self.tagger.labels.types)

    def corrected(self, dictionaries: Dictionaries, encoding: str | None = None) -> "Model":
        """This model with more word lists, which apply on top of its own with no retraining."""
        return replace(self, labeller=self.labeller.corrected(dictionaries, encoding))

    def __call__(self, text: str, min_score: float = 0.0) -> Document:
        """The entities in one text."""
        if not isinstance(text, str):
            raise UserError(
                "a model takes one string. For several, use weaklabel.predict(Corpus.from_texts(texts), model)."
            )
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
        strings = [string.strip() for string in sentences.strings(text.lowered.string)]
        # Version 1 models hold the hashes of sentences with their digits.
        known = np.isin(sentence_hashes(strings), self.seen) | np.isin(fingerprints(strings), self.seen)
        return np.bincount(text.document_at(sentences.starts), ~known, len(documents)) == 0

    def _tag(self, documents: Sequence[Document], min_score: float) -> list[Document]:
        text = self.labeller.normalizer([document.text for document in documents])
        found, labelling = self.find(text)
        found = replace(found, scores=found.scores.round(4))
        found = found[found.scores >= min_score]
        rows = labelling.mentions.rows_of(found)
        canonicals = np.append(labelling.mentions.canonicals, "").astype(object)[rows]
        canonicals[rows < 0] = self.labeller.canonical_names(to_original(found[rows < 0], text).strings(text.original))
        return with_entities(
            documents, text, replace(found, canonicals=canonicals), self.types, labelling.parts_of(found)
        )

    def find(self, text: Normalized) -> tuple[Spans, Labelling]:
        """What the model finds, and what its dictionaries and rules do. Their types index `types`."""
        labeller, labelling = self._labeller, self._labeller.label(text)
        mentions, tagged_types = labelling.mentions, self.tagger.labels.types
        numbers = np.array([tagged_types.index(name) if name in tagged_types else -1 for name in labeller.types])
        # Of a term with several types, the network alone chooses.
        trusted = mentions[(numbers[mentions.types] >= 0) & (mentions.type_sets <= len(labeller.types))]
        trusted = self._trusted(trusted, text)
        found = self._decode(text, mentions, replace(trusted, types=numbers[trusted.types]))
        found = replace(found, types=np.array(list(map(labeller.types.index, tagged_types)))[found.types])
        least_scores = np.array([self.decoding.least_scores.get(name, 0) for name in labeller.types])
        found = sure_enough(found, self._trusted(mentions, text), least_scores)

        if labeller.normalizer.version == 1:
            found = found[~text.splits_rewrite(found.starts) & ~text.splits_rewrite(found.ends)]
        else:
            for constraint in without_stray_brackets, whole_words, joined_words, following_definitions:
                found = constraint(found, text)
        if self.decoding.keeps_listed:
            found = with_matches(found, mentions[numbers[mentions.types] < 0])
        rank = BUNDLED if self.decoding.keeps_listed else CORRECTION
        binding = replace(labelling, matches=self._trusted(labelling.matches, text))
        return obeying_lists(found, text, binding, labeller.dictionary, rank), labelling

    def _trusted(self, matches: Spans, text: Normalized) -> Spans:
        if not (distrusted := set(self.decoding.distrusted)):
            return matches
        return matches[np.array([string not in distrusted for string in matches.strings(text.lowered.string)], bool)]

    def _decode(self, text: Normalized, mentions: Spans, trusted: Spans) -> Spans:
        sentences = split_sentences(text, mentions, keep_whole=64)
        sentences = sentences[np.array([bool(string.strip()) for string in sentences.strings(text.string)], bool)]
        strings, network = sentences.strings(text.string), self.tagger.network
        tokens, breaks = network.tokens(strings), entity_breaks(text, mentions)
        breaks = to_flat(Spans(breaks, breaks)[sentences.touch(Spans(breaks, breaks))], sentences).starts
        emissions = self.tagger.emissions(network.prepare(strings), tokens.counts)
        return from_flat(self.decoding(self.tagger, emissions, tokens, to_flat(trusted, sentences), breaks), sentences)
