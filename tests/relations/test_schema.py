"""Users' own relations files."""

import re
from pathlib import Path

import pytest

from weaklabel import Document, Entity, UserError, document_facts

HEAD = '[[relation]]\nname = "TREATS"\nhead = "Drug"\ntail = "Illness"\n'
TYPES = {"aspirin": "drug", "ibuprofen": "drug", "fever": "illness", "pain": "illness"}


def find(tmp_path, settings, text):
    (path := tmp_path / "mine.toml").write_text(settings, "utf-8")
    names = re.finditer("|".join(TYPES), text)
    document = Document("a", text, tuple(Entity(*m.span(), TYPES[m[0]], m[0]) for m in names))
    return list(document_facts([document], path, "builtin:pesticides"))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("", ["aspirin fever", "ibuprofen pain"]),
        ('reach = ["clause"]', ["aspirin fever"]),
        ('cue = ["treat", "cure"]', ["aspirin fever"]),
        ('negation = "never"', ["aspirin fever"]),
        ('[[relation.skip]]\ntypes = "Drug"\nname = "^asp"', ["ibuprofen pain"]),
    ],
)
def test_a_few_lines_define_a_relation(tmp_path, settings, expected):
    rows = find(tmp_path, HEAD + settings, "We treat fever with aspirin.\nFor pain, we never give ibuprofen.")
    assert [f"{row['head']} {row['tail']}" for row in rows] == expected


def test_the_example_of_the_manual_works(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/facts.md").read_text("utf-8")
    settings = re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1]
    (row,) = find(tmp_path, settings, "We treated the fever with aspirin 100-200 mg per day.")
    assert (row["dose"], row["dose_min"], row["dose_max"], row["dose_unit"]) == (
        "100-200 mg per day",
        100,
        200,
        "mg/day",
    )


def test_a_file_adds_to_the_bundled_relations(tmp_path):
    (row,) = find(tmp_path, 'include = "builtin:forestry"\n' + HEAD, "aspirin for fever")
    assert row["relation"] == "TREATS" and row["strength"] is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("", "no relation"),
        (HEAD + HEAD, "two relations are named TREATS"),
        (HEAD + 'reach = ["page"]', "'clause'"),
        (HEAD + 'cues = "x"', "unknown key `relation.1.cues`"),
        (HEAD + 'cue = "("', "not a regular expression"),
        (HEAD + 'attributes = ["dose"]', "[attribute.dose]"),
        (HEAD + 'attributes = ["head"]\n[attribute.head]\nwords = "x"', "second column named `head`"),
        (HEAD + '[attribute.dose]\nprefer = "after"', "give `words`"),
        (HEAD.replace("Illness", "Drug"), "both a head and a tail"),
        ('include = "builtin:cooking"\n' + HEAD, "there is no builtin:cooking"),
    ],
)
def test_a_mistake_is_explained(tmp_path, settings, message):
    with pytest.raises(UserError, match=re.escape(message)):
        find(tmp_path, settings, "aspirin for fever")


def test_a_slow_expression_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr("weaklabel.text.patterns._SECONDS", 0.05)
    with pytest.raises(UserError, match="takes too long"):
        find(tmp_path, HEAD + "cue = '(x|xx)+$'", "aspirin for fever " + "x" * 80 + "!")
