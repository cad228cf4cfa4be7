import contextlib
import gzip
import io
import json
import random

import openpyxl
import pandas as pd
import pytest

from weaklabel import Corpus, UserError
from weaklabel.api.build_dictionary import build_dictionary
from weaklabel.io.table_writing import write_rows
from weaklabel.lexicon.files.entries import read_entries

ROWS = [{"id": "007", "text": "用吡虫啉,防治褐飞虱。"}, {"id": "NA", "text": '松墨天牛\n传播"线虫"。'}]
CSV = 'id,text\n007,"用吡虫啉,防治褐飞虱。"\nNA,"松墨天牛\n传播""线虫""。"\n'


def read(*sources, **options):
    return [row for batch in Corpus(sources, **options).batches() for row in batch.to_pylist()]


def save(path):
    if path.suffix == ".parquet":
        pd.DataFrame(ROWS).to_parquet(path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    elif path.suffix == ".gz":
        path.write_bytes(gzip.compress(CSV.encode()))
    else:
        write_rows(path, [["id", "text"], *(list(row.values()) for row in ROWS)])
    return path


NAMES = ["a.csv", "a.tsv", "a.txt", "a.xlsx", "a.jsonl", "a.parquet", "A.CSV.gz"]


@pytest.mark.parametrize("name", NAMES)
def test_formats(tmp_path, name):
    assert read(save(tmp_path / name)) == ROWS


@pytest.mark.parametrize(
    "text",
    [
        CSV.replace("id,text", "编号,文本"),
        CSV.replace("id,text", " ID , Text "),
        CSV.replace("id,", "id;").replace("007,", "007;").replace("NA,", "NA;"),
        "2024年摘要,\n,\n" + CSV + ",\n\n",
        CSV.replace("\nNA", "\nid,text\nNA"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_tables_as_people_save_them(tmp_path, text, encoding):
    (path := tmp_path / "a.csv").write_text(text, encoding, newline="\r\n")
    assert read(path) == ROWS


def test_plain_text_has_a_document_for_each_filled_line(tmp_path):
    (path := tmp_path / "a.txt").write_text(" 甲\u2028乙\n\n \n丙\t丁", "utf-8")
    assert read(path) == [{"id": "a.txt:1", "text": " 甲\u2028乙"}, {"id": "a.txt:4", "text": "丙\t丁"}]


def test_a_folder_is_read_in_order_and_once(tmp_path, caplog):
    (tmp_path / "sub").mkdir()
    for name in ["sub/c.txt", "b.txt", "a.txt", ".hidden.txt", "~$lock.xlsx", "photo.jpg"]:
        (tmp_path / name).write_text(name)
    assert [row["id"] for row in read(tmp_path, tmp_path / "a.txt")] == ["a.txt:1", "b.txt:1", "sub/c.txt:1"]
    assert "photo.jpg" in caplog.text


@pytest.mark.parametrize(("data", "text"), [("水稻\n", "水稻"), ('{"text": "水稻"}\n', "水稻")])
def test_standard_input(monkeypatch, data, text):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data.encode())))
    assert read("-") == [{"id": "stdin:1", "text": text}]


def test_a_chosen_column_and_kept_ones(tmp_path):
    (path := tmp_path / "a.csv").write_text("年份,描述\n2020,水稻\n", "utf-8")
    assert read(path, text_column="描述", keep=["年份"]) == [{"id": "a.csv:2", "text": "水稻", "年份": "2020"}]
    with pytest.raises(UserError, match=r"'年份', '描述'.*--text-column"):
        read(path)


def test_texts_in_memory():
    frame = pd.DataFrame({"id": [1, None], "text": ["水稻", None]})
    assert next(Corpus.of(frame).batches()).to_pydict() == {"id": ["1", "text:2"], "text": ["水稻", ""]}
    assert [len(batch) for batch in Corpus.from_texts(["甲乙丙"] * 5).batches(8)] == [2, 2, 1]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", b" \n", "empty"),
        ("a.csv", b"id,text\n1,a,b\n", "line 2: the row has 3 cells"),
        ("a.jsonl", b'{"text": "a"}\n{"text":\n', "line 2: this is not a JSON object"),
        ("a.jsonl", b'{"text": "\\ud800"}\n', "line 1: .*damaged character"),
        ("a.jsonl", b"[" * 100_000, "not a JSON object"),
        ("a.docx", b"PK\x03\x04", "not text"),
    ],
    ids=range(6),
)
def test_mistakes(tmp_path, name, data, message):
    (path := tmp_path / name).write_bytes(data)
    with pytest.raises(UserError, match=message):
        read(path)


def test_refused_rows_can_be_set_aside(tmp_path):
    (path := tmp_path / "a.jsonl").write_bytes(b'{"text": "a"}\nbroken\n{"text": "\xff"}\n{"text": "b"}\n')
    refused = []
    rows = read(path, encoding="utf-8", on_bad=lambda error, raw: refused.append(error.line))
    assert [row["text"] for row in rows] == ["a", "b"]
    assert refused == [2, 3]


@pytest.mark.parametrize("name", NAMES)
def test_damaged_bytes_give_a_result_or_a_message(tmp_path, name):
    path, generator = save(tmp_path / name), random.Random(0)
    whole, refusals = path.read_bytes(), 0
    for _ in range(25):
        start = generator.randrange(len(whole))
        path.write_bytes(whole[:start] + generator.randbytes(3) + whole[start + generator.choice([0, 3, 10**6]) :])
        for reader in (read_entries, build_dictionary):
            with contextlib.suppress(UserError):
                reader(path)
        try:
            read(path)
        except UserError as error:
            assert name in str(error)
            refusals += 1
    assert refusals


def test_files_that_share_a_name_get_short_distinct_ids(tmp_path):
    paths = [tmp_path / folder / "a.txt" for folder in ["2023", "x/2024", "y/2024"]]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.write_text("水稻", "utf-8")
    assert [row["id"] for row in read(*paths)] == ["2023/a.txt:1", "2024/a.txt:1", "2024/a.txt#2:1"]


@pytest.mark.parametrize(
    ("name", "text", "column"),
    [
        ("a.csv", "题名,摘要,正文\n甲,乙,丙\n", None),
        ("a.jsonl", '{"abstract": "a", "full_text": "b"}', None),
        ("a.txt", "1\t油松\t这里有侧柏。\n", "sentence"),
    ],
)
def test_doubt_about_the_text_column_is_refused(tmp_path, name, text, column):
    (path := tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(UserError, match="--text-column"):
        read(path, text_column=column)


def test_rows_above_the_header_of_a_joined_file(tmp_path):
    (path := tmp_path / "a.txt").write_text("摘要汇总\n1,水稻\nid,text\n2,小麦\n", "utf-8")
    assert read(path) == [{"id": "1", "text": "水稻"}, {"id": "2", "text": "小麦"}]


def test_a_formula_with_no_value_is_no_empty_document(tmp_path):
    book = openpyxl.Workbook()
    for row in [["text", "length"], ["水稻", "=LEN(A2)"], ["=A2", 2]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(UserError, match=r"line 3: .*formula"):
        read(tmp_path / "a.xlsx")


@pytest.mark.parametrize("text", ["LC50<LD50，且比值>5", "a<b and c>d", "P<0.05", "x<y>z"])
def test_comparisons_in_a_web_page_named_xls(tmp_path, text):
    (path := tmp_path / "a.xls").write_text(f"<table><tr><td nowrap>text<tr><td><b>见</b>{text}</td></table>", "utf-8")
    assert [row["text"] for row in read(path)] == [f"见{text}"]


@pytest.mark.parametrize("text", [["油", "松"], {"zh": "油松"}])
def test_a_list_or_a_record_is_no_text(tmp_path, text):
    frame = pd.DataFrame({"text": [text]})
    frame.to_parquet(tmp_path / "c.parquet")
    for corpus in frame, tmp_path / "c.parquet", pd.read_parquet(tmp_path / "c.parquet"):
        with pytest.raises(UserError, match="not a string"):
            list(Corpus.of(corpus).batches())


def test_a_title_that_is_not_read_is_named(tmp_path, caplog):
    caplog.set_level("INFO", "weaklabel")
    pd.DataFrame({"Article Title": ["Pines"], "Abstract": ["They grow."]}).to_parquet(tmp_path / "c.parquet")
    assert next(Corpus.of(tmp_path / "c.parquet").batches())["text"].to_pylist() == ["They grow."]
    assert "not from 'Article Title'" in caplog.text
