"""The default method's network: a pretrained encoder, and a linear layer on each token and its two neighbours."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from weaklabel.lattice.labels import OUTSIDE
from weaklabel.model.hardware import choose_precision
from weaklabel.model.networks.base import Network
from weaklabel.model.networks.encoder import Encoder
from weaklabel.model.networks.word_pieces import WordPieces
from weaklabel.text.characters import Ints, to_codes
from weaklabel.text.positions import end_to_end
from weaklabel.text.tokens import Tokens, is_space

_ENTITY_BIAS = -3.0
_SPREAD = 0.7
"""The standard deviation that each dimension of the states is scaled to."""


class TokenHead(Network):
    """As a network of its own, this is the linear probe. Its items are then sentences' standardised states."""

    mean: Tensor
    scale: Tensor

    def __init__(self, width: int, tags: Sequence[str]) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))
        self.weight = nn.Parameter(torch.zeros(3 * len(tags), width))
        """For the token itself, the one before it and the one after it."""
        self.bias = nn.Parameter(_ENTITY_BIAS * torch.tensor([tag != OUTSIDE for tag in tags]))

    def calibrate(self, states: Tensor) -> None:
        """Set the standardisation from a sample of states."""
        self.mean[:], self.scale[:] = states.mean(0), _SPREAD / (states.std(0, correction=0) + 0.01)

    def standardize(self, states: Tensor) -> Tensor:
        return (states - self.mean) * self.scale

    def forward(self, items: Sequence[Tensor]) -> Tensor:
        states = torch.cat(list(items)).to(self.device, choose_precision(self.device))
        return self.scores(states, np.fromiter(map(len, items), np.int64))

    def scores(self, states: Tensor, counts: Ints) -> Tensor:
        """Padded emissions, from the standardised states of sentences with these numbers of tokens."""
        present = torch.from_numpy(np.arange(counts.max()) < counts[:, None]).to(self.device)
        scores = self.weight.new_zeros(*present.shape, len(self.weight))
        scores[present] = (states @ self.weight.to(states.dtype).T).float()
        own, for_next, for_previous = scores.chunk(3, -1)
        neighbours = functional.pad(for_next[:, :-1], (0, 0, 1, 0)) + functional.pad(for_previous[:, 1:], (0, 0, 0, 1))
        return own + neighbours / 2 + self.bias


class TokenizedSentence(NamedTuple):
    pieces: WordPieces
    characters: Ints
    """The characters that lie in a token."""
    token_lengths: Ints


class TokenNetwork(Network):
    """A token's state is that of the encoder's middle and top layers, averaged over its characters' word pieces."""

    kind = "tokens"

    def __init__(self, encoder: Encoder, tags: Sequence[str]) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = TokenHead(2 * encoder.width, tags)

    @property
    def layers(self) -> tuple[int, int]:
        return self.encoder.middle, self.encoder.depth

    def tokens(self, sentences: Sequence[str]) -> Tokens:
        return Tokens.of(sentences)

    def prepare(self, sentences: Sequence[str]) -> list[TokenizedSentence]:
        lengths = np.split((tokens := self.tokens(sentences)).spans.lengths, np.cumsum(tokens.counts)[:-1])
        return [
            TokenizedSentence(pieces, np.flatnonzero(~is_space(to_codes(sentence))), sizes)
            for sentence, pieces, sizes in zip(sentences, self.encoder.prepare(sentences), lengths, strict=False)
        ]

    def forward(self, items: Sequence[TokenizedSentence]) -> Tensor:
        states, rows = self.encoder([item.pieces for item in items], self.layers)
        counts = np.array([len(item.token_lengths) for item in items])
        return self.head.scores(self.head.standardize(token_states(states, rows, items)), counts)

    def settings(self) -> dict[str, Any]:
        return self.encoder.settings()

    @classmethod
    def from_settings(cls, settings: dict[str, Any], tags: Sequence[str]) -> "TokenNetwork":
        return cls(Encoder.from_settings(settings), tags)


def token_states(states: Tensor, rows: Sequence[Ints], items: Sequence[TokenizedSentence]) -> Tensor:
    """A row for each token of the sentences, from the word pieces' `states` and their characters' `rows` in them."""
    pieces = np.concatenate([places[item.characters] for places, item in zip(rows, items, strict=True)])
    firsts = end_to_end(np.concatenate([item.token_lengths for item in items])).starts
    pieces_at, firsts_at = (torch.from_numpy(array.astype(np.int64)).to(states.device) for array in (pieces, firsts))
    return functional.embedding_bag(pieces_at, states.float(), firsts_at, mode="mean")
