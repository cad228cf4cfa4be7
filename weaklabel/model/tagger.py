"""A network with a CRF on top."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from weaklabel.lattice.labels import LabelSet
from weaklabel.model.crf import PartialCRF
from weaklabel.model.network import Network, similar_lengths
from weaklabel.text.characters import Flags, Ints, ranges


@dataclass(frozen=True)
class Found:
    """Entities in order, as positions in sentences laid end to end."""

    starts: Ints
    ends: Ints
    types: Ints
    scores: NDArray[np.floating[Any]]

    @classmethod
    def joined(cls, parts: Sequence[Found]) -> Found:
        nothing = np.zeros(0, np.int64)
        columns: list[Any] = [np.concatenate([nothing, *(getattr(p, f.name) for p in parts)]) for f in fields(cls)]
        return cls(*columns)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Ints | Flags) -> Found:
        return Found(self.starts[rows], self.ends[rows], self.types[rows], self.scores[rows])

    def moved(self, old: Ints, new: Ints) -> Found:
        """Where the entities lie once the sentences that start at `old` start at `new`."""
        shifts = (new - old)[np.searchsorted(old, self.starts, side="right") - 1]
        return Found(self.starts + shifts, self.ends + shifts, self.types, self.scores)

    def rows(self, starts: Ints, ends: Ints) -> Ints:
        """The row of the entity that is exactly each interval, or -1."""
        rows, firsts, lasts = self._reaching(starts)
        return np.where((firsts == starts) & (lasts == ends), rows, -1)

    def enclose(self, starts: Ints, ends: Ints) -> Flags:
        """Whether each interval lies inside a longer entity."""
        _, firsts, lasts = self._reaching(starts)
        return (lasts >= ends) & (lasts - firsts > ends - starts)

    def _reaching(self, positions: Ints) -> tuple[Ints, Ints, Ints]:
        """The row, start and end of the last entity that starts at or before each position; -1 for none."""
        rows = np.searchsorted(self.starts, positions, side="right") - 1
        return rows, np.append(self.starts, -1)[rows], np.append(self.ends, -1)[rows]


class Tagger(nn.Module):
    """Works on *flat* tables, `[characters, tags]`, in which sentences of the given lengths lie end to end."""

    def __init__(self, network: Network, labels: LabelSet) -> None:
        super().__init__()
        self.network, self.labels = network, labels
        self.crf = PartialCRF(labels.tags)

    @torch.no_grad()
    def emissions(self, items: Sequence[Any], lengths: Ints, progress: Any = None) -> Tensor:
        """The network's flat scores for prepared sentences, on the CPU."""
        self.eval()
        flat = torch.empty(int(lengths.sum()), len(self.labels))
        size = 2048 if self.network.device.type == "cpu" else 16384
        for rows, positions, present in _batches(lengths, size):
            flat[positions[present]] = self.network([items[row] for row in rows.tolist()]).float().cpu()[present]
            if progress:
                progress.advance(int(lengths[rows].sum()))
        return flat

    def decode(self, scores: Tensor, lengths: Ints) -> Found:
        """The entities on the best paths through flat scores, each with its probability."""
        tables, probabilities = [np.zeros((0, 3), np.int64)], [np.zeros(0)]
        for rows, positions, _ in _batches(lengths, 16384):
            spans, chances = self.crf.spans(scores[positions], torch.from_numpy(lengths[rows]))
            spans[:, 1:3] += positions.numpy()[spans[:, 0], :1]
            tables.append(spans[:, 1:])
            probabilities.append(chances)
        starts, ends, tags = np.concatenate(tables).T
        return Found(starts, ends, self.labels.tag_types[tags], np.concatenate(probabilities))[np.argsort(starts)]

    def marginals(self, scores: Tensor, lengths: Ints) -> Tensor:
        """Each tag's probability under flat scores."""
        flat = torch.empty_like(scores)
        for rows, positions, present in _batches(lengths, 4096):
            flat[positions[present]] = self.crf.marginals(scores[positions], torch.from_numpy(lengths[rows]))[present]
        return flat


def flat_positions(starts: Ints, lengths: Ints) -> tuple[Tensor, Tensor]:
    """`[batch, longest]`: where each character of a batch lies in a flat table, and which of them are not padding."""
    present = np.arange(lengths.max()) < lengths[:, None]
    positions = np.zeros(present.shape, np.int64)
    positions[present] = ranges(starts, starts + lengths)
    return torch.from_numpy(positions), torch.from_numpy(present)


def _batches(lengths: Ints, characters: int) -> Iterator[tuple[Ints, Tensor, Tensor]]:
    starts = np.cumsum(lengths) - lengths
    for rows in similar_lengths(lengths, characters):
        yield rows, *flat_positions(starts[rows], lengths[rows])
