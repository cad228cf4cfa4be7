"""Early exit for word pieces that are surely in no entity, which most of a text is.

Such a piece skips the layers above its exit. The others still attend to it, through a linear estimate of the states
that it would have had there.
"""

import torch
from torch import Tensor, nn


class EarlyExit(nn.Module):
    gate: Tensor
    """`[3, width + 1]`, with the bias last: what a piece adds to its own score, the next one's and the last one's.

    A piece is a candidate for an entity if its score is above 0.
    """
    projection: Tensor
    """`[rank, width + 1]`: from a state to its principal components."""
    estimates: Tensor
    """`[layers above, width, rank + 1]`: from those components to the output of each layer above."""

    def __init__(self, layer: int, margin: int, rank: int, width: int, depth: int) -> None:
        """The exit reads the output of `layer`, and keeps the pieces within `margin` of a candidate."""
        super().__init__()
        self.layer, self.margin, self.rank = layer, margin, rank
        self.register_buffer("gate", torch.zeros(3, width + 1))
        self.register_buffer("projection", torch.zeros(rank, width + 1))
        self.register_buffer("estimates", torch.zeros(depth - layer, width, rank + 1))

    def settings(self) -> dict[str, int]:
        return {"layer": self.layer, "margin": self.margin, "rank": self.rank}
