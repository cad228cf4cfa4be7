"""The small network that `distill` trains: a BiLSTM over tokens, each with two features of its spelling or context."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from weaklabel.model.networks.base import Network, padded
from weaklabel.model.networks.bilstm import BiLSTM
from weaklabel.text.characters import NEWLINE, Ints, to_codes
from weaklabel.text.fingerprints import fingerprints
from weaklabel.text.tokens import Tokens, is_word_character

_TOKEN_WIDTH, _FEATURE_WIDTH, _HIDDEN = 96, 32, 96
_MOST_KEYS = 150_000
_HIDDEN_FEATURES, _HIDDEN_WORDS = 0.25, 0.1
"""The shares that are read as unknown in training, so that the network copes with those that it has never seen."""
_AFFIX = 3


class CompactNetwork(Network):
    """Tokens and features are looked up by integer keys. Row 0 of each table stands for an unknown key."""

    kind = "compact-tokens"

    def __init__(self, tokens: Sequence[int], features: Sequence[int], tags: Sequence[str]) -> None:
        """Both lists of keys are sorted."""
        super().__init__()
        self.known = np.array(tokens, np.int64), np.array(features, np.int64)
        self.characters = nn.Embedding(len(tokens) + 1, _TOKEN_WIDTH)
        self.pairs = nn.Embedding(len(features) + 1, _FEATURE_WIDTH)
        nn.init.normal_(self.characters.weight, std=0.3)
        nn.init.normal_(self.pairs.weight, std=0.03)
        self.lstm = BiLSTM(_TOKEN_WIDTH + 2 * _FEATURE_WIDTH, _HIDDEN)
        self.dropout = nn.Dropout(0.2)
        self.output = nn.Linear(2 * _HIDDEN, len(tags))

    @classmethod
    def for_text(cls, sentences: Sequence[str], more_tokens: Ints, tags: Sequence[str]) -> "CompactNetwork":
        """With the text's tokens and `more_tokens`, and the features that the text holds more than once."""
        keys = cls.keys(sentences)
        return cls(np.union1d(_frequent(keys[:, 0], 1), more_tokens).tolist(), _frequent(keys[:, 1:], 3).tolist(), tags)

    @staticmethod
    def keys(sentences: Sequence[str]) -> Ints:
        """For each token, its own key and those of two features. The keys of words and their features are negative.

        A word's features are its first and last letters. Another token's are the pairs with the characters beside it.
        """
        tokens, text = Tokens.of(sentences), "".join(sentences)
        keys = CharacterCompactNetwork.keys(sentences)[tokens.spans.starts]
        rows = np.flatnonzero(is_word_character(keys[:, 0]))
        words = tokens.spans[rows].strings(text)
        numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
        forms = [
            re.sub(r"\d", "0", form)
            for word in numbers
            for form in (word.lower(), f"<{word[:_AFFIX]}", f"{word[-_AFFIX:]}>")
        ]
        keys[rows] = (fingerprints(forms) | -(2**63)).reshape(-1, 3)[[numbers[word] for word in words]]
        return keys

    def tokens(self, sentences: Sequence[str]) -> Tokens:
        return Tokens.of(sentences)

    def prepare(self, sentences: Sequence[str]) -> list[Ints]:
        keys, ends = self.keys(sentences), np.cumsum(self.tokens(sentences).counts)
        table = np.column_stack([_rows(self.known[0], keys[:, 0]), _rows(self.known[1], keys[:, 1:])])
        return [table[start:end] for start, end in pairwise([0, *ends.tolist()])]

    def forward(self, items: Sequence[Ints]) -> Tensor:
        rows = padded(items, self.device)
        tokens, features = rows[..., 0], rows[..., 1:]
        if self.training:
            is_character = tokens > int((self.known[0] < 0).sum())
            tokens = tokens * (is_character | (torch.rand(tokens.shape, device=self.device) > _HIDDEN_WORDS))
            features = features * (torch.rand(features.shape, device=self.device) > _HIDDEN_FEATURES)
        inputs = torch.cat([self.characters(tokens), self.pairs(features).flatten(2)], -1)
        return self.output(self.lstm(self.dropout(inputs), torch.tensor(list(map(len, items)))))

    def settings(self) -> dict[str, Any]:
        return {"characters": self.known[0].tolist(), "pairs": self.known[1].tolist()}

    @classmethod
    def from_settings(cls, settings: dict[str, Any], tags: Sequence[str]) -> "CompactNetwork":
        return cls(settings["characters"], settings["pairs"], tags)


class CharacterCompactNetwork(CompactNetwork):
    """In version 1 models, every character is a token."""

    kind = "compact"

    @staticmethod
    def keys(sentences: Sequence[str]) -> Ints:
        codes = np.append(NEWLINE, to_codes("\n".join([*sentences, ""]))).astype(np.int64)
        pairs = codes[:-1] << 21 | codes[1:]
        line_ends = np.cumsum([len(sentence) + 1 for sentence in sentences], dtype=np.int64)[:-1] - 1
        return np.delete(np.stack([codes[1:-1], pairs[:-1], pairs[1:]], axis=1), line_ends, axis=0)

    def tokens(self, sentences: Sequence[str]) -> Tokens:
        return Tokens.characters(sentences)


def _frequent(keys: Ints, least: int) -> Ints:
    distinct, counts = np.unique(keys, return_counts=True)
    return np.sort(distinct[np.argsort(-counts, kind="stable")[: min(int((counts >= least).sum()), _MOST_KEYS)]])


def _rows(known: Ints, keys: Ints) -> Ints:
    rows = np.searchsorted(known, keys)
    return np.where(np.append(known, -1)[rows] == keys, rows + 1, 0)
