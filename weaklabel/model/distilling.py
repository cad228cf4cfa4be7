"""`distill`: a small, fast tagger that learns from a trained model's output."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from weaklabel.errors import UserError
from weaklabel.lattice.labels import LabelSet
from weaklabel.model import lessons
from weaklabel.model.compact import CompactNetwork
from weaklabel.model.examples import Examples
from weaklabel.model.folder import DEFAULT_MODEL, as_model, check_output, load_model
from weaklabel.model.hardware import choose_device
from weaklabel.model.job import Job
from weaklabel.model.loop import Objective, Schedule
from weaklabel.model.model import Model
from weaklabel.model.pretrained import PretrainedNetwork
from weaklabel.model.reading import read_sample
from weaklabel.model.tagger import Tagger
from weaklabel.model.training import check_seed, run_job
from weaklabel.outputs import PathLike, refuse_input
from weaklabel.text.characters import Ints, to_codes
from weaklabel.text.corpus import Corpus

_CHARACTERS = 2_000_000
_LESSON_CHARACTERS = 4_000_000
_PASSES = 25
_SWAPPED = 0.4


def distill(
    corpus: Any, output: PathLike, model: Model | PathLike = DEFAULT_MODEL, *, seed: int = 0, device: str | None = None
) -> Model:
    """Tag raw text with `model`, train a small BiLSTM on the result, and store that in the folder `output`."""
    started = time.monotonic()
    check_seed(seed)
    refuse_input(output, [] if isinstance(model, Model) else [model])
    check_output(output)
    teacher = as_model(model, device)
    reading = read_sample(Corpus.of(corpus), teacher, _CHARACTERS, seed)
    if not len(reading.found):
        raise UserError("the model finds no entity in this text, so there is nothing to learn. Give it other text.")
    examples = Examples.of(reading.examples.sentences, reading.found, teacher.types).filled()
    # Many passes over fixed labels leave the student surer of new names than its teacher, and less often right.
    old = teacher.decoding
    decoding = replace(old, bonus=old.bonus + 2, start=old.start - 2, temperature=2 * old.temperature)
    job = Job(examples, teacher.labeller, CompactNetwork.kind, choose_device(device), seed, decoding=decoding)
    job.record.update({key: teacher.record[key] for key in ("doubted_names",) if key in teacher.record})
    run_job(job, "distill", lambda job: _learn(job, teacher), output, started)
    return load_model(output, device)


def _learn(job: Job, teacher: Model) -> Tagger:
    examples, labels = job.examples, LabelSet(job.examples.types, "BIES")
    random = np.random.default_rng(job.seed)
    drawn, _ = lessons.draw(examples, min(_LESSON_CHARACTERS, _PASSES * len(examples.text)), random)
    lesson, _ = lessons.swap(drawn, lessons.name_pools(examples, job.labeller), _SWAPPED, random)

    codes, vectors = _character_vectors(teacher)
    network = CompactNetwork.for_text(
        [*examples.sentences, *job.labeller.dictionary.terms[:100_000] * 2], codes, labels.tags
    )
    if len(codes):
        # The teacher's embeddings, cut to their main directions, tell the student about characters that it never meets.
        reduced = torch.pca_lowrank(vectors, min(network.characters.embedding_dim, *vectors.shape), niter=4)[0]
        rows = torch.from_numpy(np.searchsorted(network.known[0], codes) + 1)
        network.characters.weight.data[rows, : reduced.shape[1]] = 0.5 * reduced / reduced.std()
    tagger = Tagger(network.to(job.device), labels)
    schedule = Schedule(1, lessons.batch_size(lesson), 6e-3, anneal=True)
    job.fit(
        "Distilling",
        tagger,
        network.prepare(lesson.sentences),
        lesson.lengths,
        Objective(lesson.allowed(labels)),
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
