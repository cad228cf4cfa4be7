"""The one training loop. A method chooses the starting weights and an `Objective`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import ceil
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from weaklabel.model.tagger import Tagger, flat_positions
from weaklabel.progress import Progress
from weaklabel.text.characters import Ints


@dataclass(frozen=True)
class Batch:
    rows: Ints
    """Indices of sentences."""
    items: list[Any]
    lengths: Tensor
    positions: Tensor
    """`[batch, longest]` indices into flat tables."""


class Objective(nn.Module):
    """Equation 11 with a fixed G. `allowed` and `log_g` are flat tables. A subclass's parameters are trained too."""

    def __init__(self, allowed: Tensor, log_g: Tensor | None = None, weights: Tensor | None = None) -> None:
        """`weights` scale the gradient at each position."""
        super().__init__()
        self.allowed, self.log_g, self.weights = allowed, log_g, weights

    def add_log_g(self, more: Tensor) -> None:
        self.log_g = more if self.log_g is None else self.log_g + more

    def forward(self, tagger: Tagger, emissions: Tensor, batch: Batch) -> Tensor:
        """Each sentence's loss. `emissions` are on the CPU."""
        if (weights := self.weights) is not None:
            emissions.register_hook(lambda gradient: gradient * weights[batch.positions, None])
        log_g = None if self.log_g is None else self.log_g[batch.positions]
        return tagger.crf(emissions, batch.lengths, self.allowed[batch.positions], log_g)


@dataclass(frozen=True)
class Schedule:
    """The defaults are the paper's."""

    epochs: float
    batch: int = 20
    rate: float = 1e-3
    encoder_rate: float = 5e-5
    """For the weights of a pretrained encoder."""
    bias_rate: float | None = None
    """For biases and transitions, if it differs."""
    decay: float = 0.0
    """AdamW's, on the matrices outside a pretrained encoder."""
    anneal: bool = False
    """Whether the rates rise for a tenth of the steps and then fall to 0."""
    rows: Ints | None = None
    """The sentences to draw batches from, if some are to come more often than others."""


Fit = Callable[[Tagger, Sequence[Any], Ints, Objective, Schedule], object]
"""`fit`, or `TrainingRun.fit` with the name of a stage."""


def fit(
    tagger: Tagger,
    items: Sequence[Any],
    lengths: Ints,
    objective: Objective,
    schedule: Schedule,
    title: str = "Training",
) -> list[float]:
    """Train in place, with torch's global random state. Returns the loss per position at up to 20 points."""
    per_epoch = ceil(len(items) / schedule.batch)
    steps = max(round(schedule.epochs * per_epoch), 1)
    modules = nn.ModuleList([tagger, objective])
    groups = _groups(modules, schedule)
    optimizer = torch.optim.AdamW(groups, fused=True)
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(10 * (step + 1), (steps - step) / 0.9, steps) / steps if schedule.anneal else 1
    )
    starts = np.cumsum(lengths) - lengths
    scale = schedule.batch * float(lengths.mean())
    progress, curve = Progress(title, steps), np.zeros((min(steps, 20), 2))
    modules.train()
    pool = np.arange(len(items)) if schedule.rows is None else schedule.rows
    for step, rows in enumerate(map(pool.take, islice(_shuffled(lengths[pool], schedule.batch), steps))):
        chosen = [items[row] for row in rows.tolist()]
        batch = Batch(rows, chosen, torch.from_numpy(lengths[rows]), flat_positions(starts[rows], lengths[rows])[0])
        loss = objective(tagger, tagger.network(chosen).cpu(), batch).sum()
        (loss / scale).backward()
        optimizer.step()
        optimizer.zero_grad()
        rates.step()
        curve[step * len(curve) // steps] += loss.item(), lengths[rows].sum()
        progress.advance()
    modules.eval()
    return (curve[:, 0] / curve[:, 1]).tolist()


def _groups(modules: nn.Module, schedule: Schedule) -> list[dict[str, Any]]:
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, parameter in modules.named_parameters():
        if parameter.requires_grad:
            key = schedule.bias_rate or schedule.rate, 0.0
            if ".transformer." in name:
                key = schedule.encoder_rate, 0.0
            elif "weight" in name.rpartition(".")[2] and parameter.dim() > 1:
                key = schedule.rate, schedule.decay
            groups.setdefault(key, []).append(parameter)
    return [{"params": group, "lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()]


def _shuffled(lengths: Ints, size: int) -> Iterator[Ints]:
    """Batches for epoch after epoch. Each holds sentences of about one length, so that little of it is padding."""
    random = np.random.default_rng(int(torch.randint(2**31, ())))
    while True:
        order = np.argsort(lengths * random.uniform(0.9, 1.1, len(lengths)))
        batches = np.array_split(order, ceil(len(order) / size))
        yield from (batches[index] for index in random.permutation(len(batches)))
