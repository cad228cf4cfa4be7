"""From a network's scores to entities, with the dictionary matches as evidence."""

from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from weaklabel.lattice.labels import continues, opens
from weaklabel.model.tagger import Tagger
from weaklabel.text.characters import Ints, ranges
from weaklabel.text.spans import Spans
from weaklabel.text.tokens import Tokens


@dataclass(frozen=True)
class Decoding:
    """The defaults leave the network and its probabilities as they are."""

    bonus: float = 0.0
    """Added to the log score of each dictionary match: half at its first position, and half at its last."""
    distrusted: tuple[str, ...] = ()
    """Normalised names that get no bonus, because completely labelled sentences contradict them."""
    entity_bias: float = 0.0
    """Added to the log score of every entity."""
    temperature: float = 1.0
    """Divides the emissions. Training on its own labels makes a network too sure."""
    type_biases: dict[str, float] = field(default_factory=dict)
    """Added to the log score of each type's entities, unless they are dictionary matches."""
    outside_penalty: float = 0.0
    """Taken from the log score of leaving a dictionary match untagged. A longer name around it pays nothing."""
    keeps_listed: bool = False
    """Whether listed terms are tagged even where the network disagrees."""
    least_scores: dict[str, float] = field(default_factory=dict)
    """By type, what an entity that is no dictionary match must score. With less, the matches that it overlaps stand."""

    def __call__(self, tagger: Tagger, emissions: Tensor, tokens: Tokens, matches: Spans, breaks: Ints) -> Spans:
        """The entities under flat `emissions`, which this changes. None runs across a position in `breaks`."""
        labels, matches = tagger.labels, tokens.from_flat(matches)
        matches = matches[matches.lengths > 0]
        type_biases = np.array([self.type_biases.get(name, 0) for name in labels.types], np.float32)
        tags, lasts = labels.span_tags(matches.lengths, matches.types), np.cumsum(matches.lengths) - 1
        bonuses = torch.from_numpy(self.bonus - type_biases[matches.types]) / 2
        for positions, edge in (matches.starts, tags[lasts - matches.lengths + 1]), (matches.ends - 1, tags[lasts]):
            emissions[torch.from_numpy(positions), torch.from_numpy(edge)] += bonuses
        penalties = np.repeat(self.outside_penalty / matches.lengths, matches.lengths)
        emissions[torch.from_numpy(ranges(matches.starts, matches.ends)), 0] -= torch.from_numpy(penalties).float()
        emissions += torch.from_numpy((self.entity_bias + type_biases[labels.tag_types]) * opens(labels.tags))
        after_break = np.searchsorted(tokens.spans.starts, breaks)
        rows = torch.from_numpy(after_break[after_break < len(tokens)])
        emissions[rows] = emissions[rows].masked_fill(torch.from_numpy(continues(labels.tags)), -torch.inf)
        return tokens.to_flat(tagger.decode(emissions / self.temperature, tokens.counts))
