"""The default method. `docs/methods.md` explains each step, and `docs/accuracy.md` what it is worth."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass, replace

import numpy as np
import torch
from torch import Tensor

from weaklabel.lattice.labels import LabelSet, opens
from weaklabel.model import lessons, mining
from weaklabel.model.bilstm import BILSTM
from weaklabel.model.decoding import Decoding
from weaklabel.model.examples import COMPLETE, Examples
from weaklabel.model.job import Job
from weaklabel.model.loop import Objective, Schedule
from weaklabel.model.pretrained import Encoder, PretrainedNetwork
from weaklabel.model.scout import ScoutNetwork, frozen_states
from weaklabel.model.tagger import Tagger
from weaklabel.progress import log
from weaklabel.text.characters import CharacterSet, is_digit, is_latin_letter, ranges, to_codes

_is_clause_mark = CharacterSet(lambda character: character in ',。;:!?、《》【】()[]"“”\n')


@dataclass(frozen=True)
class Recipe:
    """One set of values serves every corpus. The accuracy benchmark switches parts off to show their worth."""

    rounds: tuple[tuple[float, float], ...] = ((-0.15, 20), (-0.6, 10), (-0.8, 5))
    """For each of the scout's rounds: log G of an unlabelled start, and the weight decay."""
    sharpness: float = 0.3
    """The scout's log marginals times this are the task model's log G."""
    swapped: float = 0.3
    characters: int = 600_000
    """How much text the task model reads, whatever the size of the corpus."""
    passes: int = 8


def prior(job: Job, recipe: Recipe = Recipe()) -> Tagger:
    examples = _without_disputed(job.examples)
    labels = LabelSet(examples.types, "BIES")
    tagger = job.new_tagger(labels)
    network = tagger.network
    share = mining.labelled_share(examples)
    if isinstance(network, PretrainedNetwork):
        examples, log_g = _scouted(job, examples, labels, network.encoder, recipe)
        network.encoder.transformer.embeddings.requires_grad_(False)
    else:
        log_g = _start_weights(examples, labels, math.log(1 - min(share, 0.5)))
        log_g[:, 1:] -= 0.1

    job.decoding = Decoding(6)
    random = np.random.default_rng(job.seed)
    passes = recipe.passes * (3 if job.encoder == BILSTM else 1)
    drawn, origins = lessons.draw(
        examples, min(recipe.characters * passes // recipe.passes, passes * len(examples.text)), random
    )
    lesson, moves = lessons.swap(drawn, lessons.name_pools(examples, job.labeller), recipe.swapped, random)
    log_g = log_g[origins[moves]] * torch.from_numpy(lesson.unknown)[:, None]
    size = lessons.batch_size(lesson)
    schedule = Schedule(1, size, 3e-3 if job.encoder == BILSTM else 1e-3, anneal=True)
    job.fit(
        "Training",
        tagger,
        network.prepare(lesson.sentences),
        lesson.lengths,
        Objective(_allowed(lesson, labels), log_g),
        schedule,
    )
    return tagger


def _scouted(
    job: Job, examples: Examples, labels: LabelSet, encoder: Encoder, recipe: Recipe
) -> tuple[Examples, Tensor]:
    """The examples with the names that the scout mines, and a log G from its marginals."""
    items, lengths = frozen_states(encoder, examples.sentences), examples.lengths
    enriched = examples
    for number, (start, decay) in enumerate(recipe.rounds, 1):
        scout = Tagger(ScoutNetwork(items[0][0].shape[1], labels.tags).to(job.device), labels)
        objective = Objective(_allowed(enriched, labels), _start_weights(enriched, labels, start))
        schedule = Schedule(max(2, 300 * 32 / len(items)), 32, decay=decay, anneal=True)
        job.fit(f"Scouting {number} of {len(recipe.rounds)}", scout, items, lengths, objective, schedule)
        emissions = scout.emissions(items, lengths)
        names = mining.mine(examples, scout.decode(emissions, lengths))
        enriched = mining.with_mined(examples, names)
    log.info("The scout found %s names that the labels lack.", f"{len(names):,}")
    job.record["new_names"] = [asdict(name) for name in names]
    marginals = scout.marginals(torch.where(_allowed(enriched, labels), emissions, -torch.inf), lengths)
    return enriched, recipe.sharpness * marginals.clamp(min=1e-6).log()


def _without_disputed(examples: Examples) -> Examples:
    """Matches that completely labelled sentences speak against become unknown."""
    names = examples.names[mining.disputed(examples, examples.kinds == COMPLETE)]
    codes = examples.codes.copy()
    codes[ranges(names.starts, names.ends)] = 0
    return replace(examples, codes=codes)


def _start_weights(examples: Examples, labels: LabelSet, log_weight: float) -> Tensor:
    """A log G that weighs each unlabelled start of an entity, and nothing else."""
    return log_weight * torch.from_numpy(examples.unknown[:, None] & opens(labels.tags))


def _allowed(examples: Examples, labels: LabelSet) -> Tensor:
    """The lattices, narrowed: a labelled name ends where its label does, and no other crosses a clause mark."""
    allowed, codes = examples.allowed_closed(labels), to_codes(examples.text)
    latin = is_digit(codes) | is_latin_letter(codes)
    marks = _is_clause_mark(codes) & ~(np.roll(latin, 1) & np.roll(latin, -1))  # 2,4-D holds one.
    allowed[torch.from_numpy(marks & examples.unknown), 1:] = False
    return allowed
