"""`--encoding` reaches every file that a command reads. Code page 850 and EUC-JP are never recognised without it."""

from pathlib import Path

import pytest

import weaklabel


@pytest.fixture
def lists(cli):
    Path("c.txt").write_text("小麦害虫有天牛、甲乙丙。\n", "euc-jp")
    Path("terms.tsv").write_text("甲乙丙\tPEST\n", "euc-jp")


def test_predict_reads_its_lists_in_it(cli, lists, sample_model):
    [record] = cli("predict", "c.txt", "--model", sample_model, "--dict", "terms.tsv", "--encoding", "euc-jp").records()
    assert "甲乙丙" in {entity["text"] for entity in record["entities"]}
    corpus = weaklabel.Corpus(["c.txt"], encoding="euc-jp")
    [document] = weaklabel.predict(corpus, sample_model, dictionaries="terms.tsv")
    assert "甲乙丙" in {entity.text for entity in document.entities}
    assert "甲乙丙" in set(weaklabel.predict_frame(corpus, sample_model, dictionaries="terms.tsv")["text"])


def test_facts_reads_the_lists_on_top_of_a_model_in_it(cli, lists, sample_model):
    rows = cli("facts", "c.txt", "--model", sample_model, "--dict", "terms.tsv", "--encoding", "euc-jp").records()
    assert ("甲乙丙", "小麦") in {(row["head_text"], row["tail_text"]) for row in rows}


def test_export_reads_a_labelled_file_in_it(cli):
    Path("l.conll").write_text("el O\npulgón B-PEST\n", "cp850")
    assert [record["text"] for record in cli("export", "l.conll", "--encoding", "cp850").records()] == ["el pulgón"]


@pytest.mark.parametrize("text", ["en/p  Cádiz/ns\n", "en O\nCádiz B-PLACE\n\n"])
def test_train_source_reads_its_corpus_in_it(cli, text):
    Path("source.txt").write_text(text * 3, "cp850")
    cli("train-source", "source.txt", "--epochs", 1, "--encoding", "cp850")
    assert "\\u00e1" in Path("source-model/model.json").read_text("ascii")
