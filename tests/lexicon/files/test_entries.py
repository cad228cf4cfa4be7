import subprocess
import sys

import openpyxl
import pytest

from weaklabel.errors import UserError
from weaklabel.lexicon.files.entries import read_entries
from weaklabel.lexicon.types import REJECTED, type_name

CLEAN = [("褐飞虱", "PEST", ""), ("褐稻虱", "PEST", "褐飞虱"), ("水稻", "PLANT", ""), ("松土", "O", "")]


@pytest.fixture
def entries(tmp_path):
    def read(text, name="words.txt", type=None, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return [entry[:3] for entry in read_entries(tmp_path / name, type)]

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("name", ["words.txt", "words.csv", "words.tsv"])
@pytest.mark.parametrize(
    "text",
    [
        "褐飞虱\tPEST\n褐稻虱\tPEST\t褐飞虱\n水稻\tPLANT\n松土\tO\n",
        "# 2024\n 褐飞虱 , pest\n\n褐稻虱,Pests,褐飞虱\n,,\n水稻\u3000,植物\n松土,o",
        "Term;Type;Canonical\n褐飞虱;PEST;\n褐稻虱;PEST;褐飞虱\n水稻;PLANT;\n松土;O;\n",
        "病虫资料,,,\n,,,\n序号,类型,名称,标准名\n1,害虫,褐飞虱,\n2,害虫,褐稻虱,褐飞虱\n3,作物,水稻,\n4,O,松土,\n",
        "名称，类型，别名\n褐飞虱，害虫，褐稻虱\n水稻，植物，无\n松土，O\n",
        "害虫名录\n褐飞虱,PEST\n褐稻虱,PEST,褐飞虱\n水稻,PLANT\n松土,O\n",
        "PEST,褐飞虱\nPEST,褐稻虱,褐飞虱\nPLANT,水稻\nO,松土\n",
    ],
    ids=range(7),
)
def test_files_as_people_save_them(entries, text, name, encoding, caplog):
    assert entries(text, name, encoding=encoding) == CLEAN
    assert not [record for record in caplog.records if record.levelname != "INFO"]


def test_big5(entries):
    assert entries("名稱,類型\n褐飛蝨,害蟲\n馬尾松,樹種\n", encoding="big5") == [
        ("褐飛蝨", "PEST", ""),
        ("馬尾松", "PLANT", ""),
    ]


def test_the_type_comes_from_the_option_the_row_or_the_name(entries):
    assert entries("NA\n0107\n", "code.txt") == [("NA", "CODE", ""), ("0107", "CODE", "")]
    assert entries("蚜虫\n", "害虫.txt") == [("蚜虫", "PEST", "")]
    assert entries("松\tPLANT\n松土\tO\n", type="tree") == [("松", "TREE", ""), ("松土", "O", "")]
    assert entries("蚜虫\t120\n天牛\t0\n", type="pest") == [("蚜虫", "PEST", ""), ("天牛", "PEST", "")]
    assert type_name(" Ｎatural enemy ") == "ENEMY"


def test_a_column_for_each_type(entries):
    found = entries("害虫,植物\n蚜虫,水稻\n,小麦\n", "a.csv")
    assert found == [("蚜虫", "PEST", ""), ("水稻", "PLANT", ""), ("小麦", "PLANT", "")]


def test_a_sheet_for_each_type(tmp_path):
    book = openpyxl.Workbook()
    for title, term in [("害虫", "蚜虫"), ("TREE", "油松")]:
        book.create_sheet(title).append([term])
    book.save(tmp_path / "a.xlsx")
    assert [entry[:2] for entry in read_entries(tmp_path / "a.xlsx")] == [("蚜虫", "PEST"), ("油松", "TREE")]


def test_a_row_can_be_rejected(entries):
    found = entries("term,type,keep\n蚜虫,PEST,\n幼虫,PEST,否\n天牛,PEST,?\n'-甲,PEST,Yes\n")
    assert found == [("蚜虫", "PEST", ""), ("幼虫", REJECTED, ""), ("-甲", "PEST", "")]


@pytest.mark.parametrize(
    ("text", "warning"),
    [("天牛\n褐飞虱（褐稻虱）\n", "line 2: '褐飞虱（褐稻虱）'"), ("油松\n蚜虫\tPEST\n", "line 1: '油松' has no type")],
)
def test_doubtful_rows_are_pointed_out(entries, caplog, text, warning):
    entries(text)
    assert warning in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("term\ttype\n", "no terms"),
        ("蚜虫\t120\n", "line 1: '120' is not a type"),
        ("吡虫啉,PESTICIDE\n2,4-滴,PESTICIDE\n", "line 2: .*Put quotes"),
        ("松\tPLANT\n松土\t0\n", "line 2: .*letter O"),
        ("蚜虫\tPEST\n\tPEST\n", "line 2: the row has no term"),
        ("蚜虫\tA|B\n", "line 1: .*cannot be a type"),
        ("蚜虫 120\n天牛（星天牛）\n", "line 1: .*dict build"),
        ("甲,乙,类型\n蚜虫,天牛,PEST\n", "which column"),
        ("term,keep\n蚜虫,maybe\n", "line 2: .*yes, no"),
        ("虫" * 201, "limit of 200"),
    ],
    ids=range(10),
)
def test_mistakes(entries, text, message):
    with pytest.raises(UserError, match=message):
        entries(text)


def test_reading_needs_no_heavy_library():
    code = (
        "import sys; from weaklabel.lexicon.labeller import Labeller; Labeller.load();"
        "print(*{'pandas', 'jieba', 'torch', 'openpyxl'} & set(sys.modules))"
    )
    assert not subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip()
