"""A prediction does not depend on the batch, the order or the number of workers."""

import random

import pytest

import weaklabel
from weaklabel import Corpus, Document
from weaklabel.model import predictor
from weaklabel.model.storage import save_model


@pytest.fixture(scope="module")
def documents(sample):
    lines = (sample / "corpus.txt").read_text(encoding="utf-8").split("\n")
    unbroken = "".join(lines[100:130]).replace("。", "，")  # Many windows of the encoder, and several sentences.
    texts = [*lines[:100], unbroken, unbroken[:200], "".join(lines[130:135]), "", " ", "\u200b", "松", "🌲İ 7d ec20"]
    return [Document(f"text:{number}", text) for number, text in enumerate(texts, 1)]


@pytest.fixture(params=["bilstm", "encoder"])
def model(request):
    if request.param == "encoder":
        return request.getfixturevalue("tiny_model")
    return weaklabel.load_model(request.getfixturevalue("sample_model"), "cpu")


def arrangements(model, documents):
    """The predictions one by one, and in shuffled batches."""
    yield [model.tag([document])[0] for document in documents]
    shuffled = random.Random(0).sample(documents, len(documents))
    tagged = {d.id: d for start in range(0, len(shuffled), 7) for d in model.tag(shuffled[start : start + 7])}
    yield [tagged[document.id] for document in documents]


def scores(documents):
    return {(d.id, e.start, e.end, e.label): e.score for d in documents for e in d.entities}


def test_float32_is_exact(model, documents, monkeypatch):
    monkeypatch.setenv("WEAKLABEL_PRECISION", "float32")
    together = model.tag(documents)
    assert together[100].entities[-1].end > 500
    for other in arrangements(model, documents):
        assert scores(other) == scores(together)
        assert other == together


def test_exact_predictions_are_those_of_a_batch_to_the_last_digit(model, documents, monkeypatch):
    monkeypatch.setenv("WEAKLABEL_PRECISION", "float32")
    exact = scores(model.tag(documents))
    monkeypatch.setattr("weaklabel.model.model.wants_exact", lambda: False)
    assert scores(model.tag(documents)) == pytest.approx(exact, abs=1.5e-4)


def test_bfloat16_is_within_the_stated_tolerance(tiny_model, documents, monkeypatch):
    monkeypatch.setenv("WEAKLABEL_PRECISION", "bfloat16")
    together = scores(tiny_model.tag(documents))
    for other in map(scores, arrangements(tiny_model, documents)):
        shared = other.keys() & together.keys()
        assert len(shared) >= 0.99 * len(other.keys() | together.keys())
        assert max(abs(other[key] - together[key]) for key in shared) <= 0.05


def test_workers_change_nothing(tiny_model, documents, tmp_path, monkeypatch):
    monkeypatch.setenv("WEAKLABEL_PRECISION", "float32")
    save_model(tiny_model, tmp_path / "model")
    corpus = Corpus.from_texts(document.text for document in documents)
    expected = list(weaklabel.predict(corpus, tmp_path / "model", device="cpu"))
    monkeypatch.setattr(predictor, "_BATCH_CHARACTERS", 500)
    assert list(weaklabel.predict(corpus, tmp_path / "model", workers=2, device="cpu")) == expected
