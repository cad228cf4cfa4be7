"""Training the small network on a teacher model's labels."""

import numpy as np
import torch

from weaklabel.lattice.labels import LabelSet
from weaklabel.model.model import Model
from weaklabel.model.networks.compact import CompactNetwork
from weaklabel.model.networks.pretrained import PretrainedNetwork
from weaklabel.model.tagger import Tagger
from weaklabel.text.characters import Ints, to_codes
from weaklabel.training import augmentation
from weaklabel.training.loop import Objective, Schedule
from weaklabel.training.run import TrainingRun

_TRAINING_CHARACTERS = 4_000_000
_PASSES = 25
_SWAPPED = 0.4


def fit_student(run: TrainingRun, teacher: Model) -> Tagger:
    examples, labels = run.examples, LabelSet(run.examples.types, "BIES")
    random = np.random.default_rng(run.seed)
    drawn, _ = augmentation.draw(examples, min(_TRAINING_CHARACTERS, _PASSES * len(examples.text)), random)
    augmented, _ = augmentation.swap(drawn, augmentation.name_pools(examples, run.labeller), _SWAPPED, random)

    codes, vectors = _character_vectors(teacher)
    network = CompactNetwork.for_text(
        [*examples.sentences, *run.labeller.dictionary.terms[:100_000] * 2], codes, labels.tags
    )
    if len(codes):
        # The teacher's embeddings, cut to their main directions, tell the student about characters that it never meets.
        reduced = torch.pca_lowrank(vectors, min(network.characters.embedding_dim, *vectors.shape), niter=4)[0]
        rows = torch.from_numpy(np.searchsorted(network.known[0], codes) + 1)
        network.characters.weight.data[rows, : reduced.shape[1]] = 0.5 * reduced / reduced.std()
    tagger = Tagger(network.to(run.device), labels)
    schedule = Schedule(1, augmentation.batch_size(augmented), 6e-3, anneal=True)
    run.fit(
        "Distilling",
        tagger,
        network.prepare(augmented.sentences),
        augmented.lengths,
        Objective(augmented.allowed(labels)),
        schedule,
    )
    return tagger


def _character_vectors(teacher: Model) -> tuple[Ints, torch.Tensor]:
    """The single characters in a pretrained encoder's vocabulary, and their embeddings."""
    network = teacher.tagger.network
    if not isinstance(network, PretrainedNetwork):
        return to_codes(""), torch.zeros(0)
    vocabulary = {token: row for token, row in sorted(network.encoder.tokenizer.get_vocab().items()) if len(token) == 1}
    table = network.encoder.transformer.get_input_embeddings().weight.detach().float().cpu()
    return to_codes("".join(vocabulary)), torch.nn.functional.normalize(table[list(vocabulary.values())])
