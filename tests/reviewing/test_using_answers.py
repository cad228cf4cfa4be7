"""Other commands, and the quick model, use the answers with no option."""

import json
from pathlib import Path

import numpy as np
import pytest

import weaklabel
from weaklabel import Document, Entity
from weaklabel.lattice.store import LatticeFile
from weaklabel.reviewing.finding import remember, use_answers
from weaklabel.reviewing.learner import Learner
from weaklabel.reviewing.relabelling import with_answers
from weaklabel.reviewing.session import ReviewSession
from weaklabel.training.examples import COMPLETE, read_examples


@pytest.fixture
def answered(session):
    session.add_terms(["亚洲玉米螟", "腻虫"], "PEST")
    session.add_terms(["郑单958"], "VARIETY")
    session.add_terms(["玉米品种"], "O")
    session.add_terms(["蚜虫"], "ENEMY")
    session.remove_term("小麦")
    return session


def labels(examples):
    return [examples.values[code] for code in examples.codes]


def relabelled(session):
    return with_answers(read_examples([LatticeFile()], 10_000, 0), *session.refit_inputs()[:2])[0]


def test_relabelling_equals_annotating_again(answered, cli):
    examples = relabelled(answered)
    assert "answers.tsv" in cli("annotate", "corpus.txt", "--dict", "terms.tsv", "--rules", "none").err
    again = read_examples([LatticeFile()], 10_000, 0)
    assert {"亚洲玉米螟", "腻虫", "郑单958"} < set(examples.strings(examples.names))
    assert (labels(examples), examples.types, examples.rejected) == (
        labels(again),
        (*sorted({*again.types, "PLANT"}),),
        ("小麦",),
    )


def test_answers_that_are_taken_back_leave_the_lattices(answered):
    before = read_examples([LatticeFile()], 10_000, 0)
    weaklabel.annotate("corpus.txt", "terms.tsv", rules="none")
    while answered.can_undo:
        answered.undo()
    assert labels(relabelled(ReviewSession("lattices.parquet", "answers.tsv"))) == labels(before)


def test_imported_labels_change_only_where_answers_apply(cli):
    records = [{"text": "acute renal failure after drug use", "entities": [[6, 19, "D"], [26, 30, "C"]]}]
    records.append({"text": "renal failure and pain", "entities": []})
    Path("l.jsonl").write_text("\n".join(map(json.dumps, records)))
    weaklabel.import_labels("l.jsonl", complete=False)
    session = ReviewSession("lattices.parquet", "answers.tsv")
    session.add_terms(["acute renal failure", "pain"], "D")
    session.remove_term("drug")
    examples = relabelled(session)
    assert examples.strings(examples.names) == ["acute renal failure", "pain"]


def test_test_sentences_are_out_and_corrected_ones_complete(session):
    session.save_sentence("test", Document("a", "玉米螟在秸稈裡越冬", ()))
    session.save_sentence("train", Document("b", "先玉335的抗性较好。", (Entity(0, 5, "VARIETY", ""),)))
    examples = relabelled(session)
    assert len(examples) == 6 and "越冬" not in examples.text
    assert labels(examples[np.flatnonzero(examples.kinds == COMPLETE)]) == ["B-VARIETY", *["I-VARIETY"] * 4, *"O" * 6]


def test_train_and_predict_use_the_latest_answers(answered, cli, tiny_encoder):
    def predicted():
        result = cli("predict", "new.txt")
        assert "answers.tsv" in result.err
        return [entity["text"] for record in result.records() for entity in record["entities"]]

    assert "answers.tsv" in cli("train", "--encoder", tiny_encoder).err
    assert "VARIETY" in weaklabel.load_model().tagger.labels.types
    Path("new.txt").write_text("腻虫\n小麦", "utf-8")
    assert "腻虫" in predicted() and "小麦" not in predicted()
    answered.remove_term("腻虫")
    answered.add_terms(["小麦"], "PLANT")
    assert "腻虫" not in predicted() and "小麦" in predicted()


def test_a_pipeline_runs_again_after_an_answer(session, cli, tiny_encoder):
    Path("p.toml").write_text(
        f"[annotate]\ncorpus = ['corpus.txt']\ndictionaries = ['terms.tsv']\n[train]\nencoder = '{tiny_encoder}'\n"
    )
    cli("run", "p.toml")
    session.add_terms(["郑单958"], "VARIETY")
    assert "answers.tsv" in cli("run", "p.toml").err
    assert "VARIETY" in weaklabel.load_model("runs/p/model").types


@pytest.mark.parametrize(
    "content", [b"student\tanswer\n1\tB\n", "腻虫\tPEST\n".encode(), b"term\ttype\tkeep\n", b"\xff\x00\x01"]
)
def test_another_file_of_that_name_is_not_picked_up(folder, cli, content):
    Path("answers.tsv").write_bytes(content)
    assert "answers" not in cli("annotate", "corpus.txt", "--dict", "terms.tsv").err


@pytest.mark.parametrize("encoding", ["utf-16", "gb18030"])
def test_answers_saved_from_excel_are_used(answered, cli, encoding):
    Path("answers.tsv").write_text(Path("answers.tsv").read_text("utf-8-sig") + "# a note\n", encoding)
    assert "VARIETY 1" in cli("annotate", "corpus.txt", "--dict", "terms.tsv").err
    assert answered.counts()["accepted"] == 5


def put_above_the_header(lines, encoding="utf-8"):
    Path("answers.tsv").write_text(lines + Path("answers.tsv").read_text("utf-8-sig"), encoding)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("titles", ["玉米名录\n", "玉米名录\t\t\t\n\t\t\t\n植保站\n\nChecked, in May\n"])
def test_titles_above_the_answers_change_nothing_and_are_kept(answered, titles, encoding):
    expected = use_answers(".")
    put_above_the_header(titles, encoding)
    assert use_answers(".") == expected
    answered.add_terms(["天牛"], "PEST")
    assert use_answers(".").names.terms == [*expected.names.terms, "天牛"]
    assert Path("answers.tsv").read_text("utf-8-sig").startswith("玉米名录")


@pytest.mark.parametrize(("line", "count"), [("玉米名录\n", 4), ("玉米名录\n", 500), ("天牛\tPEST\tyes\n", 1)])
def test_other_rows_above_the_header_are_reported(answered, cli, line, count):
    put_above_the_header(line * count)
    assert f"line {count + 1}: the rows above this header" in cli("annotate", "corpus.txt", fails=True).err


def test_prose_with_the_words_of_the_header_is_not_picked_up(folder):
    Path("answers.tsv").write_text("1\tyes\n" * 50 + "2\tNo reason to keep this type in the long term\n")
    assert use_answers(".") is None


def test_a_fault_in_the_answers_is_reported(answered, cli):
    with Path("answers.tsv").open("a", encoding="utf-8") as file:
        file.write("天牛\tPEST\tperhaps\n")
    assert "answers.tsv, line 8" in cli("annotate", "corpus.txt", fails=True).err


def test_answers_under_another_name_are_found(folder, cli):
    ReviewSession("lattices.parquet", "mine/pests.csv").add_terms(["郑单958"], "VARIETY")
    remember(Path("mine/pests.csv"))
    assert "VARIETY 1" in cli("annotate", "corpus.txt", "--dict", "terms.tsv").err


def test_the_answers_in_a_corpus_folder_are_no_corpus(answered):
    answered.save_sentence("test", answered.next_sentence("test"))
    Path("terms.tsv").unlink()
    assert [path.name for path in weaklabel.Corpus(".").files()] == ["corpus.txt"]


def test_questions_follow_the_answers(cli, sample, tiny_encoder):
    weaklabel.annotate(
        sample / "corpus.txt", {"PEST": ["蚜虫", "天牛", "美国白蛾", "松毛虫"], "PLANT": ["小麦", "水稻"]}
    )
    session = ReviewSession("lattices.parquet", "answers.tsv")
    learner = Learner(Path("lattices.parquet"), Path("model"), str(tiny_encoder), "cpu")
    questions = learner.refit(*session.refit_inputs()).questions
    assert len(questions) > 3
    assert all(mention.name == question.term for question in questions for mention in question.examples[:1])
    for answer, question in zip((session.accept, session.reject, session.skip), questions, strict=False):
        answer(question)
    session.add_terms(["玉米"], "CROP")
    findings = learner.refit(*session.refit_inputs())
    assert {question.term for question in questions[:3]}.isdisjoint(question.term for question in findings.questions)
    assert list(findings.coverage) == ["CROP", "PEST", "PLANT", "all"]


def test_a_review_can_start_from_no_match(folder, tiny_encoder):
    weaklabel.annotate("corpus.txt", {"PEST": ["天牛"]}, rules="none")
    session = ReviewSession("lattices.parquet", "answers.tsv")
    learner = Learner(Path("lattices.parquet"), Path("model"), str(tiny_encoder), "cpu")
    with pytest.raises(weaklabel.UserError, match="Add a few"):
        learner.refit(*session.refit_inputs())
    session.add_terms(["郑单958", "先玉335"], "VARIETY")
    assert list(learner.refit(*session.refit_inputs()).coverage) == ["VARIETY", "all"]
    assert weaklabel.train(encoder=tiny_encoder).tagger.labels.types == ("VARIETY",)
