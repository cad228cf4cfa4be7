"""Word vectors from a word2vec text file or a source model, and the BiLSTM that starts from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from weaklabel.errors import UserError
from weaklabel.io.outputs import PathLike
from weaklabel.io.text_files import read_line_blocks
from weaklabel.model.networks.bilstm import Vocabulary, WordNetwork, repeated, words_of
from weaklabel.text.normalizer import Normalizer

COMMON_WORDS = 100_000
"""Of the words that the training text lacks, a model keeps this many. Files list the most frequent first."""
_SHAPE = "Each line of a word2vec text file holds a word and its numbers, separated by spaces."


@dataclass(frozen=True)
class WordVectors:
    words: list[str]
    table: Tensor


def read_vectors(path: PathLike, normalizer: Normalizer, sentences: Sequence[str]) -> WordVectors:
    """The vectors of the file's first words, and of any other word of `sentences`. Words are normalised."""
    wanted = set(chain.from_iterable(map(words_of, sentences)))
    kept: dict[str, np.ndarray] = {}
    width = number = 0
    # word2vec cuts long words in the middle of a character. Such a word matches no text.
    for lines in read_line_blocks(Path(path), lenient=True):
        rows = [line.replace("\t", " ").partition(" ") for line in lines]
        words = normalizer.strings([row[0].encode(errors="replace").decode() for row in rows])
        for word, (first, _, rest) in zip(words, rows, strict=True):
            number += 1
            if not word or word in kept or (len(kept) >= COMMON_WORDS and word not in wanted):
                continue
            if not kept and first.isdigit() and rest.strip().isdigit():  # The header: how many words, how wide.
                continue
            kept[word] = _vector(rest, width, path, number)
            width = len(kept[word])
    if wanted.isdisjoint(kept):
        raise UserError(f"no word of the training text has a vector here. {_SHAPE}", path)
    return WordVectors(list(kept), torch.from_numpy(np.stack(list(kept.values()))))


def _vector(numbers: str, width: int, path: PathLike, line: int) -> np.ndarray:
    try:
        vector = np.array(numbers.split(), np.float64)
    except ValueError:
        raise UserError(f"these are not numbers. {_SHAPE} Convert a binary file to text.", path, line) from None
    if not len(vector) or (width and len(vector) != width):
        raise UserError(f"the line has {len(vector)} numbers, not {width or 'a vector'}. {_SHAPE}", path, line)
    if not (abs(vector) <= np.finfo(np.float16).max).all():
        raise UserError("a number is NaN or too large for a word vector. Remove the line.", path, line)
    return vector.astype(np.float32)


class WordVectorNetwork(WordNetwork):
    """A BiLSTM whose word embeddings start from given vectors.

    Training would leave the vectors of words outside its text as they are, yet go over them at every step.
    So they join the table only afterwards.
    """

    def __init__(self, sentences: Sequence[str], tags: Sequence[str], vectors: WordVectors) -> None:
        met = list(chain.from_iterable(map(words_of, sentences)))
        words = [*dict.fromkeys([*repeated(met), *sorted(set(met).intersection(vectors.words))])]
        super().__init__(repeated(chain.from_iterable(sentences)), words, tags, vectors.table.shape[1])
        self._vectors = vectors
        rows = torch.tensor(self.words.rows(vectors.words), dtype=torch.int64)
        self._unmet = (rows == 0).nonzero().flatten().tolist()
        self.words.weight.data[rows[rows > 0]] = vectors.table[rows > 0]

    def finish(self) -> None:
        trained, vectors, unmet = self.words, self._vectors, self._unmet
        self.words = Vocabulary([*trained.strings, *(vectors.words[row] for row in unmet)], trained.embedding_dim)
        self.words.weight.data = torch.cat([trained.weight.data, vectors.table[unmet].to(trained.weight.device)])
        self._unmet = []
