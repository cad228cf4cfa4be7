from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weaklabel import UserError, build_dictionary
from weaklabel.lexicon.files.entries import read_entries
from weaklabel.lexicon.files.raw_names import parse_cell


@pytest.fixture
def build(tmp_path):
    def run(text, name="pests.txt", **options):
        (tmp_path / name).write_text(text, "utf-8")
        return build_dictionary(tmp_path / name, **options)

    return run


def rows(built):
    return [term[:3] for term in built.terms]


@pytest.mark.parametrize(
    ("cell", "names", "frequency"),
    [
        ("褐飞虱（褐稻虱、稻褐飞虱）", "褐飞虱|褐稻虱|稻褐飞虱", None),
        ("褐飞虱(又名:褐稻虱)【稻虱】", "褐飞虱|褐稻虱|稻虱", None),
        ("褐飞虱，又称褐稻虱。", "褐飞虱|褐稻虱", None),
        ("12. 褐飞虱 Nilaparvata lugens (Stål)", "褐飞虱", None),
        ("（3）水　稻", "水稻", None),
        ("水稻 小麦/玉米", "水稻|小麦|玉米", None),
        ("褐飞虱（褐稻虱）\n稻虱", "褐飞虱|褐稻虱|稻虱", None),
        ("吡虫啉: 911", "吡虫啉", 911),
        ("吡虫啉 3 nz", "吡虫啉", 3),
        ("Bt 25 n", "Bt", 25),
        ("吡虫啉 n", "吡虫啉", None),
        ("鳞翅目_草螟科(Crambidae)_稻纵卷叶螟#幼虫", "稻纵卷叶螟", None),
        ("2,4-滴（2,4-D）", "2,4-滴|2,4-D", None),
        ("溴氰 ·敌敌畏", "溴氰·敌敌畏", None),
        *((name, name, None) for name in ["(E)-β-法尼烯", "2甲4氯", "农抗120", "马铃薯Y病毒", "Windows 10", "C#"]),
    ],
)
def test_parse_cell(cell, names, frequency):
    assert parse_cell(cell) == (names.split("|"), frequency)


def test_spellings_merge_and_keep_their_sources(tmp_path):
    (tmp_path / "a.txt").write_text("松材线虫\nBt\n", "gbk")
    (tmp_path / "b.csv").write_text("名称,别名\n松材線蟲,松线虫\nＢＴ,\n", "utf-8")
    built = build_dictionary([f"pest={tmp_path / 'a.txt'}", f"害虫={tmp_path / 'b.csv'}"])
    assert built.terms == [
        ("松材线虫", "PEST", "", "a.txt; b.csv"),
        ("Bt", "PEST", "", "a.txt; b.csv"),
        ("松线虫", "PEST", "松材线虫", "b.csv"),
    ]
    assert built.dropped == [("松材線蟲", "duplicate", "b.csv", 2), ("ＢＴ", "duplicate", "b.csv", 3)]


def test_each_dropped_name_has_a_reason(build):
    text = "二化螟（幼虫）\n41%\n（）\n这是一句话。还有一句\n天�牛\n蚜虫: 1\n草甘膦（288克/升）\n" + "虫" * 6000
    built = build(text + "\n甲虫（钻蛀性）\n乙虫（钻蛀性）\n丙虫（钻蛀性）\n丁虫（虫）\n戊虫（酯）", min_count=2)
    assert [term.term for term in built.terms] == ["二化螟", "草甘膦", "甲虫", "乙虫", "丙虫", "丁虫", "虫", "戊虫"]
    reasons = [
        "a remark",
        "no letters",
        "no letters",
        "a sentence",
        "damaged characters",
        "rare",
        "a quantity",
        "too long",
    ]
    assert [row.reason for row in built.dropped] == reasons + ["a remark"] * 4


@given(st.lists(st.lists(st.sampled_from(["甲虫", "乙虫", "丙虫", "丁虫"]), min_size=1, max_size=3), min_size=1))
def test_every_alias_leads_straight_to_a_main_name(tmp_path_factory, lines):
    (path := tmp_path_factory.getbasetemp() / "pests.txt").write_text("\n".join(map("、".join, lines)), "utf-8")
    canonicals = {term.term: term.canonical for term in build_dictionary(path).terms}
    assert all(canonicals[main] == "" for main in canonicals.values() if main)


def test_separate_names(build):
    assert rows(build("蚜虫、天牛", separate=True)) == [("蚜虫", "PEST", ""), ("天牛", "PEST", "")]


@pytest.mark.parametrize(
    ("text", "options", "terms"),
    [
        ("蚜虫\t90\n天牛\t2.0\n", {"min_count": 5}, ["蚜虫"]),
        ("蚜虫\t90\tn\n天牛\t2\tn\n", {}, ["蚜虫", "天牛"]),
        ("1,蚜虫,Aphis\n2,天牛,\n", {}, ["蚜虫", "天牛"]),
        ("1,蚜虫,Aphis\n2,天牛,\n", {"column": 3}, ["Aphis"]),
        ("调查表\n寄主,虫种,词频\n小麦,蚜虫,9\n杨树,天牛,1\n", {"column": "虫种", "min_count": 2}, ["蚜虫"]),
    ],
)
def test_columns(build, text, options, terms):
    assert rows(build(text, "pests.csv", **options)) == [(term, "PEST", "") for term in terms]


@pytest.mark.parametrize("name", ["out.tsv", "out.csv", "out.xlsx"])
def test_the_output_is_a_dictionary_and_builds_to_itself(build, tmp_path, name):
    built = build("褐飞虱（褐稻虱）\tPEST\n2,4-滴\tPESTICIDE\n=cmd\tPEST\n松土\tO\n", output=tmp_path / name)
    assert len(built.terms) == 5
    assert [entry[:3] for entry in read_entries(tmp_path / name)] == rows(built)
    assert build_dictionary(tmp_path / name).terms == built.terms


def test_mistakes(build, tmp_path):
    with pytest.raises(UserError, match=r"no column '别的'.*'名称'"):
        build("名称\n蚜虫\n", column="别的")
    with pytest.raises(UserError, match="no name is left"):
        build("1\n2\n")
    with pytest.raises(UserError, match="also an input"):
        build("蚜虫（腻虫）", output=tmp_path / "pests.txt")
    assert (tmp_path / "pests.txt").read_text("utf-8") == "蚜虫（腻虫）"


def test_command(cli):
    Path("raw.txt").write_text("蚜虫（腻虫）\n蚜蟲\n", "gbk")
    result = cli("dict", "build", "pest=raw.txt", "--dropped", "dropped.tsv")
    assert result.out == "term\ttype\tcanonical\tsource\n蚜虫\tPEST\t\traw.txt\n腻虫\tPEST\t蚜虫\traw.txt\n"
    assert "Dropped 1 (duplicate): '蚜蟲' in raw.txt, line 2." in result.err
    assert Path("dropped.tsv").read_text("utf-8") == "term\treason\tfile\tline\n蚜蟲\tduplicate\traw.txt\t2\n"
