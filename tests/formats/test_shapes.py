"""Labelled files in the shapes of other corpora, tools and language models."""

import json
import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import weaklabel
from weaklabel import Document, Entity, UserError
from weaklabel.formats.jsonl import write_jsonl
from weaklabel.formats.pubtator import read_articles

PINE = [("油松很高", [("油松", "PLANT")])]
OAK = [("Red oak grows", [("Red oak", "PLANT")])]
CHARACTERS, TAGS = list("油松很高"), ["B-PLANT", "I-PLANT", "O", "O"]


def write(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return name


def found(path, **options):
    return [(d.text, [(e.text, e.label) for e in d.entities]) for d in weaklabel.read_labelled(path, **options)]


@pytest.fixture(autouse=True)
def _in_empty_folder(cli):
    pass


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Red B-PLANT 0\noak I-PLANT 0\ngrows O 0", OAK),
        ("Red B-PLANT 0.9\noak I-PLANT 0.8\ngrows O 1", OAK),
        ("Red B-PLANT D1\noak I-PLANT D1\ngrows O", OAK),
        ("1\tRed\tB-PLANT\tO\n2\toak\tI-PLANT\tO\n3\tgrows\tO\tO", OAK),
        ("Red\tJJ\tB-PLANT\t0\noak\t\tI-PLANT\t0\ngrows\tVB\tO\t0", OAK),
        ("Red JJ B-NP B-PLANT\noak NN I-NP I-PLANT\ngrows VBZ B-VP O", OAK),
        ("B-PLANT\tRed\nI-PLANT\toak\nO\tgrows", OAK),
        ("word,label,pos_tag\nRed,B-PLANT,JJ\noak,I-PLANT,NN\ngrows,O,VB", OAK),
        ("Red oak B-PLANT\ngrows O\n\nIt O", [*OAK, ("It", [])]),
        ("油 B-PLANT B\n松 I-PLANT E\n很 O S\n高 O S", PINE),
        ("油0\tB-PLANT\n松1\tI-PLANT\n很0\tO\n高0\tO", PINE),
        ("油松 -X- _ B-PLANT\n很 -X- _ O\n高 -X- _ O", PINE),
        ("A1 O\nB2 O\n\n2 O\n. O", [("A1 B2", []), ("2 .", [])]),
        ("text_a\tlabel\n油 松 很 高\tB-PLANT I-PLANT O O", PINE),
        ("油\x02松\x02很\x02高\tB-PLANT\x02I-PLANT\x02O\x02O", PINE),
        ("id,text,tags\n1,油松很高,B-PLANT I-PLANT O O", PINE),
        (f'tokens,tags\n"{CHARACTERS}","{TAGS}"', PINE),
        ("B-PLANT I-PLANT O\tRed oak grows", OAK),
        ("Red oak grows ||| B-PLANT I-PLANT O", OAK),
        ("Red/B-PLANT oak/I-PLANT grows/O", OAK),
    ],
)
def test_the_tags_are_found(content, expected):
    assert found(write("g.txt", content)) == expected


def test_tags_that_start_late_in_a_file_are_found():
    content = "".join(f"w{n} O O\n\n" for n in range(500)) + "Red B-PLANT O\noak I-PLANT O\ngrows O O"
    assert found(write("g.conll", content))[-1:] == OAK


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("Red B-PLANT B-COLOUR\noak I-PLANT O\ngrows O O", "2"),
        ("token\tlabel\tinner label\nRed\tB-PLANT\tB-COLOUR\noak\tI-PLANT\tO\ngrows\tO\tO", "label"),
        ("Red oak grows\tB-PLANT I-PLANT O\tB-COLOUR O O", "2"),
        ({"text": "Red oak grows", "entities": [[0, 3, "COLOUR"]], "label": [[0, 7, "PLANT"]]}, "label"),
    ],
)
def test_two_sets_of_labels_need_a_choice(cli, content, column):
    assert "--tag-column" in cli("import", write("g.txt", content), "--complete", fails=True).err
    assert "(PLANT 1)" in cli("import", "g.txt", "--complete", "--tag-column", column).err
    cli("export", "g.txt", "--tag-column", column, "-o", "g.jsonl")
    assert found("g.jsonl") == OAK


@pytest.mark.parametrize(
    "record",
    [
        {"text": CHARACTERS, "labels": TAGS},
        {"tokens": CHARACTERS, "ner_tags": TAGS, "tags": ["n", "n", "d", "a"]},
        {"tokens": CHARACTERS, "ner_tags": [1, 2, 0, 0], "tag_names": ["O", "B-PLANT", "I-PLANT"]},
        {"text": "油松很高", "label": " ".join(TAGS)},
        {"text": "油松很高", "entities": [], "label": [[0, 2, "PLANT"]]},
        {"text": "油松很高", "spans": None, "entities": [[0, 2, "PLANT"]], "labels": ["news"]},
        {"text": "油松很高", "label": {"plant": {"油松": [[0, 1]]}}},
        {"sentence": "油松很高", "entity_list": [{"Start_Idx": 0, "End_Idx": 2, "Type": "植物", "Entity": "油松"}]},
        {"text": "油松很高", "entities": [{"name": "油松", "type": "植物"}]},
        {"text": "油松很高", "entities": {"PLANT": ["油松"], "PEST": []}},
        {"text": "油松很高", "entities": {"油松": "PLANT"}},
        {"text": "油松很高", "entities": [["PLANT", "油松"]]},
        {"input": "油松很高", "output": '```json\n{"entities": [{"entity": "油松", "label": "PLANT"}]}\n```'},
    ],
)
def test_json_shapes(record):
    assert found(write("g.json", record)) == PINE


def test_tokens_keep_the_spacing_of_their_text():
    record = {"text": "An oak's root.", "tokens": ["An", "oak", "'s", "root", "."], "tags": ["O", "B-A", "O", "O", "O"]}
    assert found(write("g.json", record)) == [("An oak's root.", [("oak", "A")])]


def test_tags_as_numbers_need_names(cli):
    record = {"tokens": CHARACTERS, "ner_tags": [1, 2, 0, 0]}
    for name in write("g.json", record), write("g.conll", "油 1\n松 2\n很 0\n高 0"):
        assert "the tags are numbers" in cli("import", name, "--complete", fails=True).err
        assert "(PLANT 1)" in cli("import", name, "--complete", "--tag-names", "O,B-PLANT,I-PLANT").err
    info = {"info": {"features": {"ner_tags": {"feature": {"names": ["O", "B-PLANT", "I-PLANT"]}}}}}
    pq.write_table(pa.Table.from_pylist([record], metadata={"huggingface": json.dumps(info)}), "train.parquet")
    assert found("train.parquet") == PINE


def test_listed_names_are_found_and_the_rest_counted(cli):
    text = "Pine wilt kills pine, not alpine  firs, says WHO, who knows."
    names = {"PLANT": ["pine", "alpine firs", "oak", "elm"], "DISEASE": ["pine wilt"], "ORG": ["WHO"]}
    write("g.json", {"text": text, "entities": names})
    expected = [("Pine wilt", "DISEASE"), ("pine", "PLANT"), ("alpine  firs", "PLANT"), ("WHO", "ORG")]
    assert found("g.json") == [(text, expected)]
    assert "not found in their text: 2 (such as 'oak')" in cli("import", "g.json", "--partial").err


def task(text, *results):
    return [{"data": {"text": text}, "annotations": [{"result": [{"type": k, "value": v} for k, v in results]}]}]


@pytest.mark.parametrize(
    ("text", "kind", "value", "name"),
    [
        ("见Pinus  nigra", "labels", {"end": 13, "text": "Pinus nigra", "labels": ["PLANT"]}, "Pinus  nigra"),
        ("见 油松 林", "labels", {"end": 5, "text": " 油松 ", "labels": ["PLANT"]}, "油松"),
        ("见油松", "taxonomy", {"end": 3, "taxonomy": [["生物", "PLANT"]]}, "油松"),
    ],
)
def test_label_studio_spans(text, kind, value, name):
    assert found(write("g.json", task(text, (kind, {"start": 1} | value)))) == [(text, [(name, "PLANT")])]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (task("油松", ("hypertextlabels", {"start": "/p", "end": "/p"})), "'hypertextlabels' are not read"),
        (task("油松", ("choices", {"choices": ["news"]})), "only choices"),
        (task("https://example.invalid/a.txt"), "URL"),
        (task("/data/upload/1/a.txt"), "URL"),
        ("-DOCSTART- -X- O\n油松受害严重。 -X- _ B-PLANT\n", "Export the project as JSON"),
        ("-DOCSTART- -X- O\n见油松 -X- _ B-PLANT\n\n", "Export the project as JSON"),
        ("油 松\tB-A I-A\n马 尾 松\tB-A I-A", "line 2: there are 3 tokens and 2 tags"),
        ("text\tlabel\n油 松\t植物\n马 尾\tB-A I-A", "line 2: '植物' is not a tag"),
        ({"tokens": CHARACTERS, "tags": TAGS[:3]}, "4 tokens and 3 tags"),
        ({"text": "油松", "entities": ["油松"]}, "has no type"),
        ({"text": "油松", "label": "news"}, "not a labelled document"),
        ("1|t|Oak\n1\t0\t2\tOak\tPlant\n", "line 2: the span 0 to 2 holds 'Oa'"),
        ("1|t|Oak\n2\t0\t3\tOak\tPlant\n", "line 2: this is not a mention"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, message):
    with pytest.raises(UserError, match=message):
        found(write("g.txt", content))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_brat(cli, newline):
    text, shift = f"Notes{newline}Red oak grows", len(newline)
    write("brat/a.txt", text)
    mentions = f"T1\tPlant {5 + shift} {12 + shift}\tRed oak\nT2\tPlant {9 + shift} {12 + shift}\toak\n"
    write("brat/a.ann", mentions + "R1\tIs Arg1:T1 Arg2:T2\n")
    write("brat/b.txt", "油松很高")
    assert "is missing" in cli("import", write("c.ann", ""), "--complete", fails=True).err
    said = cli("import", "brat", "--complete").err
    assert "no .ann file: 1" in said and "at least as long: 1" in said and "not read: 1" in said
    write("brat/b.ann", "T1\tPLANT 0 1;1 2\t油 松\n")
    assert found("brat") == [(text, [("Red oak", "PLANT")]), *PINE]
    assert found("brat/b.ann") == found("brat/b.txt") == PINE
    assert len(cli("export", "brat").records()) == 2
    assert "also an input" in cli("export", "brat/b.ann", "-o", "brat/b.txt", fails=True).err


def test_pubtator():
    lines = ["7|t|Aspirin works.", "7|a|It eased pain.", "7\t0\t7\tAspirin\tChemical\tD1"]
    lines += ["7\t24\t28\tpain\tDisease\tD2|D3\ta|b", "7\tCID\tD1\tD2", "", "8|t|None.", "8|a|"]
    path = write("g.txt", "\r\n".join(lines))
    mentions = [("Aspirin", "CHEMICAL"), ("pain", "DISEASE")]
    assert found(path) == [("Aspirin works. It eased pain.", mentions), ("None.", [])]
    first, _ = read_articles(path)
    assert ([ids for _, ids in first.mentions], first.relations) == ([["D1"], ["D2", "D3"]], [("CID", "D1", "D2")])


def test_parts_come_back():
    parts = Entity(0, 2, "PLANT", "黄瓜", canonical="胡瓜"), Entity(2, 5, "DISEASE", "霜霉病")
    with Path("p.jsonl").open("w", encoding="utf-8") as file:
        write_jsonl([Document("a", "黄瓜霜霉病", (Entity(0, 5, "DISEASE", "黄瓜霜霉病", 0.9, None, parts),))], file)
    assert next(weaklabel.read_labelled("p.jsonl")).entities[0].parts == parts


def test_conll_has_words_in_spaced_text_and_characters_in_chinese(cli):
    write("g.json", [{"text": "Red  oaks, 3.", "entities": [[0, 8, "A"]]}, {"text": "用 Bt乳剂", "entities": []}])
    cli("export", "g.json", "-o", "g.conll")
    lines = ["Red\tB-A", "oak\tI-A", *(f"{word}\tO" for word in "s,3."), "", *(f"{c}\tO" for c in "用 Bt乳剂"), "", ""]
    assert Path("g.conll").read_text("utf-8").split("\n") == lines
    assert found("g.conll") == [("Red oak s , 3 .", [("Red oak", "A")]), ("用 Bt乳剂", [])]


@given(st.data())
def test_any_entities_come_back_from_conll(labelled_texts, data):
    def visible(documents):
        squeezed = [
            ("".join(text.split()), [("".join(name.split()), label) for name, label in names if name.strip()])
            for text, names in documents
        ]
        return [document for document in squeezed if document[0]]

    write("g.json", [{"text": "松", "entities": []}, *data.draw(labelled_texts)])
    weaklabel.export("g.json", "g.conll")
    assert visible(found("g.conll")) == visible(found("g.json"))


@pytest.mark.parametrize(
    "content", ["Pine B-PLANT B-TREE\ngrows O O\n", '{"tokens": ["Pine", "grows"], "ner_tags": [1, 0]}']
)
def test_evaluate_advises_a_command_that_works(cli, content):
    advice = cli("evaluate", write("g.txt", content), "--predictions", "g.txt", fails=True).err
    before, command, after = re.split(r"`weaklabel (.*?)`", " ".join(advice.split()))
    assert "--" not in before + after
    cli(*command.replace("FILE", "g.txt").split())
    assert [name for name, _ in found("labels.jsonl")[0][1]] == ["Pine"]


def test_a_full_stop_after_a_type_makes_no_other_type(cli):
    record = {"text": "油松高", "entities": [{"name": "油松", "type": "PLANT."}]}
    assert found(write("g.json", json.dumps(record))) == [("油松高", [("油松", "PLANT")])]


@pytest.mark.parametrize(
    ("content", "is_cut"),
    [("油 B-PLANT\n\n松 I-PLANT\n高 O\n", True), ("油 I-PLANT\n\n松 I-PLANT\n高 O\n", False)],
    ids=["BIO", "IOB1"],
)
def test_a_blank_line_inside_an_entity_is_reported(cli, content, is_cut):
    said = cli("import", write("g.conll", content), "--complete").err
    assert ("a blank line cuts" in said and "line 3" in said) == is_cut
