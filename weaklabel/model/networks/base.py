"""What every network offers, and how sentences are batched for one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from weaklabel.text.characters import Ints
from weaklabel.text.tokens import Tokens


class Network(nn.Module):
    """Turns normalised sentences into a score for each tag at each position."""

    kind: ClassVar[str]
    """Names the class in a model folder."""

    def tokens(self, sentences: Sequence[str]) -> Tokens:
        """The positions that this network tags."""
        return Tokens.characters(sentences)

    def prepare(self, sentences: Sequence[str]) -> list[Any]:
        """One item for each sentence, none of them blank: the work that need not be done again in each epoch."""
        raise NotImplementedError

    def forward(self, items: Sequence[Any]) -> Tensor:
        """Emissions, `[batch, longest sentence, tags]`. Those of a sentence do not depend on the rest of the batch."""
        raise NotImplementedError

    def finish(self) -> None:
        """Called once after training."""

    def settings(self) -> dict[str, Any]:
        """The JSON values from which `from_settings` makes this network again, without its weights."""
        raise NotImplementedError

    @classmethod
    def from_settings(cls, settings: dict[str, Any], tags: Sequence[str]) -> Network:
        raise NotImplementedError

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


def padded(rows: Sequence[Ints], device: torch.device) -> Tensor:
    """Stack arrays of different lengths, padded with 0."""
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    table = np.zeros((len(rows), lengths.max(), *rows[0].shape[1:]), np.int64)
    table[np.arange(table.shape[1]) < lengths[:, None]] = np.concatenate(rows)
    return torch.from_numpy(table).to(device)


def similar_lengths(lengths: Ints, characters: int) -> Iterator[Ints]:
    """Batches of indices, longest sentences first, with about this many characters each once padded."""
    order = np.argsort(-lengths, kind="stable")
    start = 0
    while start < len(order):
        count = max(characters // max(int(lengths[order[start]]), 1), 1)
        yield order[start : start + count]
        start += count
