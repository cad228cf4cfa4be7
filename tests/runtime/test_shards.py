"""Folders of shards, skipped rows and worker processes, against the plain run into one file."""

import gzip
import json
import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pyarrow as pa
import pytest

import weaklabel
from weaklabel import UserError
from weaklabel.formats.arrow import batch_documents
from weaklabel.io.parquet import read_batches
from weaklabel.lattice.annotator import Annotator
from weaklabel.lattice.store import LatticeFile
from weaklabel.model.storage import save_model
from weaklabel.runtime.engine import Engine
from weaklabel.runtime.shards import read_index

SHARDED = "annotate", "corpus.txt", "-o", "out", "--shard-size", 3000


def rows(path):
    return [row for batch in LatticeFile(path).batches() for row in batch.to_pylist()]


def shards(folder="out"):
    """Each shard with its identity on disk, which changes if it is written again."""
    return [(path.name, path.stat().st_ino, path.stat().st_mtime_ns) for path in sorted(Path(folder).glob("part-*"))]


@pytest.fixture
def corpus(cli, sample):
    Path("corpus.txt").write_bytes((sample / "corpus.txt").read_bytes())
    return Path("corpus.txt")


@pytest.fixture
def stop_after(monkeypatch):
    """Makes the next run stop, as at Ctrl-C, once it has annotated this many batches."""
    real = Annotator.__call__

    def arm(batches):
        remaining = iter(range(batches))

        def annotate(self, batch):
            if next(remaining, None) is None:
                monkeypatch.setattr(Annotator, "__call__", real)
                raise KeyboardInterrupt
            return real(self, batch)

        monkeypatch.setattr(Annotator, "__call__", annotate)

    return arm


def test_a_folder_reads_as_the_file_does(cli, corpus, sample_lattices):
    cli(*SHARDED)
    assert len(shards()) > 3
    assert rows("out") == rows(sample_lattices)
    folder, file = LatticeFile("out"), LatticeFile(sample_lattices)
    assert (folder.header, folder.sentences) == (file.header, file.sentences)
    assert cli("export", "out", "--format", "jsonl").out == cli("export", sample_lattices, "--format", "jsonl").out
    assert pd.read_parquet("out", columns=["text"])["text"].tolist() == [row["text"] for row in rows("out")]
    stored = file.header.labeller["dictionaries"][:200].encode()
    assert [path.name for path in Path("out").iterdir() if stored in path.read_bytes()] == ["_index.json"]
    assert "Name its folder" in cli("train", Path("out", shards()[0][0]), fails=True).err


def test_a_rerun_does_only_what_is_missing_or_damaged(cli, corpus, stop_after, sample_lattices):
    stop_after(3)
    cli(*SHARDED, fails=True)
    finished = shards()
    assert len(finished) == 3
    assert "run it again" in cli("train", "out", fails=True).err

    damaged = Path("out", finished[1][0])
    content = bytearray(damaged.read_bytes())
    content[len(content) // 3] ^= 1
    damaged.write_bytes(content)
    said = cli(*SHARDED).err
    assert set(finished) & set(shards()) == {finished[0], finished[2]}
    assert f"Skipped 2 of {len(shards())} shards" in said
    assert rows("out") == rows(sample_lattices)
    assert said.split("Wrote out")[1] == cli("annotate", corpus).err.split("Wrote lattices.parquet")[1]


@pytest.mark.parametrize(
    "options", [["--rules", "none"], ["--rewrites", "builtin:general"], ["--dict", "builtin:pests"]]
)
def test_other_settings_reuse_nothing(cli, corpus, options):
    cli(*SHARDED)
    before = shards()
    cli(*SHARDED, *options)
    cli("annotate", corpus, *options)
    assert not set(before) & set(shards())
    assert rows("out") == rows("lattices.parquet")


def test_an_edit_of_the_same_size_and_time_is_noticed(cli, corpus):
    cli(*SHARDED)
    before, stamp = shards(), corpus.stat()
    corpus.write_bytes("虫".encode() + corpus.read_bytes()[3:])
    os.utime(corpus, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    cli(*SHARDED)
    assert shards()[1:] == before[1:]
    assert rows("out")[0]["text"].startswith("虫")


def test_a_stopped_run_leaves_the_previous_result_and_other_files(cli, corpus, stop_after, sample_lattices):
    cli(*SHARDED)
    Path("out/notes.txt").write_text("mine")
    stop_after(2)
    cli(*SHARDED, "--rules", "none", fails=True)
    assert rows("out") == rows(sample_lattices)
    corpus.write_text("马尾松", encoding="utf-8")
    cli(*SHARDED)
    assert len(shards()) == len(rows("out")) == 1
    assert Path("out/notes.txt").read_text() == "mine"
    Path("out", shards()[0][0]).unlink()
    assert "not a whole lattice" in cli("export", "out", "--format", "jsonl", fails=True).err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o texts", "read as input"),
        ("-o texts/out", "read as input"),
        ("-o .", "holds other files"),
        ("-o out.parquet --shard-size 5", "needs a folder"),
        ("--engine spark", "no engine"),
        ("--address auto", "--engine ray"),
    ],
)
def test_mistakes(cli, options, message):
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("马尾松", encoding="utf-8")
    assert message in cli("annotate", "texts", *options.split(), fails=True).err
    assert [path.name for path in Path().rglob("*")] == ["texts", "a.txt"]


def test_gzip_input(cli, corpus, sample_lattices):
    Path("corpus.txt.gz").write_bytes(gzip.compress(corpus.read_bytes()))
    cli("annotate", "corpus.txt.gz", "-o", "v1.2/")
    assert [row | {"id": ""} for row in rows("v1.2")] == [row | {"id": ""} for row in rows(sample_lattices)]
    assert len(shards("v1.2")) == 1


@pytest.mark.parametrize("output", ["out", "out.parquet"])
def test_bad_rows_are_kept_and_counted(cli, output):
    good, command = '{"text": "马尾松"}\n', ["annotate", "in.jsonl", "-o", output]
    Path("in.jsonl").write_text(good + '{"text": 断\n{"text": 3}\n' + good, encoding="utf-8")
    assert "line 2" in cli(*command, fails=True).err
    for _ in range(2):
        assert "Bad rows skipped: 2" in cli(*command, "--skip-bad").err
        assert [row["id"] for row in rows(output)] == ["in.jsonl:1", "in.jsonl:4"]
        bad = map(json.loads, Path(f"{output}.bad.jsonl").read_text(encoding="utf-8").splitlines())
        assert [(row["line"], row["row"]) for row in bad] == [(2, '{"text": 断'), (3, '{"text": 3}')]
    Path("in.jsonl").write_text(good, encoding="utf-8")
    cli(*command, "--skip-bad")
    assert not Path(f"{output}.bad.jsonl").exists()


def test_workers_give_the_same_rows(cli, corpus, sample_lattices):
    weaklabel.annotate(corpus, output="out", workers=2, shard_size=1000)
    assert rows("out") == rows(sample_lattices)


def test_windows_gets_no_more_workers_than_it_allows(monkeypatch):
    monkeypatch.setattr("weaklabel.runtime.engine.sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr("weaklabel.runtime.engine._map_in_processes", lambda load, batches, workers: [workers])
    assert [next(Engine(workers).map(None, [])) for workers in (8, 64)] == [8, 61]


def test_a_worker_that_dies_or_cannot_load_gives_a_message():
    batches = [pa.record_batch({"text": ["a"]})]
    with pytest.raises(UserError, match="ended early"):
        list(Engine(2).map(partial(os._exit, 1), batches))
    with pytest.raises(UserError, match="no such file"):
        list(Engine(2).map(partial(LatticeFile, "missing.parquet"), batches))


def test_predictions_go_to_shards_that_belong_to_their_model(cli, corpus, tiny_model):
    save_model(tiny_model, "model")
    command = "predict", corpus, "-o", "out", "--shard-size", 5000, "--device", "cpu"
    cli(*command, "--names", "names.tsv")
    stored = [document for batch in read_batches(read_index(Path("out"))[0]) for document in batch_documents(batch)]
    expected = list(weaklabel.predict(corpus, device="cpu"))
    assert [(d.id, [e.text for e in d.entities]) for d in stored] == [
        (d.id, [e.text for e in d.entities]) for d in expected
    ]

    first = shards()
    assert f"Skipped {len(first)} of {len(first)}" in cli(*command, "--names", "again.tsv").err
    assert Path("again.tsv").read_bytes() == Path("names.tsv").read_bytes()
    assert "Skipped" not in cli(*command, "--min-score", 0.5).err
    changed = weaklabel.load_model("model", "cpu")
    changed.tagger.crf.transitions.data[0, 0] += 1
    save_model(changed, "model")
    assert "Skipped" not in cli(*command, "--min-score", 0.5).err
    save_model(replace(changed, decoding=replace(changed.decoding, bonus=3)), "model")
    assert "Skipped" not in cli(*command, "--min-score", 0.5).err


def test_predict_skips_bad_rows(cli, tiny_model):
    save_model(tiny_model, "model")
    Path("in.jsonl").write_text('{"text": 3}\n{"text": "马尾松"}\n', encoding="utf-8")
    result = cli("predict", "in.jsonl", "--skip-bad")
    assert [record["id"] for record in result.records()] == ["in.jsonl:2"]
    assert json.loads(Path("output.bad.jsonl").read_bytes())["line"] == 1
