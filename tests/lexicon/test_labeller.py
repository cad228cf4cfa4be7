"""Dictionaries and rules together, with small rule files."""

import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weaklabel import Document, UserError
from weaklabel.lexicon.files.sources import WordList
from weaklabel.lexicon.labeller import Labeller
from weaklabel.lexicon.rules import RuleSet
from weaklabel.text.normalizer import Normalizer

NORMALIZER = Normalizer.load()
TERMS = (
    "小麦:PLANT 油松:PLANT 条锈病:DISEASE 线虫:PEST 苯甲:PESTICIDE:苯醚甲环唑 丙环唑:PESTICIDE 病毒:DISEASE 病虫害:O"
)

HOST = '{kind = "join", name = "host", left = ["plant"], right = ["DISEASE", "害虫"]}'
MIXTURE = '{kind = "join", name = "mix", left = ["PESTICIDE"], right = ["PESTICIDE"], between = ["·", " + "]'
AFTER = '{kind = "extend", name = "ill", types = ["PEST"], after = "病|病害|e", type = "DISEASE"}'
BEFORE = '{kind = "extend", name = "dose", types = ["PESTICIDE"], before = "[0-9.]+%", canonical = "same"}'
PATTERN = '{kind = "pattern", name = "p", pattern = "[甲乙丙油]+[松蚜]", preceded_by = "防治|^", type = "PEST"}'
CODE = '{kind = "pattern", name = "code", pattern = "gb[0-9]+", followed_by = "标准", type = "code"'


def words(text, name="mine.tsv"):
    return WordList(name, *map(list, zip(*([*row.split(":"), ""][:3] for row in text.split()), strict=True)))


@pytest.fixture(scope="module")
def labeller(tmp_path_factory):
    def make(*rules, terms=TERMS, header=""):
        path = tmp_path_factory.mktemp("rules") / "rules.toml"
        path.write_text(f"{header}\nrule = [{', '.join(rules)}]", encoding="utf-8")
        return Labeller(NORMALIZER, [words(terms)], RuleSet.load(path))

    return make


def names(labeller, text):
    return " ".join(f"{entity.text}:{entity.label}" for entity in labeller.tag([Document("", text)])[0].entities)


@pytest.mark.parametrize(
    ("rules", "text", "expected"),
    [
        ([], "小麦条锈病", "小麦:PLANT 条锈病:DISEASE"),
        ([HOST], "小麦条锈病与油松线虫", "小麦条锈病:DISEASE 油松线虫:PEST"),
        ([HOST], "小麦的条锈病，条锈病小麦", "小麦:PLANT 条锈病:DISEASE 条锈病:DISEASE 小麦:PLANT"),
        ([HOST], "油松小麦条锈病", "油松:PLANT 小麦条锈病:DISEASE"),
        ([MIXTURE + ", repeat = true}"], "苯甲·丙环唑 + 苯甲、苯甲", "苯甲·丙环唑 + 苯甲:PESTICIDE 苯甲:PESTICIDE"),
        ([MIXTURE + "}"], "苯甲·丙环唑·苯甲", "苯甲:PESTICIDE 丙环唑·苯甲:PESTICIDE"),
        ([AFTER], "线虫病", "线虫病:DISEASE"),
        ([AFTER], "线虫病毒", "线虫:PEST 病毒:DISEASE"),
        ([AFTER], "线虫病虫害", "线虫:PEST"),
        ([AFTER], "线虫egg", "线虫:PEST"),
        ([AFTER], "线虫\n病", "线虫:PEST"),
        ([AFTER, HOST], "油松线虫病", "油松线虫病:DISEASE"),
        ([BEFORE], "用１２.５％苯甲", "１２.５％苯甲:PESTICIDE"),
        ([PATTERN], "甲蚜和乙蚜，防治丙油松", "甲蚜:PEST 丙油松:PEST"),
        ([PATTERN], "防治油松", "油松:PLANT"),
        ([CODE + "}"], "GB15标准", ""),
        ([CODE + ", new_type = true}"], "GB15标准 GB16 AGB17标准", "GB15:CODE"),
    ],
)
def test_rules(labeller, rules, text, expected):
    assert names(labeller(*rules), text) == expected


def test_a_rule_that_would_end_inside_a_rewrite_leaves_the_match(labeller):
    rule = '{kind = "extend", name = "water", types = ["PESTICIDE"], after = "水"}'
    assert names(labeller(rule), "25%丙环唑WG 丙环唑水") == "丙环唑:PESTICIDE 丙环唑水:PESTICIDE"


def test_a_piece_of_a_rewrite_is_no_name_and_beats_none(labeller):
    assert names(labeller(terms="油:X 油松:PLANT 油松林:PLANT 松林:PLANT"), "菊酯EC松林") == "松林:PLANT"


def test_links_between_names_are_normalised_like_the_text(labeller):
    rule = '{kind = "join", name = "mix", left = ["PESTICIDE"], right = ["PESTICIDE"], between = ["＋", "與"]}'
    assert names(labeller(rule), "苯甲+丙环唑，苯甲与苯甲") == "苯甲+丙环唑:PESTICIDE 苯甲与苯甲:PESTICIDE"


def test_canonical_names(labeller):
    made = labeller(MIXTURE + "}", AFTER, BEFORE, HOST.replace("}", ', canonical = "right"}'))
    known = {
        "苯甲·丙环唑": "苯醚甲环唑·丙环唑",
        "5%苯甲": "苯醚甲环唑",
        "油松線蟲": "线虫",
        "线虫病": None,
        "小麦田": None,
    }
    assert made.canonical_names(list(known)) == list(known.values())


def test_bundled_rules_can_be_included_and_leave_other_types_alone(labeller):
    assert names(labeller(BEFORE, header='include = "builtin:forestry"'), "小麦条锈病5%苯甲").count(":") == 2
    other = labeller(terms="甲:PER 乙:PER", header='include = "builtin:forestry"')
    assert (other.types, names(other, "甲乙病")) == (["PER"], "甲:PER 乙:PER")


def test_the_users_list_comes_before_a_bundled_one():
    lists = [words("松:PLANT 松土:O 天牛:PEST 桑:PLANT", "builtin:plants"), words("松土:TASK 天牛:ENEMY 桑:O")]
    assert names(Labeller(NORMALIZER, lists), "松土 天牛 桑 松") == "松土:TASK 天牛:ENEMY 松:PLANT"


def test_a_blocked_phrase_competes_like_any_match(labeller):
    assert names(labeller(terms="松:PLANT 松土:O 马尾松:PLANT"), "松土 马尾松土壤") == "马尾松:PLANT"


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('{kind = "glue", name = "x"}', "rule.1"),
        ('{kind = "join", name = "x", left = ["A"], rigth = ["B"]}', "unknown key"),
        ('{kind = "extend", name = "x", types = ["A"]}', "either `before` or `after`"),
        ('{kind = "extend", name = "x", types = ["A"], after = "[病"}', "not a regular expression"),
        ('{kind = "pattern", name = "x", pattern = "a", type = "A|B"}', "cannot be a type"),
    ],
)
def test_a_bad_rule_file_is_named(labeller, rule, message):
    with pytest.raises(UserError, match=rf"rules\.toml: .*{re.escape(message)}"):
        labeller(rule)


@pytest.fixture(scope="module")
def full(labeller):
    made = labeller(AFTER, PATTERN, HOST, MIXTURE + ", repeat = true}", BEFORE)
    return made, pickle.loads(pickle.dumps(made))


PIECES = ["小麦", "油松", "条锈病", "线虫", "苯甲", "丙环唑", "虫害", "5%", "防治", "WG", *"病毒·甲蚜e"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), min_size=1, max_size=4))
def test_spans_are_apart_and_depend_on_their_document_alone(full, texts):
    made, restored = full
    documents = [Document("", text) for text in texts]
    tagged = made.tag(documents)
    assert tagged == [restored.tag([document])[0] for document in documents]
    for document in tagged:
        edges = [edge for entity in document.entities for edge in (entity.start, entity.end)]
        assert edges == sorted(edges)
        assert all(entity.text == document.text[entity.start : entity.end] != "" for entity in document.entities)
