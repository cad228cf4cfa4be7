"""A stored BERT, in floats and in 8-bit integers, against the one that transformers runs."""

import copy
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from torch.testing import assert_close

from weaklabel.model.compiling import compiler
from weaklabel.model.hardware import predicts_in_int8
from weaklabel.model.int8 import kernels
from weaklabel.model.networks.bert import Bert
from weaklabel.model.networks.encoder import Encoder, piece_counts
from weaklabel.model.storage import save_model
from weaklabel.training.encoders import load_encoder

needs_int8 = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="int8 needs an x86 processor")


@pytest.fixture(params=["bert", "roberta"])
def encoders(request, tiny_encoder, monkeypatch):
    """One that transformers runs, with weights large enough that each of them matters, and its stored copy."""
    monkeypatch.delenv("WEAKLABEL_PRECISION", raising=False)
    loaded = load_encoder(str(tiny_encoder), 2)
    config = transformers.AutoConfig.for_model(**loaded.settings()["config"] | {"model_type": request.param})
    torch.manual_seed(0)
    original = Encoder(transformers.AutoModel.from_config(config), loaded.tokenizer).eval()
    for parameter in original.parameters():
        parameter.data += 0.12 * torch.randn_like(parameter)
    stored = Encoder.from_settings(original.settings()).eval()
    stored.load_state_dict(original.state_dict())
    assert isinstance(stored.transformer, Bert)
    return original, stored


@pytest.fixture
def sentences(sample):
    lines = (sample / "corpus.txt").read_text(encoding="utf-8").split("\n")
    return [*lines[:40], "".join(lines[40:50]), "松", " ", lines[0]]


@torch.no_grad()
def states(encoder, sentences, layers=(1, -1)):
    table, rows = encoder(encoder.prepare(sentences), layers)
    return table[np.concatenate(rows)]


def test_float32_gives_the_same_states_and_gradients(encoders, sentences, monkeypatch):
    monkeypatch.setenv("WEAKLABEL_PRECISION", "float32")
    original, stored = encoders
    assert stored.settings() == original.settings()
    assert_close(states(stored, sentences), states(original, sentences))
    for encoder in encoders:
        table, rows = encoder(encoder.prepare(sentences[:1]))
        table[rows[0]].sin().sum().backward()
    assert_close(*({name: weight.grad for name, weight in encoder.named_parameters()} for encoder in encoders))


@needs_int8
@pytest.mark.parametrize("weight_limit", [None, 63])
def test_int8_is_close_to_float32(encoders, sentences, monkeypatch, weight_limit):
    if weight_limit:
        monkeypatch.setattr("weaklabel.model.int8.bert._weight_limit", lambda: weight_limit)
    rounded = states(encoders[1], sentences)
    monkeypatch.setenv("WEAKLABEL_PRECISION", "float32")
    assert not predicts_in_int8(torch.device("cpu"))
    exact = states(encoders[0], sentences)
    assert 0.001 < ((rounded - exact).norm(dim=1) / exact.norm(dim=1)).max() < 0.04


@needs_int8
def test_int8_depends_on_neither_the_batch_nor_the_threads(encoders, sentences):
    stored, threads = encoders[1], torch.get_num_threads()
    alone = torch.cat([states(stored, [sentence]) for sentence in sentences])
    torch.set_num_threads(3)
    try:
        assert torch.equal(states(copy.deepcopy(stored), sentences), alone)
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(threads)


@needs_int8
def test_a_stored_encoder_can_be_trained_further(encoders, sentences):
    stored = encoders[1]
    before = states(stored, sentences[:2])
    stored.train()(stored.prepare(sentences[:2]))[0].sin().sum().backward()
    torch.optim.Adam(stored.transformer.encoder.parameters(), 0.1).step()
    assert (states(stored.eval(), sentences[:2]) - before).norm() > 0.3 * before.norm()


def test_activation_is_gelu_to_within_half_a_level():
    inputs = np.linspace(-8, 8, 4000, dtype=np.float32).reshape(40, 100)
    levels, ranges = np.empty(inputs.shape, np.uint8), np.tile(np.float32([1, 0]), (40, 1))
    kernels.activate(inputs, ranges, np.zeros((2, 100), np.float32), levels)
    errors = levels * ranges[:, :1] + ranges[:, 1:] - torch.nn.functional.gelu(torch.from_numpy(inputs)).numpy()
    assert (abs(errors) <= ranges[:, :1] / 2 + 3e-4).all()


@needs_int8
def test_a_processor_without_vnni_overflows_nothing_and_transformers_is_not_imported(tiny_model, tmp_path):
    save_model(tiny_model, tmp_path / "model")
    script = """
import os, sys, torch, weaklabel
network = weaklabel.load_model(sys.argv[1], "cpu").tagger.network
items = network.prepare(["\\u677e\\u6bdb\\u866b" * 9])
with torch.no_grad():
    rounded = network(items)
    os.environ["WEAKLABEL_PRECISION"] = "float32"
    assert 0 < (rounded - network(items)).abs().max() < 0.02
assert "transformers" not in sys.modules
"""
    environment = {**os.environ, "ONEDNN_MAX_CPU_ISA": "AVX2", "WEAKLABEL_PRECISION": ""}
    subprocess.run([sys.executable, "-c", script, tmp_path / "model"], env=environment, check=True)


def test_freshly_compiled_kernels_and_cached_ones_give_the_same_bits(tmp_path):
    code = """
import hashlib, numpy as np
from weaklabel.model.int8 import kernels
products, added, offsets, norm = np.random.default_rng(0).normal(size=(4, 50, 768)).astype(np.float32)
ranges, levels = np.ones((50, 2), np.float32), np.empty((50, 768), np.uint8)
kernels.add_and_normalize(products, ranges, offsets, added, norm, 1e-12)
kernels.activate(products, ranges, offsets, levels)
print(hashlib.sha256(products.tobytes() + ranges.tobytes() + levels.tobytes()).hexdigest())
"""
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    fresh, cached = (subprocess.check_output([sys.executable, "-c", code], env=variables) for _ in range(2))
    assert fresh == cached


def test_training_can_start_from_the_cached_middle_layer(encoders, sentences, monkeypatch):
    monkeypatch.setenv("WEAKLABEL_PRECISION", "float32")
    stored = encoders[1]
    items = stored.prepare(sentences)
    middle, top = (stored(items, [layer])[0] for layer in (1, 2))
    stored.freeze_lower_half()
    stored.transformer.get_input_embeddings().weight.data.zero_()
    lower = middle.split(piece_counts(items).tolist())
    assert_close(
        stored.train()([replace(item, lower_states=one) for item, one in zip(items, lower, strict=True)])[0], top
    )


def test_a_torch_without_the_int8_operators_predicts_in_floats(monkeypatch):
    monkeypatch.setattr(torch.ops, "onednn", object())
    assert not predicts_in_int8(torch.device("cpu"))


def test_kernels_compile_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    assert compiler(set())(lambda number: number + 1)(1) == 2
