"""The small network that `distill` trains: a BiLSTM over characters and their pairs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from weaklabel.model.networks.base import Network, padded
from weaklabel.model.networks.bilstm import BiLSTM
from weaklabel.text.characters import NEWLINE, Ints, to_codes

_CHARACTER_WIDTH, _PAIR_WIDTH, _HIDDEN = 96, 32, 96
_MOST_PAIRS = 150_000
_HIDDEN_PAIRS = 0.25
"""The share of pairs read as unknown in training, so that the characters alone learn to tell too."""


class CompactNetwork(Network):
    """Row 0 of each table stands for what the vocabulary lacks. `characters` and `pairs` are sorted."""

    kind = "compact"

    def __init__(self, characters: Sequence[int], pairs: Sequence[int], tags: Sequence[str]) -> None:
        super().__init__()
        self.known = np.array(characters, np.int64), np.array(pairs, np.int64)
        self.characters = nn.Embedding(len(characters) + 1, _CHARACTER_WIDTH)
        self.pairs = nn.Embedding(len(pairs) + 1, _PAIR_WIDTH)
        nn.init.normal_(self.characters.weight, std=0.3)
        nn.init.normal_(self.pairs.weight, std=0.03)
        self.lstm = BiLSTM(_CHARACTER_WIDTH + 2 * _PAIR_WIDTH, _HIDDEN)
        self.dropout = nn.Dropout(0.2)
        self.output = nn.Linear(2 * _HIDDEN, len(tags))

    @classmethod
    def for_text(cls, sentences: Sequence[str], more_characters: Ints, tags: Sequence[str]) -> CompactNetwork:
        """With the text's characters and `more_characters`, and the pairs that the text holds twice or more."""
        codes, pairs = _keys(sentences)
        pairs, counts = np.unique(pairs, return_counts=True)
        frequent = np.argsort(-counts, kind="stable")[: min(int((counts > 1).sum()), _MOST_PAIRS)]
        return cls(np.union1d(codes, more_characters).tolist(), np.sort(pairs[frequent]).tolist(), tags)

    def prepare(self, sentences: Sequence[str]) -> list[Ints]:
        characters, pairs = (_rows(known, keys) for known, keys in zip(self.known, _keys(sentences), strict=True))
        table = np.stack([characters[1:-1], pairs[:-1], pairs[1:]], axis=1)
        ends = np.cumsum([len(sentence) + 1 for sentence in sentences], dtype=np.int64) - 1
        return [table[end - len(sentence) : end] for sentence, end in zip(sentences, ends.tolist(), strict=True)]

    def forward(self, items: Sequence[Ints]) -> Tensor:
        rows = padded(items, self.device)
        pairs = rows[..., 1:]
        if self.training:
            pairs = pairs * (torch.rand(pairs.shape, device=self.device) > _HIDDEN_PAIRS)
        inputs = torch.cat([self.characters(rows[..., 0]), self.pairs(pairs).flatten(2)], -1)
        return self.output(self.lstm(self.dropout(inputs), torch.tensor(list(map(len, items)))))

    def settings(self) -> dict[str, Any]:
        return {"characters": self.known[0].tolist(), "pairs": self.known[1].tolist()}

    @classmethod
    def from_settings(cls, settings: dict[str, Any], tags: Sequence[str]) -> CompactNetwork:
        return cls(settings["characters"], settings["pairs"], tags)


def _keys(sentences: Sequence[str]) -> tuple[Ints, Ints]:
    """The code points of the sentences between newlines, and one number for each pair of neighbours."""
    codes = np.append(NEWLINE, to_codes("\n".join([*sentences, ""]))).astype(np.int64)
    return codes, codes[:-1] << 21 | codes[1:]


def _rows(known: Ints, keys: Ints) -> Ints:
    rows = np.searchsorted(known, keys)
    return np.where(np.append(known, -1)[rows] == keys, rows + 1, 0)
