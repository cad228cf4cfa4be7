"""`facts`, `coverage`, `evaluate`, `suggest` and `distill` obey a review's answers as `annotate` and `predict` do."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import pytest

import weaklabel
from weaklabel import Document, Entity
from weaklabel.reviewing.answers import AnswerFiles
from weaklabel.training import suggestions
from weaklabel.training.methods.mining import RankedName

SAID = "Using the review's answers in answers.tsv"


def answer(*rows, path="answers.tsv"):
    keys = "term", "type", "keep"
    AnswerFiles(path).replace_rows([], [dict(zip(keys, row.split(), strict=True)) for row in rows])


def pairs(rows):
    return {(row["head"], row["tail"]) for row in rows}


@pytest.fixture
def answered(cli):
    Path("c.txt").write_text("蚜虫和甲乙丙为害小麦。\n", "utf-8")
    answer("蚜虫 PEST no", "甲乙丙 PEST yes")


@pytest.mark.parametrize("has_model", [False, True])
def test_facts_obey_the_answers(cli, answered, sample_model, has_model):
    result = cli("facts", "c.txt", *(["--model", sample_model] if has_model else ["--dict", "builtin:all"]))
    assert pairs(result.records()) == {("甲乙丙", "小麦")} and result.err.count(SAID) == 1
    without = weaklabel.facts("c.txt", sample_model if has_model else None, dictionaries="builtin:all", answers=None)
    assert ("蚜虫", "小麦") in pairs(without)


@pytest.mark.parametrize(
    ("text", "name", "row"),
    [
        ("蚜虫可用克蚜灵或乐果防治。", "克蚜灵", "克蚜灵 PESTICIDE no"),
        ("蚜虫可用剋蚜靈或乐果防治。", "剋蚜靈", "剋蚜靈 PESTICIDE no"),
        ("每亩30 g a.i.，麦田有蚜虫。", "麦", "麦田 O yes"),
    ],
)
def test_no_pattern_implies_a_name_that_was_rejected_or_blocked(cli, text, name, row):
    def written():
        rows = cli("facts", "c.txt", "--dict", "builtin:all").records()
        return {row[side] for row in rows for side in ("head_text", "tail_text")}

    Path("c.txt").write_text(f"7d后再看。\n{text}", "utf-8")
    assert name in written()
    answer(row)
    assert name not in written()


def test_coverage_counts_what_annotate_labels(cli, answered):
    answer("小麦 CROP yes")
    result = cli("coverage", "c.txt", "--json")
    assert {row["term"] for row in result.json()["frequent_terms"]} == {"甲乙丙", "小麦"} and SAID in result.err
    assert result.json()["matches"] == weaklabel.annotate("c.txt").entities.total() == 2
    assert "小麦" not in [row["term"] for row in result.json()["conflicts"]]
    assert {row.term for row in weaklabel.coverage("c.txt", answers=None).frequent_terms} == {"蚜虫", "小麦"}


def test_evaluate_scores_what_predict_writes(cli, answered, sample_model):
    gold = {"text": "蚜虫和甲乙丙为害小麦。", "entities": [[3, 6, "PEST"], [8, 10, "PLANT"]]}
    Path("gold.jsonl").write_text(json.dumps(gold), "utf-8")
    cli("predict", "c.txt", "--model", sample_model, "-o", "found.jsonl")
    result = cli("evaluate", "gold.jsonl", "--model", sample_model, "--json")
    of_file = cli("evaluate", "gold.jsonl", "--predictions", "found.jsonl", "--json")
    assert SAID in result.err and SAID not in of_file.err
    assert result.json()["f1"] == result.json()["dict_matched"]["f1"] == of_file.json()["f1"] == 1
    assert weaklabel.evaluate("gold.jsonl", sample_model, answers=None).f1 < 1


def test_the_labels_of_test_sentences_do_not_raise_their_own_score(cli, sample_model):
    sentence = Document("a", "今天下午开会。", (Entity(2, 4, "PEST", "下午"),))
    AnswerFiles("answers.tsv").write_sentences("test", [sentence])
    result = cli("evaluate", "answers.test.jsonl", "--model", sample_model, "--json")
    assert SAID in result.err
    assert result.json()["correct"] == result.json()["dict_matched"]["correct"] == 0
    assert cli("coverage", "answers.test.jsonl", "--gold", "answers.test.jsonl", "--json").json()["correct"] == 0


def test_suggest_does_not_ask_again(cli, sample, tiny_model):
    corpus = weaklabel.Corpus.from_texts((sample / "new.txt").read_text("utf-8").splitlines())
    first, second, *_ = (row.term for row in weaklabel.suggest(corpus, tiny_model, None) if row.term.isalpha())
    answer(f"{first} PEST no", f"{second} PEST yes")
    again = {row.term for row in weaklabel.suggest(corpus, tiny_model, None)}
    assert again and again.isdisjoint([first, second])


def test_suggest_does_not_doubt_an_accepted_name(cli, tiny_model, monkeypatch):
    def doubted():
        return {row.term for row in weaklabel.suggest(corpus, model, None) if row.reason == "doubted"}

    monkeypatch.setattr(suggestions, "_FEWEST_NAMES", 1)
    corpus = weaklabel.Corpus.from_texts(["蚜虫和天牛。"])
    doubts = [asdict(RankedName(name=name, type="PEST", count=3, confidence=0.1)) for name in ("蚜虫", "天牛")]
    model = replace(tiny_model, record={"doubted_names": doubts})
    assert doubted() == {"蚜虫", "天牛"}
    answer("蚜虫 PEST yes")
    assert doubted() == {"天牛"}


def test_distill_learns_from_the_answers_and_keeps_them(cli, answered, sample_model):
    def names(folder):
        return {entity.text for entity in weaklabel.load_model(folder)("蚜虫和甲乙丙为害小麦。").entities}

    assert SAID in cli("distill", "c.txt", "--model", sample_model, "-o", "small").err
    assert "甲乙丙" in names("small") and "蚜虫" not in names("small")
    weaklabel.distill("c.txt", "plain", sample_model, answers=None)
    assert "蚜虫" in names("plain")


def test_a_pipeline_gives_every_stage_the_answers_beside_it(cli):
    Path("p").mkdir()
    Path("p/c.txt").write_text("蚜虫和甲乙丙为害小麦。\n", "utf-8")
    Path("p/gold.jsonl").write_text(json.dumps({"text": "有甲乙丙", "entities": [[1, 4, "PEST"]]}), "utf-8")
    Path("p/p.toml").write_text(
        "annotate.corpus = 'c.txt'\ntrain = {method = 'o-fill', encoder = 'bilstm', epochs = 60}\n"
        "evaluate.gold = 'gold.jsonl'\nfacts = {corpus = 'c.txt', format = 'jsonl'}\nreport.coverage = true\n"
    )
    assert weaklabel.run("p/p.toml", device="cpu")[0].scores["dict_matched"]["f1"] == 0
    answer("甲乙丙 PEST no")  # Those in the current folder come second.
    answer("蚜虫 PEST no", "甲乙丙 PEST yes", "小麦 PLANT yes", path="p/answers.tsv")
    assert weaklabel.run("p/p.toml", device="cpu")[0].scores["f1"] == 1
    assert "<td>甲乙丙</td>" in Path("runs/p/coverage.html").read_text("utf-8")
    heads = {json.loads(line)["head"] for line in Path("runs/p/facts.jsonl").read_text("utf-8").splitlines()}
    assert "甲乙丙" in heads and "蚜虫" not in heads
