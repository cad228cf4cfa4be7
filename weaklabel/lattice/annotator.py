"""The batch function of `annotate`: documents in, lattice rows out."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from weaklabel.errors import UserError
from weaklabel.lattice.columns import chosen
from weaklabel.lattice.labels import EITHER, OUTSIDE, UNKNOWN
from weaklabel.lattice.rows import Marked, Origins, fill, lattice_rows
from weaklabel.lexicon.labeller import Labeller
from weaklabel.lexicon.matcher import Matches
from weaklabel.lexicon.spans import Spans
from weaklabel.text.characters import Ints, ranges
from weaklabel.text.normalizer import Normalized
from weaklabel.text.sentences import split_sentences


class Annotator:
    def __init__(self, labeller: Labeller) -> None:
        self.labeller = labeller
        self._values = [UNKNOWN, OUTSIDE]
        """After these, the first and the further characters of each kind of entity."""
        for kind in labeller.dictionary.kinds[1:]:
            self._values += [EITHER.join(f"{prefix}-{name}" for name in kind) for prefix in "BI"]
        if len(self._values) > 2**14:
            raise UserError("the terms have too many different sets of types. Give each term one type, or a few.")

    def __call__(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        labeller = self.labeller
        text = labeller.normalizer(batch["text"].to_pylist())
        found = labeller.label(text)
        names = labeller.names(text, found.spans)
        allowed = np.zeros(len(text.codes), np.int16)
        for spans in found.spans[found.spans.kinds == 0], names:
            _fill_kinds(allowed, spans.starts, spans.ends, spans.kinds)
        values = self._allow_rivals(allowed, found.rivals, found.spans)

        # A sentence is not cut inside either reading.
        order = np.argsort(starts := np.append(names.starts, found.rivals.starts), kind="stable")
        reached = np.maximum.accumulate(np.append(names.ends, found.rivals.ends)[order])
        sentences = split_sentences(text, starts[order], reached)

        parts, owners = self._parts(found.matches, names)
        origins = Origins(
            chosen(labeller.sources, names.sources),
            names.canonicals.tolist(),
            self._marked(text, parts.starts, parts.ends, labeller.dictionary.kind[parts.terms]),
            owners,
        )
        marked = self._marked(text, names.starts, names.ends, names.kinds)
        return lattice_rows(batch["id"], text, sentences, marked, origins, allowed, values)

    def _marked(self, text: Normalized, starts: Ints, ends: Ints, kinds: Ints) -> Marked:
        return Marked(*text.to_original(starts, ends), chosen(self.labeller.labels.tolist(), kinds))

    def _parts(self, matches: Matches, names: Spans) -> tuple[Matches, Ints]:
        """The matches inside the spans that rules made, and the span of each."""
        made = np.flatnonzero(names.sources >= len(self.labeller.dictionary.sources))
        firsts, stops = (np.searchsorted(matches.starts, edges[made]) for edges in (names.starts, names.ends))
        return matches[ranges(firsts, stops)], np.repeat(made, stops - firsts)

    def _allow_rivals(self, allowed: Ints, rivals: Matches, spans: Spans) -> list[str]:
        """Widen `allowed` to the losing direction's reading too. Returns the values, with the new ones."""
        firsts, stops = spans.overlapping(rivals.starts, rivals.ends)
        # A rule or a blocked phrase settles the matter.
        settled = np.append(0, np.cumsum((spans.kinds == 0) | (spans.sources >= len(self.labeller.dictionary.sources))))
        open_ = settled[firsts] == settled[stops]
        if not open_.any():
            return self._values
        rivals, beaten = rivals[open_], spans[np.unique(ranges(firsts[open_], stops[open_]))]
        other = np.zeros_like(allowed)
        _fill_kinds(other, rivals.starts, rivals.ends, self.labeller.dictionary.kind[rivals.terms])
        positions = np.union1d(ranges(rivals.starts, rivals.ends), ranges(beaten.starts, beaten.ends))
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


def _fill_kinds(allowed: Ints, starts: Ints, ends: Ints, kinds: Ints) -> None:
    fill(allowed, starts, ends, np.maximum(2 * kinds, 1), 2 * kinds + 1)
