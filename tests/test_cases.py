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


@pytest.mark.parametrize("case", [*cases("files.jsonl"), *cases("languages.jsonl")], ids=lambda case: case["why"])
def test_files(cli, case, request):
    """The last command gives the entities, or else a refusal or a warning names the cause."""
    for name, content in case["files"].items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(content.encode(case.get("encodings", {}).get(name, "utf-8")))
    messages = ""
    for line in case["run"]:
        result = cli(
            *(request.getfixturevalue("sample_model") if word == "MODEL" else word for word in line.split()), fails=None
        )
        messages += result.err
        if result.code:
            break
    if result.code or "entities" not in case:
        assert any(word.lower() in messages.lower() for word in case["refusal"]), messages
        return
    entities = [entity for record in result.records() for entity in record["entities"]]
    assert [[entity["text"], entity["label"]] for entity in entities] == case["entities"]
    assert [record["text"] for record in result.records()] == case.get("texts") or "texts" not in case
    assert not {entity.get("canonical") for entity in entities} & set(case.get("not_canonical", []))
