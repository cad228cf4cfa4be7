from pathlib import Path

import pytest

import weaklabel
from weaklabel import Document, Entity, UserError
from weaklabel.lexicon.files.entries import read_entries
from weaklabel.reviewing.intervals import interval_scores
from weaklabel.reviewing.questions import Mention, Question
from weaklabel.reviewing.session import ReviewSession


def asking(term, type="PEST"):
    return Question(term, type, 2, 0.5, "new", (Mention(f"有{term}。", 1, 1 + len(term)),))


def stored():
    return [entry[:3] for entry in read_entries("answers.tsv")]


def test_the_first_questions_go_by_frequency(session):
    question = session.next_question()
    assert (question.term, question.count) == ("玉米螟", 4)
    assert [mention.name for mention in question.examples] == ["玉米螟"] * 4


def test_answers_are_a_dictionary_and_are_not_asked_for_again(session):
    asked = []
    for answer in session.accept, session.reject, session.skip:
        asked.append(session.next_question())
        answer(asked[-1])
    assert stored() == [("玉米螟", "PEST", ""), (asked[1].term, "*", "")]
    reopened = ReviewSession("lattices.parquet", "answers.tsv")
    assert reopened.next_question().term == "小麦"
    assert reopened.counts() == {"accepted": 1, "rejected": 1, "skipped": 1, "train": 0, "test": 0}


def test_a_wider_boundary_leaves_the_part_alone_and_another_rejects_it(session):
    session.accept(asking("玉米螟"), term="亚洲玉米螟")
    session.accept(asking("有腻虫"), term="腻虫", alias_of="蚜虫")
    assert stored() == [("亚洲玉米螟", "PEST", ""), ("有腻虫", "*", ""), ("腻虫", "PEST", "蚜虫")]


def test_undo_restores_the_earlier_answer(session):
    session.accept(asking("腻虫"), "植物")
    session.reject(question := asking("膩蟲"))
    assert stored() == [("膩蟲", "*", "")]
    assert session.undo() == question
    assert stored() == [("腻虫", "PLANT", "")]
    session.undo()
    assert (stored(), session.undo()) == ([], None)


def test_edits_to_the_file_count_and_stay(session):
    Path("answers.tsv").write_bytes(
        "note\tterm\ttype\tkeep\treason\r\n请核对\t玉米螟\tPEST\t否\t\r\n\t蚜虫\tPEST\t?\tnew\r\n".encode("gb18030")
    )
    session.accept(asking("腻虫"), alias_of="蚜虫")
    assert session.counts()["rejected"] == 1
    assert session.next_question().term != "玉米螟"
    assert stored() == [("玉米螟", "*", ""), ("腻虫", "PEST", "蚜虫")]
    assert "请核对\t玉米螟" in Path("answers.tsv").read_text("utf-8")


def test_two_sessions_lose_none_of_each_others_answers(session):
    other = ReviewSession("lattices.parquet", "answers.tsv")
    for number, one in enumerate([session, other] * 2):
        one.accept(asking(f"虫{number}号"))
    assert len(stored()) == 4


def test_a_stale_question_does_not_wipe_its_answer(session):
    session.accept(asking("腻虫"), alias_of="蚜虫")
    session.skip(asking("腻虫"))
    session.accept(asking("腻虫"))
    assert stored() == [("腻虫", "PEST", "蚜虫")]


@pytest.mark.parametrize("term", ["=1+1", '"螟', "2,4-D", "a'b", "@虫"])
def test_awkward_terms_come_back_as_they_were(session, term):
    session.add_terms([term], "PEST")
    assert stored() == [(term, "PEST", "")]
    assert Path("answers.tsv").read_text("utf-8").splitlines()[1][0] not in "=@"
    session.forget(term)
    assert stored() == []


@pytest.mark.parametrize(
    ("term", "type"), [("#虫", "PEST"), (" ", "PEST"), ("虫" * 999, "PEST"), ("虫", "A|B"), ("虫", "12")]
)
def test_what_a_dictionary_cannot_hold_is_refused(session, term, type):
    with pytest.raises(UserError):
        session.add_terms([term], type)
    assert not Path("answers.tsv").exists()


def test_lists_are_searched_and_changed(session):
    session.add_terms(["郑单958", "先玉335"], "variety")
    session.remove_term("玉米")
    assert session.types() == ["PEST", "PLANT", "VARIETY"]
    assert [(row["term"], row["keep"]) for row in session.terms("玉")] == [
        ("玉米", "no"),
        ("玉米螟", "yes"),
        ("先玉335", "yes"),
    ]
    count, mentions = session.sentences.search("亞洲", 1)
    assert (count, [mention.name for mention in mentions]) == (2, ["亚洲"])
    assert session.sentences.search("危害", 5)[1] == [Mention("🌲𠮷亚洲玉米螟危害玉米。", 7, 9)]


def test_sentences_are_a_labelled_file_and_are_scored(session):
    sentence = Document("a", "🌲玉米螟和腻虫", (Entity(5, 7, "害虫", ""), Entity(1, 4, "PEST", "")))
    for _ in range(2):
        session.save_sentence("test", sentence)
    (saved,) = weaklabel.read_labelled("answers.test.jsonl")
    assert [(e.text, e.label) for e in saved.entities] == [("玉米螟", "PEST"), ("腻虫", "PEST")]
    assert session.scores()["matching"]["recall"][0] == 0.5
    session.add_terms(["腻虫"], "PEST")
    assert session.scores()["matching"]["recall"][0] == 1
    with pytest.raises(UserError, match="outside"):
        session.save_sentence("test", Document("b", "虫", (Entity(0, 2, "PEST", ""),)))


def test_each_sentence_is_drawn_once(session):
    texts = []
    while sentence := session.next_sentence("test"):
        texts.append(sentence.text)
        session.save_sentence("test", sentence)
    assert sorted(texts) == sorted(Path("corpus.txt").read_text("utf-8").splitlines())


def test_an_interval_narrows_with_more_sentences():
    right, wrong = (Document("", "ab", (Entity(0, end, "A", ""),)) for end in (1, 2))
    few, many = (interval_scores([right] * 4 * n, [right, right, right, wrong] * n)["f1"] for n in (2, 100))
    assert few[1] < many[1] < many[0] == few[0] == 0.75 < many[2] < few[2]
    assert many[2] - many[1] == pytest.approx(2 * 1.96 * (0.75 * 0.25 / 400) ** 0.5, rel=0.15)
    assert interval_scores([right] * 3, [right] * 3)["f1"][1] < 0.6
