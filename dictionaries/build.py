"""Rebuild the bundled dictionaries from `sources/`: python dictionaries/build.py"""

from __future__ import annotations

from pathlib import Path

from weaklabel.api.build_dictionary import build_dictionary
from weaklabel.lexicon.building import BuiltDictionary

HERE = Path(__file__).resolve().parent

# Each dictionary, and the folders of `sources/` that it is made of. A folder is named for its type.
FOLDERS = {"plants": ["plant"], "pests": ["pest", "disease", "enemy"], "pesticides": ["pesticide"]}


def build(name: str, folder: Path = HERE) -> BuiltDictionary:
    """Write one dictionary into `folder`."""
    sources = HERE / "sources"
    lists = [f"{kind}={sources / kind}" for kind in FOLDERS[name]]
    return build_dictionary([*lists, f"O={sources / 'blocked' / name}.txt"], folder / f"{name}.tsv")


if __name__ == "__main__":
    for name in FOLDERS:
        print(f"{name}.tsv: {len(build(name).terms):,} terms")
