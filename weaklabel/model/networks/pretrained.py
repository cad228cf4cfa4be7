"""A pretrained encoder with a linear layer that tags characters: the paper's methods, and version 1 models."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from weaklabel.model.networks import word_pieces
from weaklabel.model.networks.base import Network, padded
from weaklabel.model.networks.encoder import Encoder
from weaklabel.model.networks.word_pieces import WordPieces

_UNLIKELY = -4.0


class CharacterHead(nn.Module):
    """Scores word pieces, and gives each character the scores of its piece."""

    def __init__(self, width: int, tags: Sequence[str]) -> None:
        super().__init__()
        self.linear = nn.Linear(width, len(tags))
        nn.init.zeros_(self.linear.weight)
        nn.init.zeros_(self.linear.bias)
        # A bias for each place in a word piece. It starts out against names that begin or end inside one.
        starts = torch.tensor([tag[0] in "BS" for tag in tags])
        ends = torch.tensor([tag[0] in "ES" for tag in tags])
        roles = torch.zeros(len(word_pieces.ROLES), len(tags))
        roles[[word_pieces.INNER, word_pieces.LAST, word_pieces.DROPPED]] += _UNLIKELY * starts
        roles[[word_pieces.FIRST, word_pieces.INNER, word_pieces.DROPPED]] += _UNLIKELY * ends
        self.roles = nn.Parameter(roles)

    def forward(self, states: Tensor, rows: Tensor, roles: Tensor) -> Tensor:
        embed = nn.functional.embedding
        return embed(rows, self.linear(states.float())) + embed(roles, self.roles)


class PretrainedNetwork(Network):
    kind = "pretrained"

    def __init__(self, encoder: Encoder, tags: Sequence[str]) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = CharacterHead(encoder.width, tags)

    def prepare(self, sentences: Sequence[str]) -> list[WordPieces]:
        return self.encoder.prepare(sentences)

    def forward(self, items: Sequence[WordPieces]) -> Tensor:
        states, rows = self.encoder(items)
        return self.head(states, padded(rows, self.device), padded([item.roles for item in items], self.device))

    def settings(self) -> dict[str, Any]:
        return self.encoder.settings()

    @classmethod
    def from_settings(cls, settings: dict[str, Any], tags: Sequence[str]) -> PretrainedNetwork:
        return cls(Encoder.from_settings(settings), tags)
