"""The round trip through doccano and Label Studio, and drawing a test set."""

import json
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import weaklabel
from weaklabel import UserError
from weaklabel.formats.held_out import draw_sentences
from weaklabel.lattice.store import LatticeFile

TEXT = "🌲用𫫇霉灵防治油松"
PREDICTED = {
    "id": "a",
    "text": TEXT,
    "entities": [
        {"start": 2, "end": 5, "label": "PESTICIDE", "text": "𫫇霉灵", "score": 0.9},
        {"start": 7, "end": 9, "label": 'A<&">', "text": "油松", "score": 0.6},
    ],
}


def save(name, *records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return name


def names(path, **options):
    return [[(e.text, e.label) for e in document.entities] for document in weaklabel.read_labelled(path, **options)]


def annotation(*spans, **more):
    values = [{"start": start, "end": end, "text": TEXT[start:end], "labels": [label]} for start, end, label in spans]
    return {"result": [{"type": "labels", "value": value} for value in values], **more}


def task(*annotations, predictions=()):
    return {"id": 1, "data": {"text": TEXT}, "annotations": annotations, "predictions": predictions}


@pytest.mark.parametrize("format", ["doccano", "label-studio"])
@given(st.data())
def test_any_text_and_spans_come_back(tmp_path, labelled_texts, format, data):
    source = save(tmp_path / "in.jsonl", *data.draw(labelled_texts))
    weaklabel.export(source, tmp_path / "out.json", format=format)
    assert list(weaklabel.read_labelled(tmp_path / "out.json", unreviewed=True)) == list(
        weaklabel.read_labelled(source)
    )


def test_doccano_counts_utf16_units(cli):
    empty = {"text": "", "entities": []}
    [record] = cli("export", save("found.jsonl", PREDICTED, empty), "--format", "doccano").records()
    assert record == {"id": "a", "text": TEXT, "label": [[3, 7, "PESTICIDE"], [9, 11, 'A<&">']], "scores": [0.9, 0.6]}


@pytest.mark.parametrize(
    "spans",
    [
        {"label": [[9, 11, "植物"]], "Comments": []},
        {"labels": [[9, 11, "PLANT"]]},
        {"entities": [{"id": 5, "label": "PLANT", "start_offset": 9, "end_offset": 11}], "relations": []},
    ],
)
def test_doccano_exports(cli, spans):
    assert names(save("admin.jsonl", {"id": 3, "text": TEXT, **spans})) == [[("油松", "PLANT")]]


def test_a_doccano_offset_inside_a_character_is_refused(cli):
    with pytest.raises(UserError, match=r"line 1: the offset 1 falls inside a character.*grapheme"):
        names(save("admin.jsonl", {"text": TEXT, "label": [[1, 3, "A"]]}))


def test_label_studio_gets_predictions_with_scores_and_a_config(cli):
    cli("export", save("found.jsonl", PREDICTED), "--format", "label-studio", "-o", "tasks.json")
    [made] = json.loads(Path("tasks.json").read_bytes())
    [prediction] = made["predictions"]
    assert (made["data"]["text"], "annotations" in made, prediction["score"]) == (TEXT, False, 0.6)
    first = prediction["result"][0]
    assert (first["value"], first["score"]) == ({"start": 2, "end": 5, "text": "𫫇霉灵", "labels": ["PESTICIDE"]}, 0.9)
    view = ElementTree.parse("tasks.config.xml")
    assert [label.get("value") for label in view.iter("Label")] == ['A<&">', "PESTICIDE"]
    assert view.find("Labels").attrib == {"name": first["from_name"], "toName": first["to_name"]}
    assert view.find("Text").get("name") == first["to_name"]

    printed = cli("export", "found.jsonl", "--format", "label-studio")
    assert printed.json() == [made] and "<View>" in printed.err


def test_only_reviewed_tasks_are_complete_labels(cli):
    pine, drug = (7, 9, "PLANT"), (2, 5, "PESTICIDE")
    relation = {"type": "relation", "from_id": "a", "to_id": "b"}
    tasks = [
        task(annotation(pine), predictions=[annotation(drug)]),
        task(annotation()),
        task(annotation(drug, was_cancelled=True), predictions=[annotation(drug)]),
        task(predictions=[annotation(drug)]),
        task(predictions=[17]) | {"drafts": [annotation(drug)]},
        task(annotation(pine, updated_at="2025-02"), annotation(drug, updated_at="2025-01")),
        task(annotation(pine, ground_truth=True), annotation(drug, updated_at="2025-01")),
        task({"result": [relation, *annotation(pine)["result"]]}, annotation(drug, was_cancelled=True)),
    ]
    Path("export.json").write_text(json.dumps(tasks), encoding="utf-8")
    assert names("export.json") == [[("油松", "PLANT")], [], *[[("油松", "PLANT")]] * 3]
    report = cli("import", "export.json", "--complete").err
    assert "nobody submitted them: 2" in report and "were skipped: 1" in report and "PESTICIDE" not in report
    report = cli("import", "export.json", "--partial").err
    assert "unreviewed predictions: 1" in report and "PESTICIDE 1" in report


def test_tasks_that_never_saw_a_reviewer_are_no_gold(cli):
    cli("export", save("found.jsonl", PREDICTED), "--format", "label-studio", "-o", "tasks.json")
    assert "no task has been reviewed" in cli("import", "tasks.json", "--complete", fails=True).err
    assert "no task has been reviewed" in cli("evaluate", "tasks.json", "--predictions", "found.jsonl", fails=True).err


def test_label_studio_span_text_is_checked(cli):
    edited = task(annotation((7, 9, "PLANT"))) | {"data": {"text": "先" + TEXT}}
    with pytest.raises(UserError, match="the span 7 to 9 holds '治油', not '油松'"):
        names(save("export.json", edited))
    broken = task({"result": [{"value": {"start": 0, "end": 3, "text": "油\\n松", "labels": ["A"]}}]})
    assert names(save("export.json", broken | {"data": {"正文": "油\n松"}})) == [[("油\n松", "A")]]


def test_label_studio_json_min(cli):
    pine = [{"start": 7, "end": 9, "text": "油松", "labels": ["PLANT"]}]
    records = [
        {"text": TEXT, "id": 1, "label": pine, "annotation_id": 8},
        {"text": TEXT, "id": 1, "annotation_id": 7},
        {"text": TEXT, "id": 2, "annotation_id": None},
        {"text": TEXT, "id": 3, "annotation_id": 9},
    ]
    Path("export.json").write_text(json.dumps(records, indent=2), encoding="utf-8")
    assert names("export.json") == [[("油松", "PLANT")], []]


@pytest.fixture
def annotated(cli):
    lines = [f"{n}号样地有油松。{n}号样地见天牛。第{n}段。……" for n in range(30)]
    lines += [f"{n}號樣地 有油松" for n in range(30)]
    Path("corpus.txt").write_text("\n".join(lines), encoding="utf-8")
    Path("plants.txt").write_text("油松", encoding="utf-8")
    cli("annotate", "corpus.txt", "--dict", "plants.txt")


@pytest.mark.usefixtures("annotated")
def test_a_sample_and_its_copies_are_kept_out_of_the_rest(cli):
    drawn = cli("export", "--sample", 20, "--rest", "train.parquet").records()
    texts = [record["text"] for record in drawn]
    assert len(set(texts)) == 20
    assert all([e["text"] for e in record["entities"]] == ["油松"] * ("油松" in record["text"]) for record in drawn)

    copies = [text.replace("号样地", "號樣地 ")[:-1] for text in texts if "油松" in text]
    before, after = (
        [row for b in LatticeFile(p).batches() for row in b.to_pylist()] for p in ("lattices.parquet", "train.parquet")
    )
    kept = [row for row in before if row["text"] not in texts + copies]
    assert copies and len(kept) == len(before) - 20 - len(copies)
    moved = {"sentence": 0, "offset": 0}
    assert [row | moved for row in after] == [row | moved for row in kept]
    documents = {record["id"]: record["text"] for record in cli("export", "train.parquet").records()}
    assert all(documents[row["id"]].startswith(row["text"], row["offset"]) for row in after)
    assert LatticeFile("train.parquet").header == LatticeFile().header


@pytest.mark.usefixtures("annotated")
def test_a_sample_depends_on_the_seed_and_not_on_the_dictionaries(cli):
    def ids(*options):
        return [record["id"] for record in cli("export", *options).records()]

    first = ids("--sample", 10)
    assert ids("--sample", 10, "--seed", 1) != first
    cli("annotate", "corpus.txt", "--dict", "builtin:pests")
    assert ids("--sample", 15)[:10] == first
    assert len(ids("--sample", 1000)) == 90


def test_every_sentence_is_as_likely_to_be_drawn():
    sentences = [(text, 0, weaklabel.Document("", text)) for text in "甲乙丙丁戊己庚辛壬癸"]
    counts = Counter(key for seed in range(1000) for key in draw_sentences(sentences, 2, seed))
    assert len(counts) == 10 and all(150 < count < 250 for count in counts.values())


def test_a_sample_of_predictions_keeps_scores(cli):
    shifted = [entity | {"start": entity["start"] + 2, "end": entity["end"] + 2} for entity in PREDICTED["entities"]]
    save("found.jsonl", {"id": "a", "text": "晴。" + TEXT, "entities": shifted})
    drawn = sorted(cli("export", "found.jsonl", "--sample", 5).records(), key=lambda record: record["id"])
    assert drawn == [{"id": "a#1", "text": "晴。", "entities": []}, PREDICTED | {"id": "a#2"}]


@pytest.mark.usefixtures("annotated")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--rest out", "with --sample"),
        ("--sample 5 --rest lattices.parquet", "also an input"),
        ("--sample 5 --rest out -o ./out", "name the same file"),
        ("--sample 5 --rest out -o corpus.txt/test.jsonl", "cannot be written"),
        ("--format spacy", "-o train.spacy"),
    ],
)
def test_mistakes_write_nothing(cli, options, message):
    before = set(Path().iterdir())
    assert message in cli("export", *options.split(), fails=True).err
    assert set(Path().iterdir()) == before
