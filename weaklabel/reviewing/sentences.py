"""The sentences of a lattice file, for searching, for drawing test sentences, and for the first questions."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from weaklabel.document import Document, Entity
from weaklabel.formats.held_out import Sentence, draw_sentences
from weaklabel.lattice.documents import to_sentences
from weaklabel.lattice.store import LatticeFile
from weaklabel.lexicon.files.sources import WordList
from weaklabel.lexicon.labeller import Labeller
from weaklabel.lexicon.matcher import Matcher
from weaklabel.reviewing.questions import EXAMPLES, FREQUENT, Mention, Question
from weaklabel.text.positions import to_original

_SENTENCES = 50_000


class Sentences:
    def __init__(self, file: LatticeFile) -> None:
        self.drawn = list(draw_sentences(_sentences(file), _SENTENCES, seed=0).values())
        """Distinct sentences in a random order that does not depend on their labels. A large corpus is sampled."""
        self.labeller = file.labeller()
        if not self.labeller.types:  # As in training, imported labels are their own dictionary.
            entities = [entity for sentence in self.drawn for entity in sentence.entities]
            labels = WordList.by_majority("labels", (e.text for e in entities), (e.label for e in entities))
            self.labeller = Labeller(self.labeller.normalizer, [labels])
        self._text = self.labeller.normalizer([sentence.text for sentence in self.drawn])

    def search(self, query: str, limit: int) -> tuple[int, list[Mention]]:
        """How often a string occurs, in any script, width and case, and its first mentions."""
        (key,), text = self.labeller.normalizer.strings([query]), self._text
        if not key.strip():
            return 0, []
        found = Matcher([key], literal=True).occurrences(text.lowered)
        first = found[np.arange(min(limit, len(found)))]
        rows = text.document_at(first.starts)
        places = to_original(first, text).shifted(-text.original_bounds[rows])
        shown = zip(rows.tolist(), places.starts.tolist(), places.ends.tolist(), strict=True)
        return len(found), [Mention(self.drawn[row].text, start, end) for row, start, end in shown]

    def frequent_names(self, limit: int) -> list[Question]:
        """The most frequent labelled names: what can be asked before the encoder has read anything."""
        mentions: defaultdict[tuple[str, str], list[tuple[Document, Entity]]] = defaultdict(list)
        for sentence in self.drawn:
            for entity in sentence.entities:
                mentions[entity.text, entity.label].append((sentence, entity))
        ranked = sorted(mentions.items(), key=lambda item: -len(item[1]))
        return [
            Question(
                *name, len(uses), 1.0, FREQUENT, tuple(Mention(s.text, e.start, e.end) for s, e in uses[:EXAMPLES])
            )
            for name, uses in islice(ranked, limit)
        ]


def _sentences(file: LatticeFile) -> Iterator[Sentence]:
    for batch in file.batches(["id", "sentence", "text", "normalized", "spans"]):
        lowered = map(str.lower, batch["normalized"].to_pylist())
        yield from zip(lowered, batch["sentence"].to_pylist(), to_sentences(batch), strict=True)
