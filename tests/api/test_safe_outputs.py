"""An output never replaces a file of another kind, or one that the user has edited."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.comments import Comment

from weaklabel import UserError
from weaklabel.corpus.corpus import Corpus
from weaklabel.io.outputs import text_output
from weaklabel.io.replacing import OutputKind
from weaklabel.io.tables import read_rows
from weaklabel.runtime.shards import shard_folder
from weaklabel.training.answer_sheet import NEW
from weaklabel.training.suggestions import SUGGESTION_HEADER, Suggestion

FIXTURES = Path(__file__).parents[1] / "fixtures"
WRITERS = [
    "annotate c.txt --dict d.tsv -o out.parquet",
    "import g.jsonl --partial -o out.parquet",
    "export -o out.jsonl",
    "export -o out.conll",
    "export -o out.spacy",
    "export --format doccano -o out.jsonl",
    "export --format label-studio -o out.json",
    "coverage c.txt --dict d.tsv --html out.html",
    "dict build d.tsv -o out.tsv",
    "dict build d.tsv -o out.xlsx",
    *(f"predict c.txt --model MODEL -o out.{suffix}" for suffix in ("jsonl", "csv", "xlsx", "parquet", "html")),
    "predict c.txt --model MODEL --names out.csv",
    "predict c.txt --model MODEL --pairs out.csv",
]


@pytest.fixture
def run(cli):
    Path("c.txt").write_text("褐飞虱为害水稻。\n松材線蟲为害马尾松。药后7d调查🌲。", encoding="utf-8")
    Path("d.tsv").write_text("水稻\tPLANT\n", encoding="utf-8")
    Path("g.jsonl").write_text('{"text": "油松", "entities": [[0, 2, "PLANT"]]}', encoding="utf-8")
    cli("annotate", "c.txt", "--dict", "d.tsv")
    return lambda line, **options: cli(
        *(FIXTURES / "model-1-bilstm" if w == "MODEL" else w for w in line.split()), **options
    )


@pytest.mark.parametrize("command", WRITERS)
def test_only_an_unedited_earlier_output_is_replaced(run, command, monkeypatch, tmp_path_factory):
    output = Path(command.split()[-1])
    output.write_text("mine")
    assert f"{output}: this file exists" in run(command, fails=True).err
    assert output.read_text() == "mine"
    output.unlink()
    before = set(Path().iterdir())
    run(command)
    run(command)
    assert set(Path().iterdir()) - before <= {output, Path("out.config.xml")}

    monkeypatch.setenv("WEAKLABEL_CACHE", str(tmp_path_factory.mktemp("another machine")))
    run(command)
    if output.suffix != ".parquet":
        output.write_bytes(edited := output.read_bytes() + b"\n")
        assert "has been changed" in run(command, fails=True).err
        assert output.read_bytes() == edited


@pytest.mark.parametrize("recorded", [True, False])
@pytest.mark.parametrize(
    ("first", "second"), [(0, 1), (1, 0), (0, 13), (13, 0), (2, 10), (10, 2), (2, 5), (7, 14), (9, 12), (11, 15)]
)
def test_kinds_do_not_replace_each_other(run, first, second, recorded, monkeypatch, tmp_path_factory):
    run(WRITERS[first])
    output = Path(WRITERS[first].split()[-1])
    before = output.read_bytes()
    if not recorded:
        monkeypatch.setenv("WEAKLABEL_CACHE", str(tmp_path_factory.mktemp("another machine")))
    said = run(WRITERS[second], fails=True).err
    assert output.name in said and "-o" in said and output.read_bytes() == before


def test_lattices_of_the_first_release_and_damaged_ones_are_replaced(run):
    shutil.copy(FIXTURES / "lattices-1.parquet", "out.parquet")
    run(WRITERS[0])
    Path("out.parquet").write_bytes(Path("out.parquet").read_bytes()[:-30])
    run(WRITERS[0])
    assert run("export out.parquet").out == run("export").out


def test_a_file_that_is_saved_during_the_work_is_kept(tmp_path):
    kind = OutputKind("notes", (".txt",), lambda _: False)
    with pytest.raises(UserError, match="left alone"), text_output(tmp_path / "a.txt", kind=kind) as file:
        file.write("ours")
        (tmp_path / "a.txt").write_text("mine")
    assert (tmp_path / "a.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "command",
    [
        "annotate c.txt -o out.csv",
        "import g.jsonl --partial -o out.jsonl",
        "export -o out.xlsx",
        "export --format jsonl -o out.conll",
        "export --sample 1 --rest out.jsonl",
        "dict build d.tsv -o out.parquet",
        "coverage c.txt --html out.pdf",
        "predict c.txt --model MODEL -o out.spacy",
        "suggest c.txt --model MODEL -o out.json",
    ],
)
def test_a_suffix_of_another_format_is_refused(run, command):
    assert "names a format that is not written" in run(command, fails=True).err
    assert not list(Path().glob("out*"))


def test_inputs_are_never_replaced(run):
    assert "also an input" in run("predict c.txt --model MODEL --dict d.tsv -o d.tsv", fails=True).err
    shutil.copy("c.txt", "c")
    with Path("c").open("rb") as corpus:
        command = [sys.executable, "-m", "weaklabel", "annotate", "-", "-o", "c"]
        assert b"also an input" in subprocess.run(command, stdin=corpus, capture_output=True).stderr
    assert Path("c").read_bytes() == Path("c.txt").read_bytes()


def test_an_edited_labelling_config_is_kept(run):
    run("export --format label-studio -o tasks.json")
    Path("tasks.config.xml").write_text("<View>mine</View>")
    said = run("export --format label-studio -o tasks.json").err
    assert "tasks.config.xml" in said and '<Label value="PLANT"' in said
    assert Path("tasks.config.xml").read_text() == "<View>mine</View>"


def test_a_folder_of_shards_has_one_kind_and_one_writer(run):
    annotate, predict = "annotate c.txt --dict d.tsv -o ", "predict c.txt --model MODEL -o "
    run(annotate + "a")
    run(predict + "p")
    before = sorted(os.walk("."))
    assert "holds lattices" in run(predict + "a", fails=True).err
    assert "holds predictions" in run(annotate + "p", fails=True).err
    with shard_folder("a", Corpus(["c.txt"]), predictions=False):
        assert "another run" in run(annotate + "a --rules none", fails=True).err
    run(annotate + "a")
    assert sorted(os.walk("."))[1:] == before[1:]


@pytest.fixture
def suggested(monkeypatch):
    found = [Suggestion(term, "PEST", 2, 0.9, NEW, "=<见>") for term in ("甲虫", "乙虫", "丙虫")]
    monkeypatch.setattr("weaklabel.api.suggest.find_suggestions", lambda *_: found)


@pytest.mark.usefixtures("suggested")
def test_suggest_adds_rows_to_an_edited_workbook_and_changes_nothing_else(run):
    book = openpyxl.Workbook()
    book.active.append(["乙虫", "ask about this"])
    sheet = book.create_sheet("review")
    sheet.append(["checked by", *SUGGESTION_HEADER])
    sheet.append(["=1+1", "甲蟲", "PEST", "no"])
    sheet["B2"].comment = Comment("a whole order", "me")
    for row in 3, 9:
        sheet.row_dimensions[row].height = 30
    book.create_sheet("hidden").sheet_state = "hidden"
    book.save("s.xlsx")
    shutil.copy("s.xlsx", "before.xlsx")
    for _ in range(2):
        run("suggest c.txt --model MODEL -o s.xlsx")
    with ZipFile("before.xlsx") as old, ZipFile("s.xlsx") as new:
        assert [name for name in old.namelist() if old.read(name) != new.read(name)] == ["xl/worksheets/sheet2.xml"]
    sheet = openpyxl.load_workbook("s.xlsx")["review"]
    assert [row[:2] for row in sheet.values][1:] == [("=1+1", "甲蟲"), (None, "乙虫"), (None, "丙虫")]
    assert (sheet["D2"].value, sheet["H3"].value, sheet["B2"].comment.text) == ("no", "'=<见>", "a whole order")
    assert sheet.row_dimensions[9].height == 30


@pytest.mark.usefixtures("suggested")
def test_suggest_follows_the_columns_of_an_edited_csv(run):
    Path("s.csv").write_text("keep,term,type,reason,note\nno,甲虫,PEST,new,mine\n", encoding="utf-8")
    run("suggest c.txt --model MODEL -o s.csv")
    rows = [cells for _, cells in read_rows("s.csv")]
    assert [row[1::3] for row in rows] == [["term", "note"], ["甲虫", "mine"], ["乙虫", ""], ["丙虫", ""]]


def test_a_built_dictionary_goes_to_standard_output(cli):
    Path("pest.txt").write_text("天牛\n", "utf-8")
    assert "天牛\tPEST" in cli("dict", "build", "pest.txt", "-o", "-").out
    assert not Path("-").exists()
