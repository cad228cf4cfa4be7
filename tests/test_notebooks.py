import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient


def shown_by(name, folder, monkeypatch):
    """Execute a notebook, and return all the HTML and SVG that it shows."""
    for variable in "IPYTHONDIR", "JUPYTER_RUNTIME_DIR":
        monkeypatch.setenv(variable, str(folder / variable))
    book = nbformat.read(Path(__file__).parents[1] / "notebooks" / name, as_version=4)
    NotebookClient(book, timeout=600, resources={"metadata": {"path": folder}}).execute()
    results = [output.get("data", {}) for cell in book.cells for output in cell.get("outputs", [])]
    return [result[kind] for result in results for kind in ("text/html", "image/svg+xml") if kind in result]


def test_from_text_to_a_model(tmp_path, monkeypatch):
    shown = shown_by("from-text-to-model.ipynb", tmp_path, monkeypatch)
    assert "<td>*</td>" in shown[1] and "<td>B-" in shown[1]
    assert sum("<mark" in html for html in shown) >= 3
    assert "dict_matched_f1" in shown[-1]


def test_the_pictures_of_g_show_what_their_text_says(tmp_path, monkeypatch):
    lattice, *tables, chart = shown_by("empirical-distribution.ipynb", tmp_path, monkeypatch)
    assert re.findall("<td>(.*)</td>", lattice) == [*"****", "B-PEST", "I-PEST", *"*******"]
    assert ["rgba(" in table for table in tables] == [True] * 4
    shares = list(map(int, re.findall(r">(\d+)%<", chart)))
    pest, rest = shares[::2], shares[1::2]
    assert rest == sorted(rest)
    assert pest[0] - rest[0] > 25 > pest[-1] - rest[-1]
