"""A linear-chain CRF that learns from partial labels: equation 11 of Song, Chen and Wu (2021)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from weaklabel.lattice.labels import continues, legal_transitions, opens
from weaklabel.model.crf.inference import ScoredBatch
from weaklabel.model.crf.kernels import Array, stack_constrained


class PartialCRF(nn.Module):
    """A CRF over BIO or BIOES `tags`, such as `["O", "B-PEST", "I-PEST"]`, with legal transitions only.

    `emissions` are `[batch, length, tags]` and `lengths` are `[batch]`. What lies past a sentence's length is ignored.
    Tensors may be on any device, and the dynamic programmes run on the CPU.
    """

    def __init__(self, tags: Sequence[str]) -> None:
        super().__init__()
        self.tags = list(tags)
        unknown = [tag for tag in tags if tag != "O" and not tag.startswith("S-") and f"B-{tag[2:]}" not in tags]
        if unknown or not {tag[0] for tag in tags} <= set("BIOES") or not 0 < len(set(tags)) == len(tags):
            raise ValueError(f"tags must be distinct BIO or BIOES tags, such as O, B-PEST and I-PEST, not {self.tags}")
        self.transitions = nn.Parameter(torch.zeros(len(tags) + 1, len(tags) + 1))
        """`[from, to]`. The last row starts a sentence, and the last column ends it."""
        self._legal, self._opens, self._continues = legal_transitions(tags), opens(tags), continues(tags)

    def forward(
        self, emissions: Tensor, lengths: Tensor, allowed: Tensor | None = None, log_weights: Tensor | None = None
    ) -> Tensor:
        """Each sentence's loss, `logZ(emissions) - logZ(emissions + log_weights, over allowed tags)`.

        `allowed` (boolean) is the lattice and `log_weights` is log G. Both have the shape of `emissions`.
        """
        unconstrained = self._scored_batch(emissions, lengths)
        if allowed is not None and allowed.dtype != torch.bool:
            raise ValueError(f"allowed must be boolean, not {allowed.dtype}")
        log_weights = None if log_weights is None else log_weights.expand(emissions.shape)
        scores = stack_constrained(
            unconstrained.scores.ravel(),
            None if log_weights is None else _floats(log_weights).ravel(),
            None if allowed is None else allowed.expand(emissions.shape).numpy(force=True).ravel(),
        )
        both = ScoredBatch(
            scores.reshape(2 * len(emissions), *emissions.shape[1:]),
            np.tile(unconstrained.lengths, 2),
            unconstrained.transitions,
        )
        return _Loss.apply(emissions, self.transitions, log_weights, both)

    def log_partition(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """Each sentence's log Z, in float64."""
        return _LogPartition.apply(emissions, self.transitions, self._scored_batch(emissions, lengths))

    def marginals(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """The probability of each tag at each position."""
        return torch.from_numpy(self._scored_batch(emissions, lengths).expectations(counted=False)[1]).to(
            emissions.device
        )

    def decode(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """The best path of each sentence, `[batch, length]`, padded with 0."""
        return torch.from_numpy(self._scored_batch(emissions, lengths).best_paths()).to(emissions.device)

    def spans(self, emissions: Tensor, lengths: Tensor) -> tuple[Array, Array]:
        """The entities on the best paths, as rows of (sentence, start, end, first tag), and each one's probability."""
        return self._scored_batch(emissions, lengths).spans(self._opens, self._continues)

    def _scored_batch(self, emissions: Tensor, lengths: Tensor) -> ScoredBatch:
        # The kernels check no index, so a wrong shape must not reach them.
        sizes = lengths.numpy(force=True).astype(np.int64)
        if emissions.shape[:1] + emissions.shape[2:] != (*sizes.shape, len(self.tags)) or sizes.ndim != 1:
            raise ValueError(
                f"emissions must be [batch, length, {len(self.tags)}] and lengths [batch], "
                f"not {list(emissions.shape)} and {list(sizes.shape)}"
            )
        if len(sizes) and not 0 <= sizes.min() <= sizes.max() <= emissions.shape[1]:
            raise ValueError(f"lengths must lie between 0 and {emissions.shape[1]}")
        transitions = np.where(self._legal, _floats(self.transitions), np.float64(-np.inf))
        transitions[-1, -1] = 0
        return ScoredBatch(_floats(emissions), sizes, transitions)


def _floats(tensor: Tensor) -> Array:
    wide = tensor if tensor.dtype in (torch.float32, torch.float64) else tensor.float()
    return np.ascontiguousarray(wide.numpy(force=True))


def _expect(ctx: Any, batch: ScoredBatch, *inputs: Tensor | None) -> Array:
    """Log Z. Its gradient is the marginals, which forward-backward has already."""
    log_z, ctx.marginals, ctx.counts = batch.expectations(counted=ctx.needs_input_grad[1])
    ctx.devices = [tensor.device if tensor is not None else None for tensor in inputs]
    return log_z


def _gradients(ctx: Any, scale: Tensor, *tables: Array) -> tuple[Tensor | None, ...]:
    """Each input's table, in which every sentence is multiplied by its `scale`. The transitions' is summed."""
    weights = _floats(scale).astype(ctx.marginals.dtype)
    gradients: list[Tensor | None] = [None] * len(ctx.needs_input_grad)
    for place, table in enumerate(tables):
        if ctx.needs_input_grad[place]:
            scaled = np.einsum("s,sjk->jk", weights, table) if place == 1 else table * weights[:, None, None]
            gradients[place] = torch.from_numpy(scaled).to(ctx.devices[place])
    return tuple(gradients)


class _LogPartition(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, emissions: Tensor, transitions: Tensor, batch: ScoredBatch) -> Tensor:
        return torch.from_numpy(_expect(ctx, batch, emissions, transitions)).to(emissions.device)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, *upstream: Tensor) -> tuple[Tensor | None, ...]:
        return _gradients(ctx, upstream[0], ctx.marginals, ctx.counts)


class _Loss(torch.autograd.Function):
    """`both` holds the batch twice: unconstrained, and then constrained to its lattice."""

    @staticmethod
    def forward(
        ctx: Any, emissions: Tensor, transitions: Tensor, log_weights: Tensor | None, both: ScoredBatch
    ) -> Tensor:
        loss = np.subtract(*_halves(_expect(ctx, both, emissions, transitions, log_weights)))
        return torch.from_numpy(loss.astype(both.scores.dtype)).to(emissions.device)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, *upstream: Tensor) -> tuple[Tensor | None, ...]:
        unconstrained, constrained = _halves(ctx.marginals)
        return _gradients(
            ctx, -upstream[0], constrained - unconstrained, -np.subtract(*_halves(ctx.counts)), constrained
        )


def _halves(table: Array) -> tuple[Array, Array]:
    return table[: len(table) // 2], table[len(table) // 2 :]
