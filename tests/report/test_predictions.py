import csv
import gc
import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.escape import unescape

import weaklabel
from weaklabel import Corpus, UserError, limits
from weaklabel.model import predictor

PAPERS = pd.DataFrame(
    {
        "id": ["a", "b", "a"],
        "text": ["🌾水稻有褐稻虱和褐飞虱。朱紅蛾少。", "晴。", "朱红蛾。水稻有褐飞虱。水稻有褐飞虱！"],
        "year": [2020, 2021, 2022],
        "label": ["007", "x", "#N/A"],
    },
    index=[10, 20, 30],
)
COLUMNS = ["id", "year", "input_label", "text", "label", "canonical", "score", "start", "end", "sentence"]


def corpus(frame=PAPERS, keep=("year", "label")):
    return Corpus((), keep=keep, table=Corpus.of(frame).table)


def read(path):
    """Every row, with its cells as text."""
    if path.suffix == ".xlsx":
        rows = [row for sheet in openpyxl.load_workbook(path) for row in sheet.values]
    elif path.suffix == ".parquet":
        frame = pd.read_parquet(path)
        rows = [frame.columns, *frame.fillna("").values]
    else:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.reader(file, delimiter="\t" if path.suffix == ".tsv" else ","))
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(predictor, "_BATCH_CHARACTERS", 1)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_a_table_has_a_row_per_entity(matching, tmp_path, suffix):
    weaklabel.write_predictions(corpus(), matching, path := tmp_path / f"out{suffix}")
    rows = read(path)
    assert (rows[0], len(rows)) == (COLUMNS, 10)
    assert rows[2] == ["a", "2020", "007", "褐稻虱", "PEST", "褐飞虱", "0.5", "4", "7", "🌾水稻有褐稻虱和褐飞虱。"]
    assert rows[5] == ["a", "2022", "#N/A", "朱红蛾", "NEW", "", "0.5", "0", "3", "朱红蛾。"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_no_entities_leave_headers(matching, tmp_path, suffix):
    paths = [tmp_path / f"{name}{suffix}" for name in ("out", "names", "pairs")]
    weaklabel.write_predictions(Corpus.from_texts(["晴。"]), matching, paths[0], names=paths[1], pairs=paths[2])
    assert [[row[0] for row in read(path)] for path in paths] == [["id"], ["name"], ["source"]]


def test_names_and_pairs(matching, tmp_path):
    names, pairs = tmp_path / "names.csv", tmp_path / "pairs.xlsx"
    weaklabel.write_predictions(PAPERS, matching, tmp_path / "out.jsonl", names=names, pairs=pairs)
    assert read(names)[1:] == [
        ["褐飞虱", "PEST", "4", "2", "known", "褐飞虱; 褐稻虱", "Nilaparvata lugens"],
        ["水稻", "PLANT", "3", "2", "known", "水稻", "Oryza sativa"],
        ["朱紅蛾", "NEW", "2", "2", "new", "朱紅蛾; 朱红蛾", ""],
    ]
    assert read(pairs)[1:] == [["褐飞虱", "PEST", "水稻", "PLANT", "3", "2", "🌾水稻有褐稻虱和褐飞虱。"]]


def test_jsonl_carries_kept_columns(matching, capsys):
    weaklabel.write_predictions(corpus(), matching)
    records = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(r["id"], r["year"], len(r["entities"])) for r in records] == [
        ("a", "2020", 4),
        ("b", "2021", 0),
        ("a", "2022", 5),
    ]


HOSTILE = pd.DataFrame({"id": ["@id"], "text": ["=1+1"], "-note": ["a\x01\r\n_x0041_;=2"]})


def test_csv_has_a_bom_and_no_formula(matching, tmp_path):
    weaklabel.write_predictions(corpus(HOSTILE, ["-note"]), matching, path := tmp_path / "out.csv")
    header, row = read(path)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert (header[1], row[:3], row[-1]) == ("'-note", ["'@id", "a\x01\r\n_x0041_;=2", "'=1+1"], "'=1+1")


def test_xlsx_text_stays_text(matching, tmp_path):
    weaklabel.write_predictions(corpus(HOSTILE, ["-note"]), matching, path := tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(path).active[2]
    assert [(unescape(c.value), c.data_type) for c in cells[:3]] == [(HOSTILE.iloc[0, n], "s") for n in (0, 2, 1)]


def test_xlsx_goes_on_in_further_sheets(matching, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SHEET_ROWS", 4)
    weaklabel.write_predictions(corpus(), matching, path := tmp_path / "out.xlsx")
    assert [len(list(sheet.values)) for sheet in openpyxl.load_workbook(path)] == [4, 4, 4]
    assert read(path).count(COLUMNS) == 3


def test_xlsx_refuses_to_cut_a_cell_and_keeps_the_old_file(matching, tmp_path):
    weaklabel.write_predictions(corpus(PAPERS), matching, path := tmp_path / "out.xlsx")
    old = path.read_bytes()
    with pytest.raises(UserError, match="32,767 characters"):
        weaklabel.write_predictions(corpus(PAPERS.assign(label="长" * 40_000)), matching, path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [old]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "in.csv"], "also an input"),
        (["--names", "in.csv"], "also an input"),
        (["-o", "in.csv/out.xlsx"], "cannot be written"),
        (["-o", "out.html", "--pairs", "in.csv/pairs.csv"], "cannot be written"),
        (["-o", "out.xls"], "is not written"),
        (["--names", "names.txt"], "must end in"),
        (["-o", "out.csv", "--names", "OUT.csv"], "the same file"),
        (["--keep", "entities"], "cannot be kept"),
    ],
)
def test_outputs_are_checked_before_the_model_is_opened(cli, tmp_path, options, message):
    (tmp_path / "in.csv").write_text("text\nrice\n", encoding="utf-8")
    assert message in cli("predict", "in.csv", *options, fails=True).err
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_command_writes_the_same_entities_in_every_format(cli, sample_model, tmp_path):
    PAPERS.to_csv(tmp_path / "in.csv", index=False)
    command = "predict", "in.csv", "--model", sample_model, "--keep", "year"
    found = [[r["year"], e["text"]] for r in cli(*command).records() for e in r["entities"]]
    cli(*command, "-o", "out.XLSX", "--names", "names.csv", "--pairs", "pairs.parquet")
    assert found
    assert pd.read_excel(tmp_path / "out.XLSX", dtype=str)[["year", "text"]].values.tolist() == found
    assert pd.read_csv(tmp_path / "names.csv")["mentions"].sum() == len(found)


def test_a_frame_keeps_its_index_and_column_types(matching):
    frame = weaklabel.predict_frame(PAPERS, matching, keep=["year", "label"])
    assert list(frame.columns) == COLUMNS
    assert frame["year"].to_dict() == {10: 2020, 30: 2022}
    assert all(PAPERS["text"][index][row["start"] : row["end"]] == row["text"] for index, row in frame.iterrows())
    assert list(weaklabel.predict_frame(PAPERS.loc[[20]], matching, keep="year").columns[:2]) == ["id", "year"]


def test_a_series_or_any_column_may_hold_the_text(matching):
    expected = weaklabel.predict_frame(PAPERS, matching)["text"]
    renamed = PAPERS.rename(columns={"text": "body"})
    assert weaklabel.predict_frame(renamed["body"], matching)["text"].equals(expected)
    assert weaklabel.predict_frame(renamed, matching, text_column="body")["text"].equals(expected)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".html"])
def test_a_full_disk_is_reported_once_under_the_right_name(matching, tmp_path, suffix):
    (path := tmp_path / f"full{suffix}").symlink_to("/dev/full")
    with pytest.raises(UserError, match=f"full{suffix}: cannot be written"):
        weaklabel.write_predictions(PAPERS, matching, path, names=tmp_path / "names.csv")
    gc.collect()
    assert list(tmp_path.iterdir()) == [path]


def test_frames_of_documents(matching):
    documents = list(weaklabel.predict(PAPERS, matching))
    expected = weaklabel.predict_frame(PAPERS, matching).reset_index(drop=True)
    pd.testing.assert_frame_equal(weaklabel.entity_frame(documents), expected)
    assert weaklabel.name_frame(documents)["mentions"].tolist() == [4, 3, 2]
    assert weaklabel.pair_frame(documents)["sentences"].tolist() == [3]


def test_lattices_as_a_frame(tmp_path):
    texts = ["有水稻。", "长" * 500_000, "褐飞虱"]  # Two batches, whose tags are numbered apart.
    frame = weaklabel.read_lattices(weaklabel.annotate(Corpus.from_texts(texts), output=tmp_path / "l.parquet").path)
    assert "".join(frame["text"]) == "".join(texts)
    assert list(frame["allowed"].iloc[0][:3]) == ["*", "B-PLANT", "I-PLANT"]
    assert list(frame["allowed"].iloc[-1]) == ["B-PEST", "I-PEST", "I-PEST"]
