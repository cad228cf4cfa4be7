"""The gate of an early exit, on made-up states."""

import torch

from weaklabel.training.early_exits import _fit_gate
from weaklabel.training.methods.recipe import RECIPE


@torch.no_grad()
def test_a_gate_keeps_a_rare_type_too_and_lets_the_rest_go():
    torch.manual_seed(0)
    types = torch.multinomial(torch.tensor([0.895, 0.1, 0.005]), 20_000, replacement=True) - 1
    states = 0.6 * torch.randn(3, 64)[types] + torch.randn(len(types), 64)
    gate, kept = _fit_gate(states, types, 0, 0.0, RECIPE)
    own, for_next, for_previous = (states @ gate[:, :-1].T + gate[:, -1]).T
    stays = (own + for_next.roll(1) + for_previous.roll(-1) > 0).float()
    assert min(stays[types == 0].mean(), stays[types == 1].mean()) > 0.9
    assert abs(stays.mean() - kept) < 0.03 and kept < 0.5
