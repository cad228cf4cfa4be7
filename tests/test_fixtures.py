"""Files stored by each format version keep opening, whole. Never regenerate a fixture: add one for a new version."""

import shutil
from pathlib import Path

import pytest

import weaklabel
from weaklabel.lattice import store
from weaklabel.model import storage

FIXTURES = Path(__file__).parent / "fixtures"
MODELS = sorted(FIXTURES.glob("model-*"))
LATTICES = sorted(FIXTURES.glob("lattices-*.parquet"))


def test_every_version_has_a_fixture():
    assert {int(path.stem.split("-")[1]) for path in LATTICES} == set(range(1, store.FORMAT_VERSION + 1))
    assert {int(path.name.split("-")[1]) for path in MODELS} == set(range(1, storage.FORMAT_VERSION + 1))


@pytest.mark.parametrize("path", LATTICES, ids=lambda path: path.name)
def test_lattices_export_and_train(path, cli):
    assert cli("export", path).out == path.with_suffix(".jsonl").read_text("utf-8")
    shutil.copy(path, "lattices.parquet")
    cli("train", "--encoder", "bilstm")
    assert weaklabel.load_model().types == ("DISEASE", "PEST", "PLANT")


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.name)
def test_models_predict_what_they_did(path, monkeypatch):
    monkeypatch.setenv("WEAKLABEL_PRECISION", "float32")
    expected = list(weaklabel.read_labelled(path / "expected.jsonl"))
    found = weaklabel.load_model(path, "cpu").tag(expected)
    pairs = [pair for a, b in zip(found, expected, strict=True) for pair in zip(a.entities, b.entities, strict=True)]
    assert pairs
    for now, then in pairs:
        assert (now.start, now.end, now.label, now.canonical) == (then.start, then.end, then.label, then.canonical)
        assert now.score == pytest.approx(then.score, abs=0.002)
