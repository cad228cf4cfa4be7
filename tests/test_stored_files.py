"""Lattice files and model folders from elsewhere: damaged, newer, or naming code."""

import base64
import json
import shutil
import sys
import zlib
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import weaklabel
from weaklabel import UserError, limits
from weaklabel.lattice.labels import LabelSet
from weaklabel.lattice.store import LatticeFile
from weaklabel.model.storage import save_model
from weaklabel.training.examples import read_examples


@pytest.fixture(scope="module")
def lattices(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    (folder / "plants.txt").write_text("油松", encoding="utf-8")
    corpus = weaklabel.Corpus.from_texts(["見油松。\u200b晴", "油松林"])
    options = {"rules": "none", "rewrites": "builtin:general"}
    return weaklabel.annotate(corpus, folder / "plants.txt", folder / "lattices.parquet", **options).path


def use(path):
    """All that `train` and `export` read."""
    file = LatticeFile(path)
    examples = read_examples([file], 1000, 0)
    weaklabel.export(path, path.with_suffix(".jsonl"))
    allowed = examples.allowed(LabelSet(examples.types)).tolist()
    return file.header, file.labeller().types, examples.sentences, allowed, path.with_suffix(".jsonl").read_bytes()


def rewritten(lattices, path, change=lambda table: table, **values):
    table = pq.read_table(lattices)
    header = json.loads(pq.read_metadata(lattices).metadata[b"weaklabel"]) | {"crc32": None} | values
    pq.write_table(change(table).replace_schema_metadata({"weaklabel": json.dumps(header)}), path)
    return path


@settings(max_examples=300)
@given(st.randoms(use_true_random=True))
def test_a_damaged_lattice_file_is_refused_or_reads_the_same(lattices, random):
    content = bytearray(lattices.read_bytes())
    content[random.randrange(len(content))] ^= 1 << random.randrange(8)
    damaged = lattices.with_name("damaged.parquet")
    damaged.write_bytes(content)
    try:
        found = use(damaged)
    except UserError as error:
        assert Path(error.path) == damaged
    else:
        assert found == use(lattices)


def test_rows_are_never_lost_in_silence(lattices, tmp_path):
    content = bytearray(lattices.read_bytes())
    content[5] ^= 4  # The kind of the first page.
    (tmp_path / "damaged.parquet").write_bytes(content)
    with pytest.raises(UserError, match="not a whole lattice file"):
        list(LatticeFile(tmp_path / "damaged.parquet").batches())


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"format_version": 3}, "format version 3.*Upgrade weaklabel"),
        ({"format_version": 3, "change": lambda table: table.drop_columns("allowed")}, "Upgrade weaklabel"),
        ({"change": lambda table: table.drop_columns("allowed")}, "not a whole lattice file"),
        ({"change": lambda table: table.set_column(4, "normalized", table["id"])}, "not a whole lattice file"),
        ({"crc32": 1}, "not a whole lattice file"),
        ({"labels": "other"}, "not a whole lattice file"),
        ({"labeller": {}}, "not a whole lattice file"),
    ],
)
def test_a_foreign_lattice_file_gets_a_message(lattices, tmp_path, values, message):
    assert use(rewritten(lattices, tmp_path / "same.parquet")) == use(lattices)
    with pytest.raises(UserError, match=rf"other\.parquet: .*{message}"):
        use(rewritten(lattices, tmp_path / "other.parquet", **values))


def test_stored_dictionaries_are_unpacked_only_up_to_the_limit(lattices, tmp_path, monkeypatch):
    packed = base64.b64encode(zlib.compress(b"[" + b" " * 2000 + b"]")).decode()
    labeller = LatticeFile(lattices).header.labeller | {"dictionaries": packed}
    file = LatticeFile(rewritten(lattices, tmp_path / "large.parquet", labeller=labeller))
    assert file.labeller().types == []
    monkeypatch.setattr(limits, "MAX_STORED_DICTIONARY_BYTES", 1000)
    with pytest.raises(UserError, match=r"large\.parquet"):
        file.labeller()


def edit_index(folder, change):
    index = json.loads((folder / "model.json").read_bytes())
    change(index)
    (folder / "model.json").write_text(json.dumps(index), encoding="utf-8")


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


DAMAGE = {
    "no index": (lambda folder: (folder / "model.json").unlink(), "there is no model here"),
    "cut index": (lambda folder: (folder / "model.json").write_text('{"format": "weak'), "damaged"),
    "no weights": (lambda folder: next(folder.glob("weights-*")).unlink(), "damaged"),
    "one bit": (lambda folder: flip_a_bit(next(folder.glob("weights-*"))), "damaged"),
    "other types": (lambda folder: edit_index(folder, lambda index: index["types"].pop()), "damaged"),
    "other network": (lambda folder: edit_index(folder, lambda index: index.update(network="os")), "damaged"),
    "newer": (lambda folder: edit_index(folder, lambda index: index.update(format_version=99)), "Upgrade weaklabel"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_damaged_model_gets_a_message(cli, sample, sample_model, name):
    damage, message = DAMAGE[name]
    damage(Path(shutil.copytree(sample_model, "model")))
    errors = cli("predict", sample / "new.txt", "-o", "out.jsonl", fails=True).err
    assert "model: " in errors and message in errors
    assert not Path("out.jsonl").exists()


def test_opening_a_model_or_lattices_runs_no_code_from_them(tiny_model, lattices, tmp_path, monkeypatch):
    folder = tmp_path / "model"
    save_model(tiny_model, folder)
    assert sorted(path.suffix for path in folder.iterdir()) == [".json", ".safetensors"]
    expected = weaklabel.load_model(folder)("马尾松毛虫为害油松")

    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()", encoding="utf-8")
    named = {"auto_map": {"AutoModel": "own.Model", "AutoConfig": "own.Config"}, "_name_or_path": str(folder)}
    edit_index(folder, lambda index: index["network_settings"]["config"].update(named, trust_remote_code=True))
    monkeypatch.delattr(torch, "load")
    events = []
    recording = [events]
    sys.addaudithook(lambda event, _: recording and recording[0].append(event))
    model = weaklabel.load_model(folder)
    use(lattices)
    recording.clear()
    assert "open" in events and not {"pickle.find_class", "socket.connect", "subprocess.Popen"} & set(events)
    assert model("马尾松毛虫为害油松") == expected
    assert not (tmp_path / "ran").exists()


def test_a_model_opens_in_inference_mode(sample_model):
    with torch.inference_mode():
        found = weaklabel.load_model(sample_model)("蚜虫为害小麦。")
    assert found.entities and found == weaklabel.load_model(sample_model)("蚜虫为害小麦。")
