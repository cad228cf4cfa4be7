"""Small inputs with their right results, each standing for a kind of fault, through the command line."""

import json
from pathlib import Path

import pytest


def cases(name):
    lines = (Path(__file__).parent / "cases" / name).read_text(encoding="utf-8").split("\n")
    return [json.loads(line) for line in lines if line]


@pytest.mark.parametrize("case", cases("annotate.jsonl"), ids=lambda case: case["why"])
def test_annotate(cli, case):
    Path("terms.tsv").write_text("".join(f"{term}\t{kind}\n" for term, kind in case["terms"]), encoding="utf-8")
    Path("corpus.txt").write_text(case["text"] + "\n", encoding="utf-8")
    cli("annotate", "corpus.txt", "--dict", "terms.tsv")
    [record] = cli("export", "lattices.parquet", "--format", "jsonl").records()
    assert record["text"] == case["text"]
    assert [[e["start"], e["end"], e["label"]] for e in record["entities"]] == case["entities"]
    assert all(e["text"] == case["text"][e["start"] : e["end"]] for e in record["entities"])


@pytest.mark.parametrize("case", cases("normalize.jsonl"), ids=lambda case: case["text"])
def test_normalize(cli, case):
    Path("corpus.txt").write_text(case["text"] + "\n", encoding="utf-8")
    [line] = cli("normalize", "corpus.txt").out.lower().replace(" ", "").splitlines()
    assert [wanted for wanted in case.get("contains", []) if wanted not in line] == []
    assert [unwanted for unwanted in case.get("lacks", []) if unwanted in line] == []
