import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import weaklabel
from weaklabel import Document, Entity, UserError
from weaklabel.report.scores import score


def document(text, *spans):
    return Document("d", text, tuple(Entity(start, end, label, text[start:end]) for start, end, label in spans))


def write(path, *documents):
    spans = [[{"start": e.start, "end": e.end, "label": e.label} for e in d.entities] for d in documents]
    lines = [json.dumps({"text": d.text, "entities": found}) for d, found in zip(documents, spans, strict=True)]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


GOLD = [document("水稻有褐飞虱", (0, 2, "PLANT"), (3, 6, "PEST")), document("小麦蚜虫", (0, 4, "PEST"))]
FOUND = [
    document("水稻有褐飞虱", (0, 2, "PLANT"), (2, 3, "ENEMY"), (3, 6, "PEST")),
    document("小麦蚜虫", (2, 4, "PEST")),
]

spans = st.sets(st.tuples(st.integers(0, 2), st.integers(3, 4), st.sampled_from("ABC")), max_size=4)


@given(st.lists(st.tuples(spans, spans), min_size=1, max_size=4).filter(lambda pairs: pairs[0][0]))
def test_scores_agree_with_plain_counting(pairs):
    scores = score(*([document("abcd", *pair[side]) for pair in pairs] for side in (0, 1)))
    types = {label for gold, _ in pairs for _, _, label in gold}
    correct = sum(span in gold for gold, found in pairs for span in found)
    precision = correct / (sum(span[2] in types for _, found in pairs for span in found) or 1)
    recall = correct / sum(len(gold) for gold, _ in pairs)
    assert (scores.precision, scores.recall, set(scores.per_type)) == (precision, recall, types)
    assert scores.f1 == pytest.approx(2 * precision * recall / (precision + recall) if correct else 0)


def test_command_scores_predictions_and_lists_unscored_types(cli, tmp_path):
    arguments = write(tmp_path / "gold.jsonl", *GOLD), "--predictions", write(tmp_path / "found.jsonl", *FOUND)
    result = cli("evaluate", *arguments, "--json").json()
    assert (result["precision"], result["recall"], result["f1"]) == pytest.approx((2 / 3, 2 / 3, 2 / 3))
    assert (result["per_type"]["PEST"]["f1"], result["ignored_types"]) == (0.5, ["ENEMY"])
    printed = cli("evaluate", *arguments)
    assert "PEST 2 50.0% 50.0% 50.0%" in " ".join(printed.out.split())
    assert "ENEMY" in printed.err


def test_predictions_are_found_by_their_text():
    shuffled = [document("  小麦蚜虫", (2, 6, "PEST")), document("无关"), GOLD[0]]
    assert weaklabel.evaluate(GOLD, predictions=shuffled).f1 == 1
    with pytest.raises(UserError, match="no prediction for"):
        weaklabel.evaluate(GOLD, predictions=shuffled[:2])


def test_types_are_paired_with_map(caplog):
    gold, found = [document("蚜虫", (0, 2, "DISEASE"))], [document("蚜虫", (0, 2, "PEST"))]
    with pytest.raises(UserError, match="--map PEST=DISEASE"):
        weaklabel.evaluate(gold, predictions=found)
    assert weaklabel.evaluate(gold, predictions=found, mapping={"害虫": "disease", "pset": "x"}).f1 == 1
    assert "neither side has: PSET" in caplog.text


def test_a_type_mapped_to_o_is_dropped():
    assert list(weaklabel.evaluate(GOLD, predictions=FOUND, mapping={"PEST": "O"}).per_type) == ["PLANT"]


def test_no_predictions_score_zero_and_no_gold_is_refused():
    empty = [document(d.text) for d in GOLD]
    assert weaklabel.evaluate(GOLD, predictions=empty).f1 == 0
    with pytest.raises(UserError, match="no entities"):
        weaklabel.evaluate(empty, predictions=FOUND)


def test_a_model_is_shown_beside_its_dictionaries(matching):
    result = weaklabel.evaluate(GOLD, matching)
    frame = result.to_frame()
    assert list(frame.index) == ["PEST", "PLANT", "all"]
    assert frame.loc["all", ["precision", "gold", "dict_matched_f1"]].tolist() == [1, 3, 0.8]
    assert "80.0%" in result._repr_html_()
    assert "<html" not in result._repr_html_()


def test_gold_that_was_trained_on_is_reported(cli, sample, sample_model, tmp_path):
    seen = (sample / "corpus.txt").read_text(encoding="utf-8").split("\n")[0]
    gold = write(tmp_path / "gold.jsonl", document(seen, (3, 6, "PEST")), GOLD[0])
    result = cli("evaluate", gold, "--model", sample_model, "--json")
    assert result.json()["seen_in_training"] == 1
    assert "1 of the 2 gold sentences" in result.err


def test_repeated_texts_in_another_order_keep_their_scores():
    pine = weaklabel.Entity(0, 2, "PLANT", "油松")
    gold = [weaklabel.Document(*row) for row in [("a", "油松", (pine,)), ("b", "天牛"), ("c", "油松")]]
    assert weaklabel.evaluate(gold, predictions=gold[::-1]).f1 == 1
    unnamed = [weaklabel.Document("", d.text, d.entities) for d in (gold[1], gold[0], gold[2])]
    assert weaklabel.evaluate(gold, predictions=unnamed).f1 == 1


def test_other_type_names_suggest_a_map_also_when_one_is_shared(cli):
    Path("c.txt").write_text("褐飞虱为害水稻", encoding="utf-8")
    Path("g.jsonl").write_text('{"text": "褐飞虱为害水稻", "entities": [[0, 3, "PEST"], [5, 7, "CRO"]]}', "utf-8")
    Path("d.tsv").write_text("褐飞虱\tPEST\n水稻\tPLANT\n", encoding="utf-8")
    command = "coverage", "c.txt", "--dict", "d.tsv", "--gold", "g.jsonl"
    assert "--map PLANT=CRO" in cli(*command).err
    assert "--map" not in cli(*command, "--map", "PLANT=CRO").err
