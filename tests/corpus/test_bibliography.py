import pytest

from weaklabel import Corpus
from weaklabel.io.table_writing import write_rows

RECORDS = [("褐飞虱的防治", "水稻受害严重。", "2020"), ("松墨天牛研究", "传播松材线虫。", "2021")]
TEXTS = [f"{title}\n{abstract}" for title, abstract, _ in RECORDS]
STYLES = {
    "RefWorks": "RT Journal Article\nSR 1\nA1 杨梅;白杨;\nT1 {}\nAB {}\nYR {}\nvo 3\nLA 中文;\nDS CNKI\n\n",
    "EndNote": "%0 Journal Article\n%A 杨梅\n%+ 林业大学;\n%T {}\n%X {}\n%D {}\n%W CNKI\n\n",
    "NoteExpress": "{{Reference Type}}: Thesis\n{{Title}}: {}\n{{Author}}: 杨梅;\n{{Abstract}}: {}\n{{Year}}: {}\n\n",
    "E-Study": "DataType: 1\nTitle-题名: {}\nAuthor-作者: 杨梅;\nSummary-摘要: {}\nYear-年: {}\nPeriod-期: 07\n",
    "custom": "SrcDatabase-来源库:  期刊\nTitle-题名:  {}\nSummary-摘要:  {}\nDOI-DOI: 1\nYear-年: {}\n\n",
    "RIS": "TY  - JOUR\nAU  - 杨梅\nTI  - {}\nAB  - {}\nPY  - {}\nER  - \n\n",
}
HEADER = ["SrcDatabase-来源库", "Title-题名", "Author-作者", "Summary-摘要", "Year-年"]
TABLE = [["期刊", title, "杨梅;", abstract, year] for title, abstract, year in RECORDS]


def column(name, *sources):
    return [value for batch in Corpus(sources, keep=["year", "年"]).batches() for value in batch[name].to_pylist()]


def export(style, records=RECORDS):
    return "".join(STYLES[style].format(*record) for record in records)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("encoding", "space"), [("utf-8-sig", " "), ("gbk", " "), ("utf-8", "\xa0")])
def test_tagged_text_gives_titles_and_abstracts(tmp_path, style, encoding, space):
    (path := tmp_path / "CNKI.txt").write_text(export(style).replace(" ", space), encoding, newline="\r\n")
    assert column("text", path) == TEXTS
    assert column("year", path) == ["2020", "2021"]


def test_a_wrapped_abstract_and_a_missing_one(tmp_path):
    text = "%0 Thesis\n%T 甲\n%X 第一行\n第二行\n%+ 林业大学\n植保学院\n\n%0 Thesis\n%T 乙\n"
    (path := tmp_path / "CNKI.txt").write_text(text, "utf-8")
    assert column("text", path) == ["甲\n第一行\n第二行", "乙"]


@pytest.mark.parametrize("name", ["CNKI.xlsx", "CNKI.csv"])
def test_spreadsheets_with_a_header_for_each_kind_of_record(tmp_path, name):
    write_rows(tmp_path / name, [HEADER, TABLE[0], HEADER[::-1], TABLE[1][::-1]])
    assert column("text", tmp_path / name) == TEXTS


def test_a_web_page_named_xls(tmp_path):
    rows = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in [HEADER, *TABLE])
    (path := tmp_path / "CNKI.xls").write_text(f"<html><meta charset=utf-8><table>{rows}</table></html>", "utf-8-sig")
    assert column("text", path) == TEXTS


def test_chinese_headings_alone(tmp_path):
    write_rows(tmp_path / "a.csv", [["来源库", "篇名", "作者", "摘要", "year-年"], *TABLE])
    assert column("text", tmp_path / "a.csv") == TEXTS


def test_duplicates_across_files_are_read_once_and_reported(tmp_path, caplog):
    (tmp_path / "a.txt").write_text(export("RefWorks"), "utf-8")
    (tmp_path / "b.txt").write_text(export("EndNote", RECORDS[:1]), "utf-8")
    assert column("text", tmp_path) == TEXTS
    assert "1 (b.txt:1 repeats a.txt:1)" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "\nPMID- 1\nDP  - 2020\nTI  - Pine wood\n      nematode.\nAB  - It kills\n      US - trees.\nAU  - Pine A\n",
        "FN Web of Science\nVR 1.0\nPT J\nAU Pine, A\n   Oak, B\nTI Pine wood\n   nematode.\n"
        "AB It kills\n   US - trees.\nPY 2020\nER\n\nEF\n",
        "Provider: A\nDatabase: B\nContent: C\n\nTY  - JOUR\nTI  - Pine wood nematode.\n"
        "AB  - It kills US - trees.\nN2  - It kills US - trees.\nPY  - 2020\nER  - \n",
        "PT\tAU\tTI\tAB\tyear-年\nJ\tPine, A\tPine wood nematode.\tIt kills US - trees.\t2020\t\n",
        "Authors\tArticle Title\tAbstract\tyear-年\nPine, A\tPine wood nematode.\tIt kills US - trees.\t2020\n",
    ],
    ids=["PubMed", "Web of Science", "RIS", "tabs", "spreadsheet"],
)
def test_english_exports(tmp_path, text):
    (path := tmp_path / "saved.txt").write_text(text, "utf-8")
    assert column("text", path) == ["Pine wood nematode.\nIt kills US - trees."]
    assert column("year", path) == ["2020"]
