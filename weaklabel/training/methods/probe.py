"""The linear probe: one linear layer on a frozen encoder.

A dictionary misses whole names, and a flexible model learns that exactly those are O. The probe is too small to
memorise a name, so it tags whatever looks like the labelled ones.
"""

import hashlib
import json
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from weaklabel.model.hardware import choose_precision
from weaklabel.model.networks.base import Network, padded, similar_lengths
from weaklabel.model.networks.pretrained import CharacterHead, Encoder
from weaklabel.model.tagger import flat_positions
from weaklabel.progress import Progress, log
from weaklabel.text.characters import Ints
from weaklabel.training.state_cache import StateCache

Frozen = tuple[Tensor, Ints]
"""A sentence's states, `[characters, width]`, and its characters' roles in their tokens."""

_CHARACTERS_PER_FILE = 30_000


class LinearProbe(Network):
    """Its items come from `frozen_states`. It is never stored."""

    def __init__(self, width: int, tags: Sequence[str]) -> None:
        super().__init__()
        self.head = CharacterHead(width, tags)
        self.neighbours = nn.Linear(width, 2 * len(tags), bias=False)
        nn.init.zeros_(self.neighbours.weight)

    def forward(self, items: Sequence[Frozen]) -> Tensor:
        lengths = np.array([len(roles) for _, roles in items])
        rows, present = (table.to(self.device) for table in flat_positions(np.cumsum(lengths) - lengths, lengths))
        states = torch.cat([states for states, _ in items]).to(self.device).float()
        own = self.head(states, rows, padded([roles for _, roles in items], self.device))
        left, right = (nn.functional.embedding(rows, self.neighbours(states)) * present[..., None] / 2).chunk(2, -1)
        return own + nn.functional.pad(left[:, 1:], (0, 0, 0, 1)) + nn.functional.pad(right[:, :-1], (0, 0, 1, 0))


@torch.no_grad()
def frozen_states(encoder: Encoder, sentences: Sequence[str]) -> list[Frozen]:
    """The states of the encoder's middle and top layers, from the cache as far as it has them."""
    layers = encoder.depth // 2, encoder.depth
    cache = StateCache(_identity(encoder))
    pieces = encoder.prepare(sentences)
    states = dict(cache.read(sentences))
    if states:
        log.info("The cache has the encoder's reading of %s of the sentences.", f"{len(states) / len(sentences):.0%}")
    missing = np.array([row for row in range(len(sentences)) if row not in states], np.int64)
    lengths = np.array([len(sentences[row]) for row in missing], np.int64)
    progress = Progress("Reading the text", int(lengths.sum()))
    fresh: list[int] = []
    for batch in similar_lengths(lengths, 2048):
        rows = missing[batch].tolist()
        tokens, places, _ = encoder([pieces[row] for row in rows], layers)
        present = torch.arange(places.shape[1]) < torch.from_numpy(lengths[batch])[:, None]
        flat = tokens.to("cpu", torch.bfloat16)[places.cpu()[present]]
        states.update(zip(rows, flat.split(lengths[batch].tolist()), strict=True))
        progress.advance(len(flat))
        fresh += rows
        if len(states) == len(sentences) or sum(len(states[row]) for row in fresh) >= _CHARACTERS_PER_FILE:
            cache.write([sentences[row] for row in fresh], [states[row] for row in fresh])
            fresh = []
    return [(states[row], item.characters[:, 2]) for row, item in enumerate(pieces)]


def _identity(encoder: Encoder) -> str:
    """A hash of everything that the states depend on."""
    device = encoder.transformer.device
    digest = hashlib.sha256(json.dumps([encoder.settings(), str(choose_precision(device)), device.type]).encode())
    for weights in encoder.parameters():
        digest.update(weights.numpy(force=True).data)
    return digest.hexdigest()[:16]
