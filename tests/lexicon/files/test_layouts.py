"""Word lists in the shapes that people keep them in."""

import json
import logging
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import weaklabel
from weaklabel import UserError
from weaklabel.lexicon.files.sources import dictionary_files
from weaklabel.lexicon.types import REJECTED

PESTS = [("褐飞虱", "PEST", ""), ("二化螟", "PEST", ""), ("蚜虫", "PEST", "")]


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO, "weaklabel")


def entries(dictionaries, encoding=None):
    return [entry[:3] for file in dictionary_files(dictionaries) for entry in file.entries(encoding)]


def read(text, spec="PEST=d.txt"):
    Path(spec.split("=")[-1]).write_text(text, "utf-8")
    return entries(spec)


@pytest.mark.parametrize(
    "text",
    [
        "序号,寄主名称,害虫名称\n1,水稻,褐飞虱\n2,水稻,二化螟\n3,小麦,蚜虫\n",
        "Host,Pest\n水稻,褐飞虱\n水稻,二化螟\n小麦,蚜虫\n",
        "序号,名称,序号,名称\n1,褐飞虱,3,蚜虫\n2,二化螟,,\n",
        "褐飞虱\tPEST\n二化螟\tPEST\nterm\ttype\n蚜虫\tPEST\n",
        "term\ttype\n褐飞虱\tPEST\n二化螟\tPEST\n类型\t名称\n害虫\t蚜虫\n",
        "褐飞虱\n二化螟\n名称\n蚜虫\n",
        "害虫\n褐飞虱\n二化螟\n蚜虫\n",
        "一、寄主\n水稻\n【害虫】\n褐飞虱\n二化螟\n蚜虫\n",
        "害虫：褐飞虱、二化螟、蚜虫\n",
        "褐飞虱，二化螟，蚜虫\n",
        "褐飞虱、二化螟、蚜虫。",
        "1. 褐飞虱\n二化螟；\n（3）蚜　虫\n",
        "1 褐飞虱\n2 二化螟\n3 蚜虫\n",
        "1\t褐飞虱\n2\t二化螟\n3\t蚜虫\n",
        "褐飞虱 120 n\n二化螟 3 nz\n蚜虫: 9\n",
        "褐飞虱\t120\tn\n二化螟\t3\tn\n蚜虫\t9\tn\n",
        "褐飞虱\tPEST\t120\n二化螟\tPEST\t3\n蚜虫\tPEST\t9\n",
        "褐飞虱 PEST\n二化螟 PEST\n蚜虫 PEST\n",
        "名称,类型,标准名,别名\n褐飞虱,害虫,/,无\n二化螟,同上,N/A,-\n—,,,\n蚜虫,/,—,NA\n",
        "表1 常见害虫\n褐飞虱\n二化螟\n蚜虫\n",
        "2021 survey report\n\n褐飞虱\tPEST\n二化螟\tPEST\n蚜虫\tPEST\n",
        "我的资料\n褐飞虱\tPEST\n二化螟\tPEST\n蚜虫\tPEST\n",
        "```csv\n名称,类型\n褐飞虱,害虫。\n二化螟,害虫\n蚜虫,害虫\n```\n",
        "| 名称 | 类型 |\n| :--- | :---: |\n| 褐飞虱 | 害虫 |\n| 二化螟 | 害虫 |\n| 蚜虫 | 害虫 |\n",
        "名称,数量\n褐飞虱,3\n二化螟,1\n蚜虫,4\n合计,8\n",
        "序号,名称,数量\n1,褐飞虱,3\n2,二化螟,1\n3,蚜虫,4\nTotal:,,8\n",
    ],
    ids=range(26),
)
def test_one_list_in_many_shapes(text):
    assert read(text) == PESTS
    assert [term[:3] for term in weaklabel.build_dictionary("PEST=d.txt").terms] == PESTS


def test_each_name_column_has_the_type_that_it_names(caplog):
    found = read("寄主名称,害虫名称,分布\n水稻,褐飞虱,南方\n", "d.csv")
    assert found == [("水稻", "PLANT", ""), ("褐飞虱", "PEST", "")]
    assert "not read: '分布'" in caplog.text


def test_several_alias_columns():
    found = read("名称,别名1,别名2\n褐飞虱,褐稻虱,稻褐飞虱\n")
    assert found == [PESTS[0], ("褐稻虱", "PEST", "褐飞虱"), ("稻褐飞虱", "PEST", "褐飞虱")]


@pytest.mark.parametrize("text", ["水稻,褐飞虱\n小麦,蚜虫\n", "寄主名称,对象\n水稻,蚜虫\n", "名称,中文名\n甲虫,蚜虫\n"])
def test_doubt_about_the_column_is_refused(text):
    with pytest.raises(UserError, match="--column"):
        read(text, "PEST=d.csv")


def test_type_first_with_any_type_names():
    found = read("Survey\nChemical\taspirin\nGene\tp53\nChemical\t1,2-DMH\n", "d.txt")
    assert found == [("aspirin", "CHEMICAL", ""), ("p53", "GENE", ""), ("1,2-DMH", "CHEMICAL", "")]
    assert read("Apple\tORG\nApple\tFOOD\n", "d.txt") == [("Apple", "ORG", ""), ("Apple", "FOOD", "")]


@pytest.mark.parametrize(
    "rows",
    [
        [("aspirin", "Chemical"), ("p53", "Gene")],
        [("张三", "PER"), ("IBM", "ORG")],
        [("张三", "人名"), ("北京", "地名")],
        [("aspirin", "drug")],
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_usual_type_names_show_their_column(rows, order, caplog):
    found = read("".join("\t".join(row[::order]) + "\n" for row in rows), "d.txt")
    assert found == [(term, kind.upper(), "") for term, kind in rows]
    assert "if that is wrong" not in caplog.text


@pytest.mark.parametrize(
    ("text", "first", "message"),
    [
        ("Tool\thammer\nMetal\tiron\n", ("Tool", "HAMMER", ""), "type, so 'hammer' is that of 'Tool'"),
        ("蚜虫\tPEST\t已核对\n油松\tPLANT\n", ("蚜虫", "PEST", "已核对"), "canonical name, so '已核对'"),
        ("腻虫\tPEST\t蚜虫\n蚜虫\tPEST\n", ("腻虫", "PEST", "蚜虫"), None),
        ("drug\tCHEM\ngene\tBIO\n", ("drug", "CHEM", ""), None),
        ("油松\tPLANT\ntotal\tPEST\n", ("油松", "PLANT", ""), None),
    ],
)
def test_a_role_that_only_its_position_gives_a_column_is_reported(text, first, message, caplog):
    found = read(text, "d.txt")
    assert (found[0], len(found)) == (first, 2)
    assert message in caplog.text if message else not caplog.text


@pytest.mark.parametrize("name", ["Read me", "填写说明"])
def test_a_sheet_of_notes_beside_a_list_with_no_header(name, caplog):
    book = openpyxl.Workbook()
    for term, _, _ in PESTS:
        book.active.append([term])
    book.create_sheet(name, 0).append(["Exported last spring"])
    book.save("pests.xlsx")
    assert entries("pests.xlsx") == PESTS
    assert f"sheet {name!r}" in caplog.text


@pytest.mark.parametrize("count", ["1200", "1,200", "1.200", "1 200", "1\xa0200", "1200.0"])
def test_a_count_with_separated_thousands_is_not_rare(count):
    Path("pests.tsv").write_text(f"名称\t词频\n蚜虫\t{count}\n二化螟\t0.500\n", "utf-8")
    assert [term.term for term in weaklabel.build_dictionary("pests.tsv", min_count=100).terms] == ["蚜虫"]


@pytest.mark.parametrize(
    "terms",
    [
        ["leukemia, acute myeloid", "anemia, hemolytic"],
        ["Leukemia, Acute", "Leukemia, Chronic", "Asthma"],
        ["1. FC Köln", "2.4-D丁酯", "Acme Inc.", "你好 再见", "NA", "name"],
        ["Dutch elm disease", "pine wilt disease"],
    ],
)
def test_terms_that_stay_as_they_are(terms):
    assert [entry[0] for entry in read("\n".join(terms), "X=d.txt")] == terms


def test_spacy_patterns(caplog):
    patterns = [
        "褐飞虱",
        [{"ORTH": "二化"}, {"ORTH": "螟"}],
        [{"LOWER": "pine", "OP": "?"}, {"lower": {"IN": ["moth", "sawyer"]}}],
        [{"POS": "NOUN"}],
    ]
    found = read("\n".join(json.dumps({"label": "PEST", "pattern": pattern}) for pattern in patterns), "p.jsonl")
    assert [entry[0] for entry in found] == ["褐飞虱", "二化螟", "pine moth", "pine sawyer", "moth", "sawyer"]
    assert "line 4: token patterns" in caplog.text


@pytest.mark.parametrize("saved", ["utf-8", "utf-16", "gbk"])
def test_the_encoding_of_the_corpus_garbles_no_list(saved):
    Path("pests.txt").write_text("褐飞虱\n二化螟\n蚜虫\n", saved)
    assert entries("pests.txt", "gb18030") == PESTS


def test_a_formula_with_no_value():
    book = openpyxl.Workbook()
    for row in [["序号", "名称"], ["=ROW()", "蚜虫"], ["=ROW()", "=B2"]]:
        book.active.append(row)
    book.save("pests.xlsx")
    with pytest.raises(UserError, match=r"line 3: .*formula"):
        entries("pests.xlsx")


@pytest.mark.parametrize(
    "value",
    [
        {"PEST": ["褐飞虱", "二化螟", "蚜虫"]},
        {"褐飞虱": "PEST", "二化螟": "pest", "蚜虫": "害虫"},
        pd.DataFrame({"类型": "PEST", "名称": ["褐飞虱", "二化螟", "蚜虫"], "canonical": None}),
        pd.DataFrame([entry[:2] for entry in PESTS]),
        pd.Series(["褐飞虱", None, "二化螟", "蚜虫"], name="PEST"),
        pd.Series({"褐飞虱": "PEST", "二化螟": "PEST", "蚜虫": "PEST"}),
    ],
    ids=range(6),
)
def test_dictionaries_in_memory(value):
    Path("plants.txt").write_text("水稻\n", "utf-8")
    assert entries(value) == PESTS
    assert entries([value, "plants.txt"]) == [*PESTS, ("水稻", "PLANT", "")]
    assert len(weaklabel.build_dictionary(value, "d.tsv").terms) == 3
    assert weaklabel.annotate(weaklabel.Corpus.from_texts(["有蚜虫"]), value).entities


@pytest.mark.parametrize(
    "value",
    [["褐飞虱", "蚜虫"], [("蚜虫", "PEST")], {"PEST": "蚜虫"}, {"蚜虫": ["PEST"]}, pd.Series(["蚜虫"])],
    ids=range(5),
)
def test_other_shapes_are_shown_the_dict_form(value):
    with pytest.raises(UserError, match=r'\{"PEST": '):
        entries(value)


def test_a_stored_name_shows_no_outside_folder(tmp_path):
    given = [f"PEST={tmp_path}/lists/a.tsv", tmp_path.parent / "b.tsv", "../c.tsv", "builtin:pests"]
    assert [file.spec for file in dictionary_files(given)] == ["PEST=lists/a.tsv", "b.tsv", "c.tsv", "builtin:pests"]


def test_a_rejection_is_carried_through_build_and_check():
    expected = [("桃、杏", REJECTED, ""), ("蚜虫，", REJECTED, ""), PESTS[0]]
    assert read("term\ttype\tkeep\n桃、杏\tPLANT\tno\n蚜虫，\tPEST\tno\n褐飞虱\tPEST\tyes\n", "d.tsv") == expected
    weaklabel.build_dictionary("d.tsv", "built.tsv")
    assert entries("built.tsv") == expected
    assert weaklabel.check_dictionaries(["built.tsv", {"桃、杏": "PLANT"}]) == []


def test_outputs_of_build(capsys):
    weaklabel.build_dictionary({"蚜虫": "PEST"}, Path("-"))
    assert "蚜虫\tPEST" in capsys.readouterr().out
    with pytest.raises(UserError, match=r"\.tsv"):
        weaklabel.build_dictionary({"蚜虫": "PEST"}, "d.parquet")
    assert not list(Path().iterdir())
