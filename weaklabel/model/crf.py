"""A linear-chain CRF that learns from partial labels: equation 11 of Song, Chen and Wu (2021)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from weaklabel.lattice.labels import continues, legal_transitions, opens
from weaklabel.model import kernels
from weaklabel.model.kernels import Array


class PartialCRF(nn.Module):
    """A CRF over BIO or BIOES `tags`, such as `["O", "B-PEST", "I-PEST"]`, with legal transitions only.

    `emissions` are `[batch, length, tags]` and `lengths` are `[batch]`. What lies past a sentence's length is ignored.
    Tensors may be on any device, and the dynamic programmes run on the CPU.
    """

    def __init__(self, tags: Sequence[str]) -> None:
        super().__init__()
        self.tags = list(tags)
        self.transitions = nn.Parameter(torch.zeros(len(tags) + 1, len(tags) + 1))
        """`[from, to]`. The last row starts a sentence, and the last column ends it."""
        self._legal, self._opens, self._continues = legal_transitions(tags), opens(tags), continues(tags)

    def forward(
        self, emissions: Tensor, lengths: Tensor, allowed: Tensor | None = None, log_weights: Tensor | None = None
    ) -> Tensor:
        """Each sentence's loss, `logZ(emissions) - logZ(emissions + log_weights, over allowed tags)`.

        `allowed` (boolean) is the lattice and `log_weights` is log G. Both have the shape of `emissions`.
        """
        weighted = emissions if log_weights is None else emissions + log_weights
        if allowed is not None:
            weighted = torch.where(allowed, weighted, -torch.inf)
        free, held = self.log_partition(torch.cat([emissions, weighted]), lengths.repeat(2)).chunk(2)
        return (free - held).to(torch.promote_types(emissions.dtype, torch.float32))

    def log_partition(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """Each sentence's log Z, in float64."""
        return _LogPartition.apply(emissions, self.transitions, self._arrays(emissions, lengths))

    def marginals(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """The probability of each tag at each position."""
        return torch.from_numpy(kernels.forward_backward(*self._arrays(emissions, lengths))[1]).to(emissions.device)

    def decode(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """The best path of each sentence, `[batch, length]`, padded with 0."""
        return torch.from_numpy(kernels.viterbi(*self._arrays(emissions, lengths))).to(emissions.device)

    def spans(self, emissions: Tensor, lengths: Tensor) -> tuple[Array, Array]:
        """The entities on the best paths, as rows of (sentence, start, end, first tag), and each one's probability."""
        arrays = self._arrays(emissions, lengths)
        return kernels.path_spans(*arrays, kernels.viterbi(*arrays), self._opens, self._continues)

    def _arrays(self, emissions: Tensor, lengths: Tensor) -> tuple[Array, Array, Array]:
        # The kernels check no index, so a wrong shape must not reach them.
        sizes = lengths.numpy(force=True).astype(np.int64)
        if emissions.shape[:1] + emissions.shape[2:] != (*sizes.shape, len(self.tags)):
            raise ValueError(f"emissions must be [{len(sizes)}, length, {len(self.tags)}], not {list(emissions.shape)}")
        if len(sizes) and not 0 <= sizes.min() <= sizes.max() <= emissions.shape[1]:
            raise ValueError(f"lengths must lie between 0 and {emissions.shape[1]}")
        dtype = torch.promote_types(emissions.dtype, torch.float32)
        scores = emissions.detach().to("cpu", dtype).contiguous().numpy()
        return scores, sizes, np.where(self._legal, self.transitions.detach().to("cpu", torch.float64).numpy(), -np.inf)


class _LogPartition(torch.autograd.Function):
    """The gradient of log Z is the marginals, which forward-backward has already."""

    @staticmethod
    def forward(ctx: Any, emissions: Tensor, transitions: Tensor, arrays: tuple[Array, Array, Array]) -> Tensor:
        log_z, ctx.marginals, ctx.counts = kernels.forward_backward(*arrays)
        if (log_z == -np.inf).any():
            raise ValueError("a sentence has no legal path through its allowed tags")
        ctx.like = [(tensor.device, tensor.dtype) for tensor in (emissions, transitions)]
        return torch.from_numpy(log_z).to(emissions.device)

    @staticmethod
    def backward(ctx: Any, *upstream: Tensor) -> tuple[Tensor | None, ...]:
        scale = upstream[0].numpy(force=True).astype(ctx.marginals.dtype)
        gradients = ctx.marginals * scale[:, None, None], np.einsum("s,sjk->jk", scale, ctx.counts)
        return *(torch.from_numpy(array).to(*like) for array, like in zip(gradients, ctx.like, strict=True)), None
