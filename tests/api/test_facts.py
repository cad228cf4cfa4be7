"""`weaklabel facts` and its outputs."""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import weaklabel

MATCHING = "--dict", "builtin:all"
HOSTILE = '=1+1</script><img src=x onerror=alert(1)>，"引号"\r蚜虫用乐果\\'
PAPERS = pd.DataFrame(
    {
        "id": ["a", "b", "c", "d"],
        "text": ["水稻纹枯病用井冈霉素。", "水稻的管理。纹枯病用5%井冈霉素水剂每亩150～200毫升。", "天气晴。", HOSTILE],
        "year": ["2023", "2024", "2024", "=2+2"],
    }
)


@pytest.fixture
def papers(cli):
    PAPERS.to_csv("papers.csv", index=False, quoting=csv.QUOTE_ALL)
    return "facts", "papers.csv", *MATCHING, "--keep", "year"


def read_csv(path, **options):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **options))


def test_jsonl_has_a_line_for_each_piece_of_evidence(cli, papers):
    rows = cli(*papers).records()
    assert [(row["id"], row["year"], row["relation"]) for row in rows[:4]] == [
        *[("a", "2023", relation) for relation in ("ATTACKS", "CONTROLS")],
        *[("b", "2024", relation) for relation in ("ATTACKS", "CONTROLS")],
    ]
    expected = {
        "head": "井冈霉素",
        "tail": "水稻纹枯病",
        "tail_text": "纹枯病",
        "dose": "每亩150～200毫升",
        "dose_max": 200,
    }
    assert rows[3].items() >= expected.items()


def test_one_run_writes_tables_that_agree(cli, papers):
    cli(*papers, *(f"--output=f.{suffix}" for suffix in ("jsonl", "xlsx", "csv", "parquet")))
    evidence = [json.loads(line) for line in Path("f.jsonl").read_text("utf-8").splitlines()]
    assert pd.read_parquet("f.parquet")["sentence"].tolist() == [row["sentence"] for row in evidence]
    book = openpyxl.load_workbook("f.xlsx")
    facts, pieces = ([dict(zip(next(s.values), row, strict=True)) for row in list(s.values)[1:]] for s in book)
    assert book.sheetnames == ["Facts", "Evidence"] and pieces[:4] == evidence[:4] and len(pieces) == 5
    summary = [(row["head"], row["documents"], row["year"], row["strength"], row["id"]) for row in facts[:2]]
    assert summary == [("水稻纹枯病", 2, "2023; 2024", None, "a"), ("井冈霉素", 2, "2023; 2024", "5%", "b")]
    assert [row["head"] for row in read_csv("f.csv")] == [row["head"] for row in facts]
    assert facts[2]["year"] == "=2+2" and read_csv("f.csv")[2]["year"] == "'=2+2"
    assert all(cell.data_type != "f" for sheet in book for row in sheet.iter_rows() for cell in row)


def test_graph_tables_have_the_headers_of_neo4j_and_gephi(cli, papers):
    Path("papers.csv").write_text(Path("papers.csv").read_text("utf-8").replace('"year"', '"Source"'), "utf-8")
    assert not cli(*papers[:-1], "Source", "--graph", "graph").out
    nodes = {row["id:ID"]: (row["name"], row[":LABEL"]) for row in read_csv("graph/neo4j-nodes.csv")}
    edges = read_csv("graph/neo4j-relationships.csv")
    first = nodes[edges[0][":START_ID"]], edges[0][":TYPE"], nodes[edges[0][":END_ID"]], edges[0]["documents:long"]
    assert first == (("水稻纹枯病", "DISEASE"), "ATTACKS", ("水稻", "PLANT"), "2")
    assert edges[1]["dose_max:double"] == "200.0"

    labels = {row["Id"]: row["Label"] for row in read_csv("graph/gephi-nodes.csv")}
    last = read_csv("graph/gephi-edges.csv", escapechar="\\")[-1]
    assert (labels[last["Source"]], labels[last["Target"]], last["Type"]) == ("乐果", "蚜虫", "Directed")
    assert last["input_Source"] == "'=2+2" and last["sentence"].endswith("乐果\\")
    for name in ("neo4j-relationships", "gephi-edges"):
        assert len(Path(f"graph/{name}.csv").read_text("utf-8").splitlines()) == len(edges) + 1


def test_the_page_holds_text_as_data_and_loads_nothing(cli, papers):
    Path("hostile.txt").write_text(HOSTILE.replace("\r", ""), "utf-8")
    cli("facts", "hostile.txt", *MATCHING, "-o", "f.html")
    page = Path("f.html").read_text("utf-8")
    assert "<img" not in page and page.count("</script>") == 2 and "default-src 'none'" in page
    assert "innerHTML" not in page
    (fact,) = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])["facts"]
    (pieces,) = fact["examples"][0]["sentences"]
    assert "".join(text for text, _ in pieces) == HOSTILE.replace("\r", "")
    assert [piece for piece in pieces if piece[1]] == [["蚜虫", "PEST"], ["乐果", "PESTICIDE"]]


def test_text_without_facts_gives_empty_outputs(cli):
    Path("c.txt").write_text("天气晴。\n\u200b\n", "utf-8")
    outputs = [f"--output=f.{suffix}" for suffix in ("jsonl", "xlsx", "csv", "parquet", "html")]
    assert "Facts: 0." in cli("facts", "c.txt", *MATCHING, *outputs, "--graph", "graph").err
    assert pd.read_excel("f.xlsx", "Evidence").empty and pd.read_parquet("f.parquet").empty


def test_frames():
    papers = PAPERS.rename(columns={"year": "head"})
    facts = weaklabel.fact_frame(papers, dictionaries="builtin:all", keep="head")
    assert facts[["head", "evidence", "input_head"]].values.tolist()[0] == ["水稻纹枯病", 2, "2023; 2024"]
    evidence = weaklabel.fact_frame(papers, dictionaries="builtin:all", evidence=True)
    assert evidence["id"].tolist() == list("aabbd")


def test_a_model_finds_the_entities_and_lists_go_on_top(cli, sample_model):
    Path("c.txt").write_text("防治褐飞虱可用吡蚜酮或甲乙丙丁。", "utf-8")
    Path("mine.tsv").write_text("甲乙丙丁\tPESTICIDE\t丁剂\n", "utf-8")
    rows = cli("facts", "c.txt", "--model", sample_model, "--dict", "mine.tsv").records()
    assert [(row["head"], row["tail"]) for row in rows] == [("吡蚜酮", "褐飞虱"), ("丁剂", "褐飞虱")]


def test_matching_alone_does_not_import_torch(papers):
    script = "import sys, weaklabel; weaklabel.write_facts('papers.csv', None, 'f.html', dictionaries='builtin:all')"
    subprocess.run([sys.executable, "-c", script + "; assert 'torch' not in sys.modules"], check=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "model"),
        ([*MATCHING, "-o", "f.docx"], ".jsonl, .xlsx"),
        ([*MATCHING, "-o", "papers.csv"], "also an input"),
        ([*MATCHING, "-o", "f.csv", "-o", "./f.csv"], "same file"),
        ([*MATCHING, "--min-score", "0.5"], "apply to a model"),
        (["--dict", "builtin:plants"], "no relation here joins the entity types in use (PLANT)"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_written(cli, papers, options, message):
    assert message in cli("facts", "papers.csv", *options, fails=True).err
    assert [path.name for path in Path().iterdir()] == ["papers.csv"]


def test_earlier_outputs_in_a_corpus_folder_are_not_read(cli):
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("蚜虫用乐果。", "utf-8")
    outputs = [f"--output=texts/f.{suffix}" for suffix in ("jsonl", "xlsx", "csv", "parquet")]
    cli("facts", "texts", *MATCHING, *outputs, "--graph", "texts/graph")
    assert [row["id"] for row in cli("facts", "texts", *MATCHING).records()] == ["a.txt:1"]


def test_a_rerun_replaces_its_outputs_unless_they_were_edited(cli, papers):
    for _ in range(2):
        cli(*papers, "-o", "f.xlsx", "-o", "f.html", "-o", "f.jsonl", "--graph", "graph")
    book = openpyxl.load_workbook("f.xlsx")
    book["Facts"]["A2"] = "checked"
    book.save("f.xlsx")
    assert "has been changed" in cli(*papers, "-o", "f.xlsx", fails=True).err


def test_a_frame_serves_as_the_dictionary(cli):
    terms = pd.DataFrame({"term": ["甲虫", "乙树"], "type": ["PEST", "PLANT"]})
    weaklabel.write_facts(pd.Series(["甲虫为害乙树。"]), output="f.csv", dictionaries=terms)
    assert [(row["head"], row["tail"]) for row in read_csv("f.csv")] == [("甲虫", "乙树")]


def test_the_encoding_applies_to_the_lists_too(cli):
    Path("c.txt").write_text("pulgón attacks maíz", "cp850")
    Path("terms.tsv").write_text("pulgón\tPEST\nmaíz\tPLANT\n", "cp850")
    rows = cli("facts", "c.txt", "--dict", "terms.tsv", "--encoding", "cp850").records()
    assert [(row["head"], row["tail"]) for row in rows] == [("pulgón", "maíz")]
