import csv
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weaklabel.errors import UserError
from weaklabel.io import workbooks
from weaklabel.io.table_writing import write_rows
from weaklabel.io.tables import guard_cell, read_rows, unguard_cell


def cells_of(path):
    return [cells for _, cells in read_rows(path)]


@given(st.lists(st.lists(st.text('水a,;\t"\n'), min_size=2, max_size=2), max_size=5), st.sampled_from(",;\t"))
def test_reads_what_the_csv_module_writes(tmp_path_factory, rows, separator):
    rows = [["x" + first, "y" + second] for first, second in rows]
    with (path := tmp_path_factory.getbasetemp() / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        file.write(f"sep={separator}\n")
        csv.writer(file, delimiter=separator).writerows(rows)
    assert cells_of(path) == rows


def test_a_stray_quote_swallows_no_rows(tmp_path):
    (path := tmp_path / "a.csv").write_text('"水稻,PLANT\n小麦,PLANT\n"玉米",PLANT\n', "utf-8")
    assert list(read_rows(path)) == [(1, ['"水稻', "PLANT"]), (2, ["小麦", "PLANT"]), (3, ["玉米", "PLANT"])]


def test_commas_in_chemical_names_do_not_separate(tmp_path):
    (path := tmp_path / "a.txt").write_text("2,4-滴\n1,3-二氯丙烯\nN,N-二甲基甲酰胺\n", "utf-8")
    assert cells_of(path) == [["2,4-滴"], ["1,3-二氯丙烯"], ["N,N-二甲基甲酰胺"]]


def test_workbook_cells_are_read_as_shown(tmp_path):
    book = openpyxl.Workbook()
    for row in [["NA", "害虫"], [107, None], [12.0, "植物"]]:
        book.active.append(row)
    book.active["A2"].number_format = "0000"
    book.active.merge_cells("B1:B2")
    book.create_sheet().append(["hidden"])
    book.worksheets[1].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    assert cells_of(tmp_path / "a.xlsx") == [["NA", "害虫"], ["0107", "害虫"], ["12", "植物"]]


def test_workbook_limits(tmp_path, monkeypatch):
    write_rows(tmp_path / "a.xlsx", [["a"]])
    with zipfile.ZipFile(tmp_path / "a.xlsx") as source, zipfile.ZipFile(tmp_path / "far.xlsx", "w") as far:
        for name in source.namelist():
            far.writestr(name, source.read(name).replace(b'<row r="1"', b'<row r="9999999999"'))
    monkeypatch.setattr(workbooks, "MAX_SHEET_ROWS", 100)
    with pytest.raises(UserError, match="limit of 100 rows"):
        cells_of(tmp_path / "far.xlsx")
    monkeypatch.setattr(workbooks, "MAX_SHEET_CELLS", 0)
    with pytest.raises(UserError, match="limit of 0 cells"):
        cells_of(tmp_path / "a.xlsx")
    monkeypatch.setattr(workbooks, "MAX_XLSX_BYTES", 1000)
    with pytest.raises(UserError, match="limit of 1,000 bytes"):
        cells_of(tmp_path / "a.xlsx")


def test_an_old_workbook_is_named_as_such(tmp_path):
    (path := tmp_path / "a.xls").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1" + bytes(100))
    with pytest.raises(UserError, match=r"old \.xls"):
        cells_of(path)


@pytest.mark.parametrize("name", ["a.tsv", "a.csv", "a.xlsx"])
def test_written_tables_read_back_and_hold_no_formula(tmp_path, name):
    rows = [["=1+1", "2,4-滴"], ['a"b', "@x"], ["0107", "两\n行"]]
    write_rows(tmp_path / name, rows)
    assert cells_of(tmp_path / name) == [["'=1+1", "2,4-滴"], ['a"b', "'@x"], ["0107", "两\n行"]]


@given(st.text("'=+ a\t"))
def test_guarding_can_be_undone(text):
    assert not guard_cell(text).lstrip(" ").startswith(("=", "+"))
    assert unguard_cell(guard_cell(text)) == text
