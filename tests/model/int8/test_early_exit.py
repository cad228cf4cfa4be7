"""Early exits in the int8 encoder, against floats that run every layer and then overwrite what has left."""

import numpy as np
import pytest
import torch

from weaklabel.model.networks.bert import Bert
from weaklabel.model.networks.early_exit import EarlyExit
from weaklabel.model.networks.encoder import Encoder
from weaklabel.training.encoders import load_encoder

pytestmark = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="int8 needs an x86 processor")
DEPTH, WIDTH = 4, 64


@pytest.fixture
def encoder(tiny_encoder, monkeypatch):
    monkeypatch.delenv("WEAKLABEL_PRECISION", raising=False)
    loaded = load_encoder(str(tiny_encoder))
    encoder = Encoder(Bert(loaded.settings()["config"] | {"num_hidden_layers": DEPTH}), loaded.tokenizer).eval()
    encoder.set_exits([EarlyExit(1, 1, 16, WIDTH, DEPTH), EarlyExit(3, 0, 16, WIDTH, DEPTH)])
    torch.manual_seed(0)
    for name, tensor in encoder.state_dict().items():
        tensor.normal_(name.endswith("LayerNorm.weight"), 0.12)
    for early_exit, bias in zip(encoder.exits, (0, 2), strict=True):
        early_exit.gate[0, -1] += bias
    return encoder


@pytest.fixture
def sentences(sample):
    return [*(sample / "corpus.txt").read_text(encoding="utf-8").split("\n")[:30], "松", " "]


@torch.no_grad()
def states(encoder, sentences):
    return encoder(encoder.prepare(sentences), (2, DEPTH))[0]


@torch.no_grad()
def plainly(encoder, window):
    """Its states, the share that went on to the end, and how far the closest score of a gate was from 0."""
    bert, exits = encoder.transformer, {early_exit.layer: early_exit for early_exit in encoder.exits}
    layers = [bert.embed(torch.from_numpy(window), torch.arange(len(window)))]
    estimated, active, closest = torch.zeros(len(window), DEPTH + 1, WIDTH), np.ones(len(window), bool), np.inf

    def affine(matrix, inputs):
        return matrix[..., :-1] @ inputs + matrix[..., -1]

    for number in range(DEPTH):
        if early_exit := exits.get(number):
            parts = {place: affine(early_exit.gate, layers[-1][place]) for place in np.flatnonzero(active)}
            zero = torch.zeros(3)
            scores = {p: own[0] + parts.get(p - 1, zero)[1] + parts.get(p + 1, zero)[2] for p, own in parts.items()}
            closest = min([closest, *map(abs, scores.values())])
            for place in scores:
                if not any(score > 0 and abs(other - place) <= early_exit.margin for other, score in scores.items()):
                    components = affine(early_exit.projection, layers[-1][place])
                    active[place], estimated[place, number + 1 :] = False, affine(early_exit.estimates, components)
        inputs = layers[-1] if number else torch.from_numpy(window)
        whole = bert(inputs[None], torch.ones(1, len(window), dtype=torch.bool), number)
        layers.append(torch.where(torch.from_numpy(active)[:, None], whole[number + 1][0], estimated[:, number + 1]))
    return torch.cat([layers[2], layers[DEPTH]], 1), active.mean(), closest


def test_pieces_that_leave_are_estimated_and_still_attended_to(encoder, sentences):
    windows = [window for item in encoder.prepare(sentences) for window in item.windows]
    found = states(encoder, sentences).split(list(map(len, windows)))
    # Rounding may tip a score that is very near 0.
    clear = [(got, *want[:2]) for got, w in zip(found, windows, strict=True) if (want := plainly(encoder, w))[2] > 0.04]
    assert len(clear) >= 5 and 0.05 < np.mean([kept for _, _, kept in clear]) < 0.7
    assert max(((got - want).norm(dim=1) / want.norm(dim=1)).max() for got, want, _ in clear) < 0.06


@pytest.mark.parametrize("bias", [0, -1000, 1000])
def test_a_sentence_does_not_depend_on_its_neighbours(encoder, sentences, bias):
    encoder.exits[0].gate[0, -1] += bias
    assert torch.equal(states(encoder, sentences), torch.cat([states(encoder, [one]) for one in sentences]))


def test_exits_are_stored_and_floats_ignore_them(encoder, sentences, monkeypatch):
    stored = Encoder.from_settings(encoder.settings()).eval()
    stored.load_state_dict(encoder.state_dict())
    assert torch.equal(states(stored, sentences), states(encoder, sentences))
    monkeypatch.setenv("WEAKLABEL_PRECISION", "float32")
    stored.set_exits([])
    assert torch.equal(states(stored, sentences), states(encoder, sentences))
