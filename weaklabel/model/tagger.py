"""A network with a CRF on top."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from weaklabel.lattice.labels import LabelSet
from weaklabel.model.crf.layer import PartialCRF
from weaklabel.model.networks.base import Network, similar_lengths
from weaklabel.text.characters import Ints, ranges
from weaklabel.text.spans import Spans


class Tagger(nn.Module):
    """Works on *flat* tables, `[positions, tags]`, in which sentences of the given lengths lie end to end."""

    def __init__(self, network: Network, labels: LabelSet) -> None:
        super().__init__()
        self.network, self.labels = network, labels
        self.crf = PartialCRF(labels.tags)

    @torch.no_grad()
    def emissions(self, items: Sequence[Any], lengths: Ints) -> Tensor:
        """The network's flat scores for prepared sentences, on the CPU."""
        self.eval()
        flat = torch.empty(int(lengths.sum()), len(self.labels))
        size = 2048 if self.network.device.type == "cpu" else 16384
        for rows, positions, present in _batches(lengths, size):
            flat[positions[present]] = self.network([items[row] for row in rows.tolist()]).float().cpu()[present]
        return flat

    def decode(self, scores: Tensor, lengths: Ints) -> Spans:
        """The entities on the best paths through flat scores, each with its probability."""
        tables, probabilities = [np.zeros((0, 3), np.int64)], [np.zeros(0)]
        for rows, positions, _ in _batches(lengths, 16384):
            spans, chances = self.crf.spans(scores[positions], torch.from_numpy(lengths[rows]))
            spans[:, 1:3] += positions.numpy()[spans[:, 0], :1]
            tables.append(spans[:, 1:])
            probabilities.append(chances)
        starts, ends, tags = np.concatenate(tables).T
        return Spans(starts, ends, self.labels.tag_types[tags], np.concatenate(probabilities))[np.argsort(starts)]

    def marginals(self, scores: Tensor, lengths: Ints) -> Tensor:
        """Each tag's probability under flat scores."""
        flat = torch.empty_like(scores)
        for rows, positions, present in _batches(lengths, 4096):
            flat[positions[present]] = self.crf.marginals(scores[positions], torch.from_numpy(lengths[rows]))[present]
        return flat


def flat_positions(starts: Ints, lengths: Ints) -> tuple[Tensor, Tensor]:
    """`[batch, longest]`: where each position of a batch lies in a flat table, and which of them are not padding."""
    present = np.arange(lengths.max()) < lengths[:, None]
    positions = np.zeros(present.shape, np.int64)
    positions[present] = ranges(starts, starts + lengths)
    return torch.from_numpy(positions), torch.from_numpy(present)


def _batches(lengths: Ints, characters: int) -> Iterator[tuple[Ints, Tensor, Tensor]]:
    starts = np.cumsum(lengths) - lengths
    for rows in similar_lengths(lengths, characters):
        yield rows, *flat_positions(starts[rows], lengths[rows])
