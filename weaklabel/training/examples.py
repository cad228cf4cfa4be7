"""The sentences that training learns from, with their lattices, read from one or more files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from weaklabel.lattice.labels import EITHER, OUTSIDE, UNKNOWN, LabelSet, continues
from weaklabel.lattice.rows import fill
from weaklabel.lattice.store import LatticeFile
from weaklabel.lexicon.matcher import Matcher, maximum_match
from weaklabel.progress import log
from weaklabel.sampling import StreamSample
from weaklabel.text.characters import Flags, Floats, Ints, ranges, to_codes, to_text
from weaklabel.text.folding import lower
from weaklabel.text.lines import Text
from weaklabel.text.positions import to_flat
from weaklabel.text.spans import Spans
from weaklabel.text.tokens import Tokens

MATCHED, PARTIAL, COMPLETE = range(3)
"""How a sentence was labelled. Of two sentences with the same text, the higher kind wins."""
_KINDS = {"matched": MATCHED, "partial": PARTIAL, "complete": COMPLETE}


@dataclass(frozen=True)
class Examples:
    """Normalised sentences, none of them empty. Positions count through all of them, laid end to end."""

    sentences: list[str]
    kinds: Ints
    """`MATCHED`, `PARTIAL` or `COMPLETE`, for each sentence."""
    codes: Ints
    """For each position, an index into `values`."""
    values: list[str]
    """Lattice values such as `*` and `B-PEST`."""
    types: tuple[str, ...]
    rejected: tuple[str, ...] = ()
    """Lower-case strings that the user has said are no names."""

    @classmethod
    def of(cls, sentences: list[str], names: Spans, types: tuple[str, ...]) -> Examples:
        """Sentences in which these entities are matched, and the rest is unknown."""
        codes = np.zeros(sum(map(len, sentences)), np.int32)
        return cls(sentences, np.full(len(sentences), MATCHED), codes, [UNKNOWN], types).with_names(names)

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def lengths(self) -> Ints:
        return np.fromiter(map(len, self.sentences), np.int64, len(self))

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def text(self) -> str:
        return "".join(self.sentences)

    @cached_property
    def lowered(self) -> str:
        """The text in lower case, in which all mentions of a name are equal."""
        return to_text(lower(to_codes(self.text)))

    @cached_property
    def unknown(self) -> Flags:
        """The positions that may take any tag."""
        return np.array([value == UNKNOWN for value in self.values])[self.codes]

    @cached_property
    def continuing(self) -> Flags:
        """The positions that go on with a labelled entity, in any reading."""
        return np.array([any(tag.startswith("I-") for tag in v.split(EITHER)) for v in self.values])[self.codes]

    def one_pass(self) -> Ints:
        """The rows to read in one pass of training. Completely labelled sentences are there three times."""
        return np.repeat(np.arange(len(self)), np.where(self.kinds == COMPLETE, 3, 1))

    def rows_at(self, positions: Ints) -> Ints:
        """The sentence that holds each position."""
        return np.searchsorted(self.starts, positions, side="right") - 1

    def kinds_at(self, positions: Ints) -> Ints:
        return self.kinds[self.rows_at(positions)]

    @cached_property
    def names(self) -> Spans:
        """The labelled entities, in the chosen reading."""
        leading = [value.split(EITHER)[0] for value in self.values]
        starts = np.flatnonzero(np.array([tag.startswith("B-") for tag in leading])[self.codes])
        stops = np.flatnonzero(np.append(~np.array([tag.startswith("I-") for tag in leading])[self.codes], True))
        types = np.array([self.types.index(tag[2:]) if tag[2:] else -1 for tag in leading])[self.codes[starts]]
        return Spans(starts, stops[np.searchsorted(stops, starts, side="right")], types, np.ones(len(starts)))

    @property
    def type_counts(self) -> Floats:
        """The number of labelled mentions of each type."""
        return np.bincount(self.names.types, minlength=len(self.types)).astype(float)

    def allowed(self, labels: LabelSet, tokens: Tokens | None = None) -> Tensor:
        """The lattices as a flat boolean table, `[positions, tags]`. The positions are characters, or `tokens`."""
        return torch.from_numpy(np.stack([labels.allowed(value) for value in self.values])[self.codes[self.at(tokens)]])

    def allowed_closed(self, labels: LabelSet, tokens: Tokens | None = None) -> Tensor:
        """As `allowed`, except that a labelled name ends where its label does."""
        allowed, unknown = self.allowed(labels, tokens), self.unknown[self.at(tokens)]
        allowed[torch.from_numpy(unknown & ~np.roll(unknown, 1))] &= ~torch.from_numpy(continues(labels.tags))
        return allowed

    def at(self, tokens: Tokens | None) -> Ints:
        """For each token, the character whose label it takes: its first, unless a label begins at another."""
        if tokens is None:
            return np.arange(len(self.codes))
        characters, rows = tokens.spans.starts.copy(), tokens.from_flat(self.names)
        characters[rows.starts[rows.lengths > 0]] = self.names.starts[rows.lengths > 0]
        return characters

    def filled(self) -> Examples:
        """With every unknown character fixed to O."""
        return replace(self, values=[OUTSIDE if value == UNKNOWN else value for value in self.values])

    def with_names(self, names: Spans) -> Examples:
        """With these entities fixed, in place of what their characters had."""
        values = [*self.values, *(tag for tag in LabelSet(self.types).tags if tag not in self.values)]
        firsts, rests = (np.array([values.index(f"{prefix}-{name}") for name in self.types]) for prefix in "BI")
        codes = self.codes.copy()
        fill(codes, names.starts, names.ends, firsts[names.types], rests[names.types])
        return replace(self, codes=codes, values=values)

    def without_names(self, names: Spans) -> Examples:
        """With these entities' characters unknown."""
        codes = self.codes.copy()
        codes[ranges(names.starts, names.ends)] = self.values.index(UNKNOWN)
        return replace(self, codes=codes)

    def strings(self, names: Spans) -> list[str]:
        return names.strings(self.lowered)

    def occurrences(self, terms: Sequence[str], chosen: bool = False) -> Spans:
        """Every occurrence of distinct lower-case strings, or only those `chosen` by maximum matching."""
        found = Matcher(terms, literal=True).occurrences(Text(to_codes("\n".join([*self.sentences, ""]))).lowered)
        starts = self.starts + np.arange(len(self))
        return to_flat(maximum_match(found)[0] if chosen else found, Spans(starts, starts + self.lengths))

    def __getitem__(self, rows: Ints) -> Examples:
        codes = self.codes[ranges(self.starts[rows], self.starts[rows] + self.lengths[rows])]
        return replace(
            self, sentences=[self.sentences[row] for row in rows.tolist()], kinds=self.kinds[rows], codes=codes
        )


def read_examples(
    files: Sequence[LatticeFile], size: int, seed: int, min_length: int = 1, max_length: int | None = None
) -> Examples:
    """The distinct sentences of these lengths, or a random sample of about `size` tokens, imported ones first."""
    numbers = {UNKNOWN: 0}
    random = np.random.default_rng(seed)
    sample: StreamSample[str, tuple[int, Ints]] = StreamSample(size)
    kept = sample.items
    for file in sorted(files, key=lambda file: -_KINDS[file.header.labels]):
        kind = _KINDS[file.header.labels]
        for sentences, offsets, codes in _rows(file, numbers):
            ranks = random.random(len(sentences)) - kind
            fits = (np.diff(offsets) >= max(min_length, 1)) & (np.diff(offsets) <= (max_length or np.inf))
            rows = np.flatnonzero((ranks < sample.cutoff) & fits).tolist()
            for row, count in zip(rows, Tokens.of([sentences[row] for row in rows]).counts.tolist(), strict=True):
                sentence, labelled = sentences[row], codes[offsets[row] : offsets[row + 1]].copy()
                if sentence in kept:
                    _merge(kept[sentence][1], labelled)
                elif count:
                    sample.add(ranks[row], sentence, (kind, labelled), count)
    if sample.cutoff < np.inf:
        total = sum(file.sentences for file in files)
        log.info("Training on a random sample of %s of the %s sentences.", f"{len(kept):,}", f"{total:,}")
    return Examples(
        list(kept),
        np.array([kind for kind, _ in kept.values()], np.int64),
        np.concatenate([np.zeros(0, np.int32), *(codes for _, codes in kept.values())]),
        list(numbers),
        tuple(sorted({tag[2:] for value in numbers for tag in value.split(EITHER)} - {""})),
    )


def _rows(file: LatticeFile, numbers: dict[str, int]) -> Iterator[tuple[list[str], Ints, Ints]]:
    """Sentences, where each starts, and each character's number in `numbers`, which grows by the values in use."""
    for batch in file.batches(["normalized", "allowed"]):
        with file.reading():
            sentences, labels = batch["normalized"].to_pylist(), batch["allowed"].flatten()
            indices, values = np.from_dlpack(labels.indices).astype(np.int64), labels.dictionary.to_pylist()
            lookup = np.zeros(len(values), np.int32)
            for index in np.flatnonzero(np.bincount(indices)).tolist():
                lookup[index] = numbers.setdefault(values[index], len(numbers))
            lengths = list(map(len, sentences))
            if lengths != batch["allowed"].value_lengths().to_pylist():
                raise ValueError("a sentence and its lattice differ in length")
        yield sentences, np.cumsum([0, *lengths]), lookup[indices]


def _merge(known: Ints, more: Ints) -> None:
    """Add to one labelling of a sentence each labelled stretch of another that touches none of its own."""
    edges = np.flatnonzero(np.diff(more != 0, prepend=False, append=False)).tolist()
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if not known[start:end].any():
            known[start:end] = more[start:end]
