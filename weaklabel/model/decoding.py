"""How a model weighs its dictionaries against its network, and turns probabilities into scores."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from weaklabel.lattice.labels import opens
from weaklabel.model.tagger import Tagger
from weaklabel.text.characters import Ints
from weaklabel.text.spans import Spans


@dataclass(frozen=True)
class Decoding:
    """The defaults leave the network and its probabilities as they are."""

    bonus: float = 0.0
    """Added to the log score of each dictionary match: half at its first character, and half at its last."""
    distrusted: tuple[str, ...] = ()
    """Normalised names that get no bonus."""
    entity_bias: float = 0.0
    """Added to the log score of every entity."""
    temperature: float = 1.0
    """Divides the emissions. Training on its own labels makes a network too sure."""

    def __call__(self, tagger: Tagger, emissions: Tensor, lengths: Ints, known: Spans) -> Spans:
        """The entities under flat `emissions`, which this changes, given the trusted dictionary matches."""
        sizes = known.lengths
        tags, lasts = tagger.labels.span_tags(sizes, known.types), np.cumsum(sizes) - 1
        for positions, edge in (known.starts, tags[lasts - sizes + 1]), (known.ends - 1, tags[lasts]):
            emissions[torch.from_numpy(positions), torch.from_numpy(edge)] += self.bonus / 2
        emissions += self.entity_bias * torch.from_numpy(opens(tagger.labels.tags))
        return tagger.decode(emissions / self.temperature, lengths)
