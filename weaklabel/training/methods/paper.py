"""The systems of Song, Chen and Wu (2021). They differ only in their G and their starting weights."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from weaklabel.errors import UserError
from weaklabel.lattice.labels import LabelSet
from weaklabel.model.networks.bilstm import BILSTM
from weaklabel.model.tagger import Tagger
from weaklabel.progress import log
from weaklabel.text.characters import ranges
from weaklabel.training.examples import COMPLETE, Examples
from weaklabel.training.loop import Batch, Objective, Schedule
from weaklabel.training.methods.source_model import new_target
from weaklabel.training.run import TrainingRun

EPOCHS = 16
PRETRAINED_EPOCHS = 3
FEWEST_SENTENCES = 2500
"""A smaller corpus gets more epochs, and so as many steps as one of this size."""
TEMPERATURE = 10.0
TARGET_SHARE = 0.25
"""Of the epochs, for the target model. Trained for longer, it learns by heart that unlabelled names are O."""
JOINT_SHARE = 0.25
"""Of the epochs: the last ones, in which `empirical-finetune` updates both models."""
ROUNDS = 3
FOLD_SHARE = 0.5
"""Of the epochs, for each model of one fold."""


def o_fill(run: TrainingRun) -> Tagger:
    """Unknown characters are O."""
    return _fit(run, "Training", _new(run), run.examples.filled())


def uniform(run: TrainingRun) -> Tagger:
    """Equation 10: G is 1 everywhere (Greenberg et al. 2018)."""
    return _fit(run, "Training", _new(run), run.examples)


def transfer(run: TrainingRun) -> Tagger:
    """`o-fill` from the source model's weights."""
    return _fit(run, "Training", new_target(run, LabelSet(run.examples.types)), run.examples.filled())


def empirical_frozen(run: TrainingRun) -> Tagger:
    """Equation 11, with G from a target model that stays as it is."""
    log_g = _fixed_log_g(run, _target(run))
    return _fit(run, "Task model", _new(run), run.examples, log_g)


def empirical_finetune(run: TrainingRun) -> Tagger:
    """Equation 11, which in the end updates the target model too."""
    examples, target = run.examples, _target(run)
    log_g = _fixed_log_g(run, target)
    # The joint loss is lowest when the models agree, right or wrong. So the target waits until the task model is good.
    tagger = _fit(run, "Task model", _new(run), examples, log_g, 1 - JOINT_SHARE)
    objective = TrainedG(examples, target, _temperature(run))
    items = tagger.network.prepare(examples.sentences)
    schedule = replace(_schedule(run, JOINT_SHARE), anneal=True)
    run.fit("Both models", tagger, items, examples.lengths, objective, schedule)
    return tagger


def cross_fit(run: TrainingRun) -> Tagger:
    """Each half's G comes from a model of the other half, round after round (Jie et al. 2019)."""
    examples, labels = run.examples, LabelSet(run.examples.types)
    if len(examples) < 2:
        raise UserError("cross-fit needs two sentences or more, one for each fold.")
    folds = np.array_split(np.random.default_rng(run.seed).permutation(len(examples)), 2)
    places = [ranges(examples.starts[rows], examples.starts[rows] + examples.lengths[rows]) for rows in folds]
    log_g = torch.zeros(len(examples.text), len(labels))
    for number in range(1, ROUNDS + 1):
        earlier = log_g.clone()
        for own, other in (0, 1), (1, 0):
            known = examples[folds[own]].filled() if number == 1 else examples[folds[own]]
            stage = f"Round {number}, fold {own + 1}"
            tagger = _fit(run, stage, _new(run), known, earlier[places[own]], FOLD_SHARE)
            rest = examples[folds[other]]
            scores = _emissions(tagger, rest).masked_fill(~rest.allowed_closed(labels), -torch.inf)
            log_g[places[other]] = tagger.marginals(scores, rest.lengths).clamp_min(1e-8).log()
    return _fit(run, "Training", _new(run), examples, log_g)


def noise_layer(run: TrainingRun) -> Tagger:
    """The labels, with unknown as O, are true tags passed through a learned confusion (Hedderich and Klakow 2018)."""
    examples = run.examples
    if not 0 < (complete := int((examples.kinds == COMPLETE).sum())) < len(examples):
        raise UserError(
            "noise-layer needs a few completely labelled sentences beside the partial ones. "
            "Make their lattices with `weaklabel import FILE --complete -o complete.parquet`, and train on both files."
        )
    run.record["complete_sentences"] = complete
    tagger = _new(run)
    items = tagger.network.prepare(examples.sentences)
    run.fit("Training", tagger, items, examples.lengths, NoiseLayer(examples, tagger.labels), _schedule(run))
    return tagger


PAPER_METHODS: dict[str, Callable[[TrainingRun], Tagger]] = {
    "o-fill": o_fill,
    "uniform": uniform,
    "transfer": transfer,
    "empirical-frozen": empirical_frozen,
    "empirical-finetune": empirical_finetune,
    "cross-fit": cross_fit,
    "noise-layer": noise_layer,
}


def empirical_log_g(scores: Tensor, unknown: Tensor, temperature: float) -> Tensor:
    """Equation 12, from the target model's scores: a flattened softmax at unknown characters, and 1 at the others."""
    return scores.log_softmax(-1) / temperature * unknown[..., None]


class TrainedG(Objective):
    """Equation 11 with G from a model that it trains too."""

    def __init__(self, examples: Examples, target: Tagger, temperature: float) -> None:
        super().__init__(examples.allowed_closed(target.labels))
        self.target, self.temperature = target, temperature
        self.items: Sequence[Any] = target.network.prepare(examples.sentences)
        self.unknown = torch.from_numpy(examples.unknown)

    def forward(self, tagger: Tagger, emissions: Tensor, batch: Batch) -> Tensor:
        scores = self.target.network([self.items[row] for row in batch.rows.tolist()]).cpu()
        log_g = empirical_log_g(scores, self.unknown[batch.positions], self.temperature)
        return tagger.crf(emissions, batch.lengths, self.allowed[batch.positions], log_g)


class NoiseLayer(Objective):
    """Equation 11 with G as the chance that each true tag turns into the label. Complete sentences bypass it."""

    def __init__(self, examples: Examples, labels: LabelSet) -> None:
        given = examples.filled().allowed(labels)
        self.noisy = torch.from_numpy(np.repeat(examples.kinds != COMPLETE, examples.lengths))
        super().__init__(given | self.noisy[:, None])
        self.given = given.float()
        # A tag survives as often as it is rarer in the noisy sentences than in the complete ones. The rest become O.
        noisy, clean = (self.given[rows].mean(0) for rows in (self.noisy, ~self.noisy))
        kept = (noisy / clean.clamp_min(1e-9)).clamp(max=1)
        chances = torch.diag(kept)
        chances[:, 0] += 1 - kept
        self.confusion = nn.Parameter((chances + 1e-4).log())
        """`[true tag, label]`, before a softmax over the labels."""

    def forward(self, tagger: Tagger, emissions: Tensor, batch: Batch) -> Tensor:
        g = self.given[batch.positions] @ self.confusion.softmax(-1).T
        log_g = g.log() * self.noisy[batch.positions, None]
        return tagger.crf(emissions, batch.lengths, self.allowed[batch.positions], log_g)


def _target(run: TrainingRun) -> Tagger:
    if run.options.source is None and run.encoder == BILSTM:
        log.warning("With no --source, the target model starts from random weights, not as in the paper.")
    target = new_target(run, LabelSet(run.examples.types))
    return _fit(run, "Target model", target, run.examples.filled(), share=TARGET_SHARE)


def _fixed_log_g(run: TrainingRun, target: Tagger) -> Tensor:
    return empirical_log_g(_emissions(target, run.examples), torch.from_numpy(run.examples.unknown), _temperature(run))


def _temperature(run: TrainingRun) -> float:
    return run.record.setdefault("temperature", run.options.temperature or TEMPERATURE)


def _schedule(run: TrainingRun, share: float = 1) -> Schedule:
    usual = EPOCHS if run.encoder == BILSTM else PRETRAINED_EPOCHS
    epochs = run.options.epochs or round(usual * max(FEWEST_SENTENCES / max(len(run.examples), Schedule.batch), 1))
    run.record["epochs"] = epochs
    return Schedule(share * epochs, anneal=run.encoder != BILSTM)


def _new(run: TrainingRun) -> Tagger:
    return run.new_tagger(LabelSet(run.examples.types))


def _emissions(tagger: Tagger, examples: Examples) -> Tensor:
    return tagger.emissions(tagger.network.prepare(examples.sentences), examples.lengths)


def _fit(
    run: TrainingRun, stage: str, tagger: Tagger, examples: Examples, log_g: Tensor | None = None, share: float = 1
) -> Tagger:
    # A flattened G would let a labelled name run on, and its end would never be taught.
    allowed = examples.allowed(tagger.labels) if log_g is None else examples.allowed_closed(tagger.labels)
    objective = Objective(allowed, log_g)
    items = tagger.network.prepare(examples.sentences)
    run.fit(stage, tagger, items, examples.lengths, objective, _schedule(run, share))
    return tagger
