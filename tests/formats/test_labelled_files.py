"""CoNLL and JSONL: reading them as people save them, importing them as lattices, and writing them."""

import gzip
import json
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import weaklabel
from weaklabel import UserError, limits
from weaklabel.lattice.labels import LabelSet, legal_transitions
from weaklabel.lattice.store import LatticeFile

ROWS = [
    [("油", "B-PLANT"), ("松", "I-PLANT"), (",", "O"), (" ", "O"), ('"', "O"), ("蚜", "B-PEST"), ("#", "O")],
    [("1", "O"), (";", "O"), ("O", "O"), ("天", "B-PEST"), ("牛", "I-PEST")],
]
EXPECTED = [('油松, "蚜#', [(0, 2, "PLANT"), (5, 6, "PEST")]), ("1;O天牛", [(3, 5, "PEST")])]


def conll(line=lambda token, tag: f"{token} {tag}", between=""):
    return f"\n{between}\n".join("\n".join(line(*row) for row in rows) for rows in ROWS) + "\n"


def quoted(token, marks):
    return '"' + token.replace('"', '""') + '"' if token in marks else token


@pytest.fixture
def read(tmp_path):
    def documents(content, name="gold.conll"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return [
            (d.text, [(e.start, e.end, e.label) for e in d.entities]) for d in weaklabel.read_labelled(tmp_path / name)
        ]

    return documents


CONLL = {
    "plain": conll(),
    "BOM and CRLF": "\ufeff" + conll().replace("\n", "\r\n").rstrip(),
    "two spaces": conll(lambda token, tag: f"{token}  {tag}", "  "),
    "tabs": conll(lambda token, tag: f"{token}\t{tag}\t", "\t\t\n"),
    "wide spaces": conll(lambda token, tag: f"{token}\u3000{tag} "),
    "lower case": conll(lambda token, tag: f"{token} {tag.lower().replace('-', '_')}"),
    "everyday names": conll().replace("PLANT", "植物").replace("PEST", "pests"),
    "type first": conll(lambda token, tag: f"{token} {'-'.join(tag.split('-')[::-1])}"),
    "comments": "-DOCSTART- -X- O\n\n# id = 0\n# checked twice\n" + conll(between="\n# text = 维生素 B"),
    "numbered": conll(lambda token, tag: f"7\t{token}\t{tag}"),
    "Excel CSV": "测试集,\n字,标签\n" + conll(lambda token, tag: quoted(token, ',"') + f",{tag}", ","),
    "bare CSV": conll(lambda token, tag: f"{token}, {tag}"),
    "semicolons": "token;NER tag\n" + conll(lambda token, tag: quoted(token, ';"') + f";{tag}", ";"),
    "all quoted": conll(lambda token, tag: f'{quoted(token, token)},"{tag}"', '"",""'),
    "Excel text": ("Token\tTag\n" + conll(lambda token, tag: quoted(token, ',"') + f"\t{tag}", "\t")).encode("utf-16"),
    "spaced header": "word label\n" + conll(),
    "tags first": "Tag\tToken\n" + conll(lambda token, tag: f"{tag}\t{token}"),
    "more columns": "句,字,标注,备注\n" + conll(lambda token, tag: "," + quoted(token, ',"') + f',{tag},"a,b"', ",,,"),
    "GBK": conll().encode("gbk"),
}


@pytest.mark.parametrize("form", CONLL)
def test_conll_as_people_save_it(read, form):
    assert read(CONLL[form]) == EXPECTED


def test_conll_in_a_workbook_or_compressed(read, tmp_path):
    book = openpyxl.Workbook()
    for row in [("字", "标签"), *ROWS[0], (), (1, "O"), *ROWS[1][1:]]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert read((tmp_path / "book.xlsx").read_bytes(), "gold.xlsx") == EXPECTED
    assert read(gzip.compress(conll().encode()), "gold.conll.gz") == EXPECTED


@pytest.mark.parametrize(
    "tags",
    [
        "B-A I-A I-A B-A O B-B B-A I-A",
        "I-A I-A I-A B-A O I-B I-A I-A",
        "B-A I-A E-A S-A O S-B B-A E-A",
        "B-A M-A E-A S-A 0 S-B B-A E-A",
        "B-A I-A L-A U-A O U-B B-A L-A",
        "B-A I-A E-A E-A S-O B-B M-A E-A",
    ],
)
def test_tag_schemes(read, tags):
    content = "\n".join(f"{token} {tag}" for token, tag in zip("甲乙丙丁戊己庚辛", tags.split(), strict=True))
    assert read(content) == [("甲乙丙丁戊己庚辛", [(0, 3, "A"), (3, 4, "A"), (5, 6, "B"), (6, 8, "A")])]


@pytest.mark.parametrize(
    ("content", "text", "span"),
    [
        ("  O\n\u3000 O\n\xa0 O\n松 S-PLANT", " \u3000\xa0松", (3, 4)),
        ("[ O\n松 B-PLANT\n] O", "[松]", (1, 2)),
        ("1 m O\n\n2 m O\n松 n B-PLANT", "2松", (1, 2)),
        ("In IN O\nScots NN B-PLANT\npine NN I-PLANT", "In Scots pine", (3, 13)),
        ("危害 O\nPinus B-PLANT\nnigra I-PLANT\n林 O", "危害Pinus nigra林", (2, 13)),
    ],
)
def test_tokens(read, content, text, span):
    assert read(content)[-1] == (text, [(*span, "PLANT")])


RECORD = {"text": "🌲油松", "entities": [{"start": 1, "end": 3, "label": "PLANT"}]}
JSON = {
    "lines": json.dumps(RECORD) + "\r\n\r\n",
    "GBK": json.dumps(RECORD, ensure_ascii=False).encode("gb18030"),
    "list": json.dumps([RECORD]),
    "indented list": json.dumps([RECORD], indent=2),
    "indented": json.dumps(RECORD, indent=2),
    "triples": '{"Text": "🌲油松", "Entities": [[1, 3, "植物"], [1, 3, "plant"], [0, 1, "O"]]}',
    "spans": '{"text": "🌲油松", "label": 1, "spans": [{"start": "1", "end": 3.0, "type": "plant", "score": NaN}]}',
}


@pytest.mark.parametrize("name", ["gold.jsonl", "gold.txt"])
@pytest.mark.parametrize("form", JSON)
def test_json_as_people_save_it(read, form, name):
    assert read(JSON[form], name) == [("🌲油松", [(1, 3, "PLANT")])]


def spans(*entities):
    return json.dumps(RECORD) + "\n" + json.dumps({"text": "油松林", "entities": entities})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", ": the file holds no labelled text"),
        ("油 B-A\n松\n", ", line 2: '松' is not a token and a tag"),
        ("油松林发生虫害。\n", ", line 1: .* is not a token and a tag"),
        ("油 B-A\n松 PLANT\n", ", line 2: 'PLANT' is not a tag"),
        ("油 B-A\n松 B-*\n", ", line 2: .* cannot be a type"),
        (spans([1, 4, "A"]), ", line 2: the span 1 to 4 is empty or outside"),
        (spans([-1, 2, "A"]), ", line 2: the span -1 to 2 is empty or outside"),
        (spans([0.5, 2, "A"]), ", line 2: the offset 0.5 is not a whole number"),
        (spans([0, 2, 7]), ", line 2: the type 7 is not a name"),
        (spans([0, 2, "A"], [1, 3, "A"]), ", line 2: the spans '油松' and '松林' overlap"),
        (
            spans({"start": 0, "end": 1, "label": "A", "text": "油松"}),
            ", line 2: the span 0 to 1 holds '油', not '油松'",
        ),
        (spans({"start": 0}), ", line 2: this is not a labelled document"),
        (spans()[:-3], ", line 2: .* not valid JSON"),
        ('{"text": "油松"}', ", line 1: this is not a labelled document"),
        ('{"text": 1, "entities": []}', ", line 1: the text is not a string"),
        ('{"text": "\\ud83c", "entities": []}', ", line 1: the text holds half of a surrogate pair"),
        (json.dumps([RECORD, {}]), ", line 1: record 2: "),
        ('{"a":' * 100_000, ", line 1: .* not valid JSON"),
    ],
    ids=lambda value: ascii(value[-25:]),
)
def test_faults_are_named_with_their_line(read, content, message):
    with pytest.raises(UserError, match=f"gold.conll{message}"):
        read(content)


TASK = {"data": {"text": "🌲油松"}, "annotations": [{"result": [{"value": {"start": 1, "end": 3, "labels": ["A"]}}]}]}
WHOLE = [conll(), CONLL["Excel CSV"], spans([0, 2, "A"]), json.dumps([TASK]), '{"text":"🌲松","label":[[2,3,"A"]]}']
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | st.floats() | st.sampled_from(["", "A", "\ud83c", 10**400]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["text", "start", "result"]), inner),
    max_leaves=4,
)


def imports_or_is_refused(content, folder):
    (folder / "damaged").write_bytes(content)
    try:
        documents = list(weaklabel.read_labelled(folder / "damaged", unreviewed=True))
    except UserError as error:
        assert error.path == folder / "damaged"
    else:
        assert all(e.text == d.text[e.start : e.end] != "" for d in documents for e in d.entities)


@settings(max_examples=400)
@given(st.sampled_from(WHOLE), st.data())
def test_damaged_bytes_end_in_no_traceback(tmp_path, whole, data):
    content = bytearray(whole.encode())
    for _ in range(data.draw(st.integers(1, 3))):
        place = data.draw(st.integers(0, len(content)))
        marks = st.sampled_from([bytes([byte]) for byte in b'"[]{},:\n\t -9e'])
        content[place : place + data.draw(st.integers(0, 8))] = data.draw(st.binary(max_size=3) | marks)
    imports_or_is_refused(content, tmp_path)


@settings(max_examples=300)
@given(st.sampled_from([json.dumps(RECORD), *WHOLE[3:]]), JSON_VALUES, st.data())
def test_a_wrong_value_anywhere_ends_in_no_traceback(tmp_path, whole, value, data):
    inner = record = json.loads(whole)
    while True:
        key = data.draw(st.sampled_from(list(inner) if isinstance(inner, dict) else range(len(inner))))
        if not isinstance(inner[key], dict | list) or data.draw(st.integers(0, 3)) == 3:
            break
        inner = inner[key]
    inner[key] = value
    imports_or_is_refused(json.dumps(record).encode(), tmp_path)


@pytest.mark.parametrize(("flag", "outside"), [("--partial", "*"), ("--complete", "O")])
def test_import_fills_the_rest_as_asked(cli, flag, outside):
    Path("gold.jsonl").write_text('{"text": "7d後見松。晴", "entities": [[4, 5, "plant"]]}', encoding="utf-8")
    assert "(PLANT 1)" in cli("import", "gold.jsonl", flag).err
    [batch] = LatticeFile().batches()
    assert batch["normalized"].to_pylist() == ["7天后见松。", "晴"]
    assert batch["allowed"].to_pylist() == [[outside] * 4 + ["B-PLANT", outside], [outside]]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("import gold.conll", "either --partial"),
        ("import gold.conll --partial --complete", "either --partial"),
        ("import gold.conll --partial -o gold.conll", "also an input"),
        ("import missing.conll --partial", "missing.conll: no such file"),
        ("import export.zip --partial", "Unpack it"),
        ("import many.conll --partial", f"the limit is {limits.MAX_TYPES}"),
        ("export gold.conll --format xml", "there is no format 'xml'"),
    ],
)
def test_mistakes_in_commands(cli, command, message):
    Path("gold.conll").write_text(conll(), encoding="utf-8")
    Path("many.conll").write_text("".join(f"a B-T{n}\n" for n in range(limits.MAX_TYPES + 1)), encoding="utf-8")
    assert message in cli(*command.split(), fails=True).err
    assert sorted(path.name for path in Path().iterdir()) == ["gold.conll", "many.conll"]


def test_conll_survives_import_and_export(cli, read):
    Path("in.conll").write_text(conll(), encoding="utf-8")
    cli("import", "in.conll", "--complete")
    exported = cli("export", "--format", "conll").out
    assert exported == conll(lambda token, tag: f"{token}\t{tag}") + "\n"
    assert read(exported) == EXPECTED


@given(st.data())
def test_any_spans_survive_import_and_export(tmp_path, labelled_texts, data):
    records, complete = data.draw(labelled_texts), data.draw(st.booleans())
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    path = weaklabel.import_labels(tmp_path / "in.jsonl", tmp_path / "lattices.parquet", complete=complete).path
    weaklabel.export(path, tmp_path / "out.jsonl")
    for entity in (entity for record in records for entity in record["entities"] if entity["text"].strip()):
        entity["start"] += len(entity["text"]) - len(entity["text"].lstrip())
        entity["text"] = entity["text"].strip()
        entity["end"] = entity["start"] + len(entity["text"])
    assert list(map(json.loads, (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines())) == records

    tags = LabelSet(("A", "B")).tags
    legal = legal_transitions(tags)
    for allowed in next(LatticeFile(path).batches())["allowed"].to_pylist():
        states = [len(tags), *(tags.index(value.replace("*", "O")) for value in allowed), len(tags)]
        assert legal[states[:-1], states[1:]].all()
