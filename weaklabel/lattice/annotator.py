"""The batch function of `annotate`: documents in, lattice rows out."""

from typing import Any

import numpy as np
import pyarrow as pa

from weaklabel.errors import UserError
from weaklabel.lattice.labels import EITHER, OUTSIDE, UNKNOWN
from weaklabel.lattice.rows import fill, lattice_rows
from weaklabel.lexicon.labeller import Labeller
from weaklabel.text.characters import Ints, ranges
from weaklabel.text.positions import to_original
from weaklabel.text.sentences import split_sentences
from weaklabel.text.spans import Spans


class Annotator:
    def __init__(self, labeller: Labeller) -> None:
        self.labeller = labeller
        self._values = [UNKNOWN, OUTSIDE]
        """After these, the first and the further characters of each set of types."""
        for type_set in labeller.dictionary.type_sets[1:]:
            self._values += [EITHER.join(f"{prefix}-{name}" for name in type_set) for prefix in "BI"]
        if len(self._values) > 2**14:
            raise UserError("the terms have too many different sets of types. Give each term one type, or a few.")

    def __call__(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        labeller = self.labeller
        text = labeller.normalizer(batch["text"].to_pylist())
        found = labeller.label(text)
        mentions, allowed = found.mentions, np.zeros(len(text.codes), np.int16)
        _fill_type_sets(allowed, found.spans, found.spans.type_sets)
        values = self._allow_alternatives(allowed, found.alternatives, found.spans)

        # A sentence is not cut inside either reading.
        order = np.argsort(starts := np.append(mentions.starts, found.alternatives.starts), kind="stable")
        reached = np.maximum.accumulate(np.append(mentions.ends, found.alternatives.ends)[order])
        sentences = split_sentences(text, Spans(starts[order], reached))

        spans, parts = to_original(mentions, text), to_original(found.parts_of(mentions), text)
        names: dict[str, Any] = {"types": labeller.types, "sources": labeller.sources, "values": values}
        return lattice_rows(batch["id"], text, sentences, spans, parts, allowed, **names)

    def _allow_alternatives(self, allowed: Ints, alternatives: Spans, spans: Spans) -> list[str]:
        """Widen `allowed` to the losing direction's reading too. Returns the values, with the new ones."""
        # A rule or a blocked phrase settles the matter.
        settles = (spans.type_sets == 0) | (spans.sources >= len(self.labeller.dictionary.sources))
        unsettled = ~spans[settles].touch(alternatives)
        if not unsettled.any():
            return self._values
        alternatives = alternatives[unsettled]
        beaten = spans[np.unique(ranges(*spans.overlapping(alternatives)))]
        other = np.zeros_like(allowed)
        _fill_type_sets(other, alternatives, self.labeller.dictionary.term_type_sets[alternatives.terms])
        positions = np.union1d(ranges(alternatives.starts, alternatives.ends), ranges(beaten.starts, beaten.ends))
        # What one reading leaves unmatched is O in that reading.
        readings = np.maximum(np.stack([allowed[positions], other[positions]], axis=1), 1)
        pairs, which = np.unique(readings, axis=0, return_inverse=True)
        numbers = {value: number for number, value in enumerate(self._values)}
        merged = [
            EITHER.join(dict.fromkeys(tag for number in pair for tag in self._values[number].split(EITHER)))
            for pair in pairs.tolist()
        ]
        allowed[positions] = np.array([numbers.setdefault(value, len(numbers)) for value in merged])[which.ravel()]
        return list(numbers)


def _fill_type_sets(allowed: Ints, spans: Spans, type_sets: Ints) -> None:
    """Type set n has the values 2n for B and 2n + 1 for I. Set 0, a blocked phrase, has 1 for O throughout."""
    fill(allowed, spans.starts, spans.ends, np.maximum(2 * type_sets, 1), 2 * type_sets + 1)
