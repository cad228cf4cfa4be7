import runpy
from collections import Counter

import pytest

from weaklabel import Document, check_dictionaries
from weaklabel.bundled_files import bundled
from weaklabel.lexicon.labeller import Labeller


@pytest.fixture(scope="module")
def labeller():
    return Labeller.load()


@pytest.mark.parametrize(("name", "size"), [("plants", 3560), ("pests", 1872), ("pesticides", 804)])
def test_the_files_are_current_and_as_large_as_the_papers(tmp_path, name, size):
    built = runpy.run_path(str(bundled("dictionaries/build.py")))["build"](name, tmp_path)
    shipped = bundled(f"dictionaries/{name}.tsv").read_text("utf-8")
    assert shipped == (tmp_path / f"{name}.tsv").read_text("utf-8"), "Run: python dictionaries/build.py"
    assert not built.dropped
    assert sum(term.type != "O" and not term.canonical for term in built.terms) >= size


def test_no_term_conflicts_with_another():
    assert set(Counter(finding.kind for finding in check_dictionaries())) <= {"single character", "everyday word"}


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("早稻上的褐稻虱", [("PLANT", "水稻"), ("PEST", "褐飞虱")]),
        ("甲维盐和锐劲特", [("PESTICIDE", "甲氨基阿维菌素苯甲酸盐"), ("PESTICIDE", "氟虫腈")]),
        ("检出TMV", [("DISEASE", "烟草花叶病毒")]),
        ("释放松毛虫赤眼蜂和斯氏线虫", [("ENEMY", "松毛虫赤眼蜂"), ("ENEMY", "斯氏线虫")]),
        ("葡萄糖、柠檬酸和粘虫板", []),
    ],
)
def test_staples(labeller, text, entities):
    [document] = labeller.tag([Document("", text)])
    assert [(entity.label, entity.canonical) for entity in document.entities] == entities
