"""Training the small network on a teacher model's labels."""

from itertools import compress

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from weaklabel.lattice.labels import LabelSet
from weaklabel.model.model import Model
from weaklabel.model.networks.compact import CompactNetwork
from weaklabel.model.tagger import Tagger
from weaklabel.text.characters import Ints, to_codes
from weaklabel.text.tokens import Tokens
from weaklabel.training.augmentation import augmented, batch_size
from weaklabel.training.loop import Objective, Schedule
from weaklabel.training.run import TrainingRun

_TRAINING_TOKENS = 4_000_000
_PASSES = 25
_SWAPPED = 0.4
_MOST_TERMS = 100_000
_MOST_VECTORS = 40_000


def fit_student(run: TrainingRun, teacher: Model) -> Tagger:
    labels = LabelSet(run.examples.types, "BIES")
    examples = augmented(run.examples, run.labeller, _TRAINING_TOKENS, _PASSES, _SWAPPED, run.seed)
    keys, vectors = _token_vectors(teacher)
    network = CompactNetwork.for_text(
        [*run.examples.sentences, *run.labeller.dictionary.terms[:_MOST_TERMS] * 2], keys, labels.tags
    )
    if len(keys):
        # The teacher's embeddings, reduced by PCA, tell the student about tokens that the text lacks.
        reduced = torch.pca_lowrank(vectors, min(network.characters.embedding_dim, *vectors.shape), niter=4)[0]
        rows = torch.from_numpy(np.searchsorted(network.known[0], keys) + 1)
        network.characters.weight.data[rows, : reduced.shape[1]] = 0.5 * reduced / reduced.std()
    tagger, tokens = Tagger(network.to(run.device), labels), network.tokens(examples.sentences)
    objective, schedule = (
        Objective(examples.allowed(labels, tokens)),
        Schedule(1, batch_size(tokens.counts), 6e-3, anneal=True),
    )
    run.fit("Distilling", tagger, network.prepare(examples.sentences), tokens.counts, objective, schedule)
    return tagger


def _token_vectors(teacher: Model) -> tuple[Ints, Tensor]:
    """The keys of the whole tokens in a pretrained encoder's vocabulary, and their embeddings."""
    encoder = getattr(teacher.tagger.network, "encoder", None)
    if encoder is None:
        return to_codes(""), torch.zeros(0)
    # Vocabularies list frequent word pieces first. RoBERTa marks the start of a word with Ġ, and XLM-R with ▁.
    pieces = sorted(encoder.tokenizer.get_vocab().items(), key=lambda item: item[1])
    marked = sum(piece[0] in "Ġ▁" for piece, _ in pieces) > len(pieces) / 10
    words = [(piece.lstrip("Ġ▁"), row) for piece, row in pieces if piece[:1] in "Ġ▁" or len(piece) == 1 or not marked]
    words = list(compress(words, Tokens.of([word for word, _ in words]).counts == 1))[:_MOST_VECTORS]
    keys, firsts = np.unique(CompactNetwork.keys([word for word, _ in words])[:, 0], return_index=True)
    table = encoder.transformer.get_input_embeddings().weight.detach().float().cpu()
    return keys, functional.normalize(table[[words[first][1] for first in firsts]])
