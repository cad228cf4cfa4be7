import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import weaklabel
from weaklabel.lattice.annotator import Annotator
from weaklabel.lattice.labels import LabelSet, legal_transitions
from weaklabel.lattice.store import LatticeFile
from weaklabel.lexicon.labeller import Labeller

TERMS = """油松 PLANT,松 PLANT,松土 O,天牛 PEST,天牛 ENEMY,美国白蛾 PEST,白蛾周氏啮小蜂 ENEMY,小麦 PLANT
条锈病 DISEASE,吡虫啉 PESTICIDE,Bt PESTICIDE,松材线虫 PEST,恶 PLANT
天 PLANT,代。 PLANT,虫松 PEST,牛! PEST,!小 PEST,粉剂油 PEST,成分 O"""


@pytest.fixture(scope="module")
def terms(tmp_path_factory):
    path = tmp_path_factory.mktemp("lattices") / "terms.tsv"
    path.write_text(TERMS.replace(" ", "\t").replace(",", "\n"), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def annotator(terms):
    return Annotator(Labeller.load(terms))


def rows(annotator, *texts):
    batch = annotator(pa.record_batch({"id": ["doc"] * len(texts), "text": list(texts)}))
    batch.validate(full=True)
    return batch.to_pylist()


def has_legal_path(allowed, labels):
    legal = legal_transitions(labels.tags)
    reached = np.arange(len(legal)) == len(labels)
    for value in allowed:
        reached = legal[reached].any(0) & np.append(labels.allowed(value), False)
    return legal[reached, -1].any()


def origins(row):
    """The original start and end of each normalised character, by the documented reading of `offset_map`."""
    listed = {entry["at"]: (entry["start"], entry["end"]) for entry in row["offset_map"]}
    end = 0
    for place in range(len(row["normalized"])):
        start, end = listed.get(place, (end, end + 1))
        yield start, end


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("见油松", "* B-PLANT I-PLANT"),
        ("松土后", "O O *"),
        ("天牛", "B-PEST|B-ENEMY I-PEST|I-ENEMY"),
        ("小麦条锈病", "B-DISEASE" + " I-DISEASE" * 4),
        ("美国白蛾周氏啮小蜂", "O|B-PEST O|I-PEST B-ENEMY|I-PEST I-ENEMY|I-PEST" + " I-ENEMY|O" * 5),
    ],
)
def test_allowed_labels(annotator, text, allowed):
    assert [row["allowed"] for row in rows(annotator, text)] == [allowed.split()]


def test_a_joined_span_keeps_its_source_and_parts(annotator):
    _, row = rows(annotator, "前言。\u200b7h后小麦条锈病")
    [span] = row["spans"]
    assert row["text"][span["start"] : span["end"]] == "小麦条锈病"
    assert span["source"].startswith("rule:")
    parts = [(row["text"][part["start"] : part["end"]], part["label"]) for part in span["parts"]]
    assert parts == [("小麦", "PLANT"), ("条锈病", "DISEASE")]


def test_the_path_check_can_fail():
    assert not has_legal_path(["O", "I-PEST"], LabelSet(("PEST",)))


@given(st.data())
def test_every_lattice_has_a_legal_path_that_spells_its_spans(annotator, awkward_texts, data):
    for row in rows(annotator, data.draw(awkward_texts)):
        assert len(row["allowed"]) == len(row["normalized"])
        leading = [value.partition("|")[0] for value in row["allowed"]]
        for prefixes in "BI", "BIES":
            assert has_legal_path(leading, LabelSet(tuple(annotator.labeller.types), prefixes))
        spelled = []
        for tag, (start, end) in zip(leading, origins(row), strict=True):
            if tag[0] in "BI":
                spelled.append((spelled.pop()[0] if tag[0] == "I" else start, end, tag[2:]))
        assert spelled == [(span["start"], span["end"], span["label"]) for span in row["spans"]]


@given(st.data())
def test_rows_lead_back_to_the_original(annotator, awkward_texts, data):
    text = data.draw(awkward_texts)
    made, whole = rows(annotator, text), annotator.labeller.normalizer([text])
    assert [row["sentence"] for row in made] == list(range(len(made)))
    assert "".join(row["text"] for row in made) == text
    assert all(text.startswith(row["text"], row["offset"]) for row in made)
    assert "".join(row["normalized"] for row in made) + "\n" == whole.string
    places = [(row["offset"] + start, row["offset"] + end) for row in made for start, end in origins(row)]
    assert places == list(zip(whole.origin_starts[:-1], whole.origin_ends[:-1], strict=True))


@given(st.data())
def test_rows_do_not_depend_on_the_batch(annotator, awkward_texts, data):
    texts = data.draw(st.lists(awkward_texts, min_size=2, max_size=5))
    assert rows(annotator, *texts) == [row for text in texts for row in rows(annotator, text)]


@given(st.data())
def test_any_text_survives_annotate_and_export(terms, awkward_texts, data):
    texts = [*data.draw(st.lists(awkward_texts | st.text(), max_size=5)), "油松"]
    lattices, output = terms.with_name("lattices.parquet"), terms.with_name("out.jsonl")
    weaklabel.annotate(weaklabel.Corpus.from_texts(texts), terms, lattices)
    weaklabel.export(lattices, output)
    records = list(map(json.loads, output.read_text(encoding="utf-8").splitlines()))
    assert [record["text"] for record in records] == texts
    assert all(r["text"][e["start"] : e["end"]] == e["text"] for r in records for e in r["entities"])
    assert [entity["text"] for entity in records[-1]["entities"]] == ["油松"]


def test_workers_and_row_groups_change_nothing(terms, tmp_path):
    # Several batches, and a document with more sentences than are read at a time.
    texts = ["油松。" * 25_000, *(f"{n}d后见天牛。" + "美国白蛾周氏啮小蜂" * (n % 3) + "晴" * 400 for n in range(2500))]
    tables = []
    for workers in 1, 2:
        summary = weaklabel.annotate(weaklabel.Corpus.from_texts(texts), terms, tmp_path / "out", workers=workers)
        tables.append(list(LatticeFile(summary.path).batches()))
    assert len(tables[0]) > 2 and tables[0] == tables[1]
    assert (summary.documents, summary.entities["PEST"]) == (2501, 2500)
    weaklabel.export(summary.path, tmp_path / "out.jsonl")
    assert [document.text for document in weaklabel.read_labelled(tmp_path / "out.jsonl")] == texts
    assert len(pd.read_parquet(summary.path)) == summary.sentences


def test_plain_pandas_reads_lattices(terms, tmp_path):
    path = weaklabel.annotate(weaklabel.Corpus.from_texts(["晴。", "見油松"]), terms, tmp_path / "out.parquet").path
    row = pd.read_parquet(path).iloc[1]
    assert (row["text"], row["normalized"], list(row["allowed"])) == ("見油松", "见油松", ["*", "B-PLANT", "I-PLANT"])
    assert row["spans"][0]["source"] == "terms.tsv"
    assert LatticeFile(path).labeller().dictionary.terms == Labeller.load(terms).dictionary.terms


def test_annotate_imports_nothing_heavy(tmp_path):
    (tmp_path / "corpus.txt").write_text("马尾松毛虫为害油松。", encoding="utf-8")
    command = [sys.executable, "-X", "importtime", "-m", "weaklabel", "annotate", "corpus.txt"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stderr.decode(errors="replace")
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "numpy" in imported
    assert not imported & {"torch", "pandas", "numba", "transformers"}


def test_text_without_a_match_is_no_error_but_cannot_train(cli, terms):
    Path("corpus.txt").write_text("今日晴。", encoding="utf-8")
    assert "Nothing matched" in cli("annotate", "corpus.txt", "--dict", terms).err
    assert "lattices.parquet: the lattices hold no entity" in cli("train", "--encoder", "bilstm", fails=True).err
    assert not Path("model").exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("annotate missing.txt", "missing.txt: no such file"),
        ("annotate empty.txt", "empty.txt: the corpus is empty"),
        ("annotate bad.jsonl", "bad.jsonl, line 2: "),
        ("annotate corpus.txt --dict missing.tsv", "missing.tsv: no such file"),
        ("annotate corpus.txt --dict empty.txt", "empty.txt: the dictionary has no terms"),
        ("annotate corpus.txt --dict bad.tsv", "bad.tsv, line 2: "),
        ("annotate corpus.txt --dict builtin:birds", "there is no builtin:birds"),
        ("annotate corpus.txt --rules missing.toml", "missing.toml: no such file"),
        ("annotate corpus.txt --rewrites builtin:other", "builtin:general"),
        ("annotate corpus.txt -o corpus.txt", "corpus.txt: this output is also an input"),
        ("annotate corpus.txt --dict PLANT=terms.txt -o terms.txt", "terms.txt: this output is also an input"),
        ("annotate corpus.txt -o .", "this is a folder"),
        ("annotate corpus.txt -o corpus.txt/out.parquet", "cannot be written"),
        ("export lattices.parquet -o lattices.parquet", "also an input"),
        ("export missing.parquet", "missing.parquet: no such file"),
        ("export cut.parquet -o out.jsonl", "cut.parquet: this is not a whole lattice file"),
        ("train corpus.txt", "corpus.txt: this is not a whole lattice file"),
        ("train cut.parquet", "cut.parquet: this is not a whole lattice file"),
    ],
)
def test_bad_input_gets_a_message_and_changes_no_file(cli, sample_lattices, command, message):
    files = {
        "corpus.txt": "油松".encode(),
        "terms.txt": "油松".encode(),
        "empty.txt": b"",
        "bad.jsonl": b'{"text": "a"}\n{"text": \n',
        "bad.tsv": b"a\tPEST\n\tPEST\n",
        "lattices.parquet": sample_lattices.read_bytes(),
        "cut.parquet": sample_lattices.read_bytes()[:-100],
    }
    for name, content in files.items():
        Path(name).write_bytes(content)
    assert message in cli(*command.split(), fails=True).err
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == files
