"""Rebuild the bundled dictionaries from `sources/`: python dictionaries/build.py"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from weaklabel.api.build_dictionary import build_dictionary
from weaklabel.io.table_writing import write_rows
from weaklabel.io.tables import read_rows
from weaklabel.lexicon.building import BuiltDictionary, Term

HERE = Path(__file__).resolve().parent

# Each dictionary, and the folders of `sources/` that it is made of. A folder is named for its type.
FOLDERS = {"plants": ["plant"], "pests": ["pest", "disease", "enemy"], "pesticides": ["pesticide"]}


def build(name: str, folder: Path = HERE) -> BuiltDictionary:
    """Write one dictionary into `folder`."""
    sources = HERE / "sources"
    lists = [f"{kind}={sources / kind}" for kind in FOLDERS[name]]
    built = build_dictionary([*lists, f"O={sources / 'blocked' / name}.txt"])
    terms = [*built.terms, *(term for kind in FOLDERS[name] for term in translations(kind))]
    write_rows(folder / f"{name}.tsv", [Term._fields, *terms])
    return BuiltDictionary(terms, built.dropped)


def translations(kind: str) -> Iterator[Term]:
    """The Latin and English names of one type, as aliases of their Chinese main names."""
    _, *rows = (cells for _, cells in read_rows(HERE / f"sources/translations/{kind}.tsv", "utf-8"))
    for name, *columns in rows:
        for source, cell in zip(("Latin", "English"), columns, strict=True):
            yield from (Term(term, kind.upper(), name, source) for term in cell.split("; ") if term)


if __name__ == "__main__":
    for name in FOLDERS:
        print(f"{name}.tsv: {len(build(name).terms):,} terms")
