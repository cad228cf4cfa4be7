"""The default method. `docs/methods.md` explains each step, and `docs/accuracy.md` what it is worth."""

import math
from dataclasses import asdict, dataclass

import numpy as np
import torch
from torch import Tensor

from weaklabel.lattice.labels import LabelSet, opens
from weaklabel.model.decoding import Decoding
from weaklabel.model.networks.pretrained import Encoder, PretrainedNetwork
from weaklabel.model.tagger import Tagger
from weaklabel.progress import log
from weaklabel.text.characters import CharacterSet, is_digit, is_latin_letter, to_codes
from weaklabel.training import augmentation
from weaklabel.training.examples import COMPLETE, MATCHED, Examples
from weaklabel.training.loop import Objective, Schedule
from weaklabel.training.methods import mining
from weaklabel.training.methods.probe import LinearProbe, frozen_states
from weaklabel.training.run import TrainingRun

_is_clause_mark = CharacterSet(lambda character: character in ',。;:!?、《》【】()[]"“”\n')
_RANDOM_BELOW = 0.75
"""If a labelled name's other mentions are labelled less often than this, labels are missing at random."""
_PROBE_BATCH, _PROBE_STEPS = 32, 600
_FEW = 500
"""Fewer labelled mentions than this are outvoted by the unlabelled ones, unless those weigh less."""
_MATCH = 2.0
"""What a dictionary match adds to a span's log score in prediction."""
_TEMPERATURE = 2.0


@dataclass(frozen=True)
class Recipe:
    """One set of values serves every corpus. The accuracy benchmark switches parts off to show their worth."""

    rounds: tuple[tuple[float, float], ...] = ((-0.15, 20), (-0.6, 10), (-0.8, 5))
    """For each of the probe's rounds: log G of an unlabelled start, and the weight decay."""
    mine: bool = True
    sharpness: float = 0.3
    """The probe's log marginals times this go into the tagger's log G."""
    start: float = -0.5
    """So does this, at each unlabelled start."""
    swapped: float = 0.3
    """The share of mentions that are swapped for other names."""
    characters: int = 400_000
    passes: int = 6
    """The tagger reads that many characters or this many passes, whichever is less. A BiLSTM reads more."""


RECIPE = Recipe()


def prior(run: TrainingRun, recipe: Recipe = RECIPE) -> Tagger:
    share = mining.labelled_share(run.examples[np.flatnonzero(run.examples.kinds != COMPLETE)])
    # Labels that are missing at random were made one by one, so one mention says nothing against another.
    disputed = run.examples.names[mining.disputed(run.examples) & (share >= _RANDOM_BELOW)]
    examples = run.examples.without_names(disputed)
    labels = LabelSet(examples.types, "BIES")
    tagger = run.new_tagger(labels)
    encoder = tagger.network.encoder if isinstance(tagger.network, PretrainedNetwork) else None
    entity_bias, trusted = -1.0, True

    if not examples.unknown.any():
        log.info("The labels are complete.")
        log_g, entity_bias = _start_weights(examples, labels, 0), 0
    elif share < _RANDOM_BELOW:
        log.info("The labels miss mentions at random: about %.0f%% of them.", 100 * (1 - share))
        log_g = _start_weights(examples, labels, math.log(1 - share))
    elif encoder and recipe.rounds:
        log.info("The labels miss whole names, as a dictionary does.")
        examples, marginals, missed = _probe(run, examples, labels, encoder, recipe)
        log_g = _start_weights(examples, labels, min(recipe.start, math.log(missed)))
        log_g += recipe.sharpness * marginals.clamp(min=1e-6).log()
        entity_bias += math.log(missed) - 0.5
        trusted = bool((examples.kinds == MATCHED).any())  # Another tool's matches are often pieces of names.
    else:
        log_g = _start_weights(examples, labels, recipe.start)
    distrusted = tuple(dict.fromkeys(run.examples.strings(disputed)))
    run.decoding = Decoding(_MATCH - entity_bias if trusted else 0.0, distrusted, entity_bias, _TEMPERATURE)
    if encoder:
        encoder.tune_upper_half()
    else:
        # An untrained network would as soon take a whole clause for one name as for none.
        log_g[:, 1:] -= 0.1

    random = np.random.default_rng(run.seed)
    characters = min(recipe.characters, recipe.passes * len(examples.text)) * (1 if encoder else 5)
    drawn, origins = augmentation.draw(examples, characters, random)
    augmented, moves = augmentation.swap(drawn, augmentation.name_pools(examples, run.labeller), recipe.swapped, random)
    objective = Objective(
        _allowed(augmented, labels), log_g[origins[moves]] * torch.from_numpy(augmented.unknown)[:, None]
    )
    schedule = Schedule(1, augmentation.batch_size(augmented), 1e-3 if encoder else 3e-3, 1e-4, anneal=True)
    run.fit("Training", tagger, tagger.network.prepare(augmented.sentences), augmented.lengths, objective, schedule)
    return tagger


def _probe(
    run: TrainingRun, examples: Examples, labels: LabelSet, encoder: Encoder, recipe: Recipe
) -> tuple[Examples, Tensor, float]:
    """The examples with mined names, the probe's marginals within their lattices, and the share of missed mentions."""
    items, lengths = frozen_states(encoder, examples.sentences), examples.lengths
    epochs = min(_PROBE_STEPS * _PROBE_BATCH / len(items), 20)
    enriched, missed = examples, 1.0
    few = len(examples.names) < _FEW
    # With few labels, further rounds only feed on the first one's mistakes.
    rounds = (
        [(recipe.rounds[0][0] * (len(examples.names) / _FEW) ** 1.8, recipe.rounds[0][1])] if few else recipe.rounds
    )
    for number, (start, decay) in enumerate(rounds, 1):
        probe = Tagger(LinearProbe(items[0][0].shape[1], labels.tags).to(run.device), labels)
        log_g = _start_weights(enriched, labels, min(start, math.log(missed)))
        schedule = Schedule(epochs, _PROBE_BATCH, decay=decay, anneal=True)
        stage = f"Linear probe {number} of {len(rounds)}"
        run.fit(stage, probe, items, lengths, Objective(_allowed(enriched, labels), log_g), schedule)
        emissions = probe.emissions(items, lengths)
        found = mining.rejoin(examples, probe.decode(emissions, lengths))
        if number == 1:  # The most lenient round, and the one that can memorise least.
            new = int((examples.names.rows_of(found) < 0).sum())
            missed = max(new / max(new + len(examples.names), 1), 0.05)
            log.info("They miss about %.0f%% of the mentions.", 100 * missed)
            run.record.update(missed=round(missed, 3), doubted_names=list(map(asdict, mining.doubt(examples, found))))
        # The more the labels cover, the likelier that a name they lack is none.
        names = [name for name in mining.mine(examples, found) if recipe.mine and name.confidence >= 0.7 * (1 - missed)]
        enriched = mining.with_enclosing(mining.with_mined(examples, names), found)
    if few and missed > 0.5:  # Little recurs, and so unsure a probe's marginals would lead the tagger to O.
        enriched = mining.with_unlabelled(enriched, found)
    run.record["new_names"] = list(map(asdict, names))
    log.info("Added %s names that recur.", f"{len(names):,}")
    marginals = probe.marginals(torch.where(_allowed(enriched, labels), emissions, -torch.inf), lengths)
    return enriched, marginals, missed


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
