"""The paper's network: a BiLSTM over characters, then one over their states joined with their jieba words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from weaklabel.model.networks.base import Network, padded
from weaklabel.text.characters import Ints, to_codes, to_text
from weaklabel.text.folding import lower

BILSTM = "bilstm"


class BiLSTM(nn.Module):
    """A bidirectional LSTM on padded batches, which are far faster than packed ones. Padding changes nothing."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.ahead, self.back = (nn.LSTM(inputs, hidden, batch_first=True) for _ in range(2))

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        batch, width, _ = inputs.shape
        # Each sentence is reversed in place, so that both directions meet its padding last.
        places = (lengths[:, None] - 1 - torch.arange(width)) % width + width * torch.arange(batch)[:, None]
        order = places.flatten().to(inputs.device)

        def reverse(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, order).view(batch, width, -1)

        return torch.cat([self.ahead(inputs)[0], reverse(self.back(reverse(inputs))[0])], -1)


class HalfDropout(nn.Module):
    """Dropout at 0.5 with one random bit for each value. `nn.Dropout` would take a fifth of an epoch."""

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.training:
            return inputs
        octets = torch.randint(256, (inputs.numel() // 8 + 1,), dtype=torch.uint8)
        bits = torch.from_numpy(np.unpackbits(octets.numpy(), count=inputs.numel()) * np.uint8(2))
        return inputs * bits.view(inputs.shape).to(inputs)


class Vocabulary(nn.Embedding):
    """Embeddings of known strings. Row 0 stands for any other."""

    def __init__(self, strings: Sequence[str], width: int) -> None:
        super().__init__(len(strings) + 1, width)
        nn.init.uniform_(self.weight, -((3 / width) ** 0.5), (3 / width) ** 0.5)
        self.strings = list(strings)
        self._rows = {string: row for row, string in enumerate(strings, 1)}

    def rows(self, strings: Iterable[str]) -> list[int]:
        return [self._rows.get(string, 0) for string in strings]


def repeated(strings: Iterable[str], most: int = 100_000) -> list[str]:
    """The strings seen twice or more. Those seen once teach the embedding of unknown strings."""
    # A model gets passed on, so its vocabulary holds no long number, which might be someone's phone or ID.
    return [
        string
        for string, count in Counter(strings).most_common(most)
        if count > 1 and sum(map(str.isdigit, string)) < 5
    ]


def words_of(sentence: str) -> list[str]:
    return _segmenter().lcut(to_text(lower(to_codes(sentence))))


@cache
def _segmenter() -> Any:
    import jieba

    # jieba's own start-up would load an unchecked cache from the shared temp folder.
    segmenter = jieba.Tokenizer()
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter


class WordNetwork(Network):
    kind = BILSTM

    def __init__(self, characters: Sequence[str], words: Sequence[str], tags: Sequence[str], word_width: int = 100):
        super().__init__()
        self.characters, self.words = Vocabulary(characters, 100), Vocabulary(words, word_width)
        self.character_lstm, self.token_lstm = BiLSTM(100, 50), BiLSTM(100 + word_width, 128)
        self.dropout = HalfDropout()
        self.output = nn.Linear(256, len(tags))

    @classmethod
    def for_text(cls, sentences: Sequence[str], tags: Sequence[str]) -> WordNetwork:
        return cls(repeated(chain.from_iterable(sentences)), repeated(chain(*map(words_of, sentences))), tags)

    def prepare(self, sentences: Sequence[str]) -> list[Ints]:
        items = []
        for sentence in sentences:
            words = words_of(sentence)
            word_rows = np.repeat(self.words.rows(words), list(map(len, words)))
            items.append(np.stack([np.array(self.characters.rows(sentence)), word_rows], axis=1))
        return items

    def forward(self, items: Sequence[Ints]) -> Tensor:
        lengths = torch.tensor(list(map(len, items)))
        characters, words = padded(items, self.device).unbind(-1)
        states = self.character_lstm(self.dropout(self.characters(characters)), lengths)
        states = self.token_lstm(self.dropout(torch.cat([states, self.words(words)], -1)), lengths)
        return self.output(self.dropout(states))

    def settings(self) -> dict[str, Any]:
        words = self.words
        return {"characters": self.characters.strings, "words": words.strings, "word_width": words.embedding_dim}

    @classmethod
    def from_settings(cls, settings: dict[str, Any], tags: Sequence[str]) -> WordNetwork:
        return cls(settings["characters"], settings["words"], tags, settings["word_width"])
