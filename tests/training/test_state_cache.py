import pytest
import torch

from weaklabel.training.encoders import load_encoder
from weaklabel.training.frozen_states import frozen_states
from weaklabel.training.state_cache import StateCache


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("WEAKLABEL_CACHE", str(tmp_path))
    return tmp_path


def test_only_new_sentences_are_encoded_and_only_for_the_same_weights(tiny_encoder, folder):
    encoder, read = load_encoder(str(tiny_encoder), 8), []
    encoder.register_forward_pre_hook(lambda _, arguments: read.append(len(arguments[0])))

    def states(*sentences):
        return frozen_states(encoder, sentences, encoder.prepare(sentences))

    first, second = states("水稻 20 ec", "小麦"), states("玉米", "水稻 20 ec")
    assert read == [2, 1]
    assert torch.equal(first[0], second[1])
    assert first[0].shape == (6, 128)
    next(encoder.parameters()).data += 1
    states("水稻 20 ec", "小麦")
    assert read == [2, 1, 2]
    assert {path.stat().st_mode & 0o077 for path in folder.glob("states-*")} == {0}


def test_the_cache_keeps_to_its_size_and_survives_damage(folder, monkeypatch):
    monkeypatch.setenv("WEAKLABEL_CACHE_GB", "0.00001")
    cache, sentences = StateCache("key"), list("甲乙丙丁戊")
    for sentence in sentences:
        cache.write([sentence], [torch.ones(1, 1000)])
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 10_000
    assert 4 in dict(cache.read(sentences))
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes()[:-5])
    assert not list(cache.read(sentences))
