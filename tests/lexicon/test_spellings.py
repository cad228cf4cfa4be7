"""The forms in which a term is found, and what the user's lists say against the bundled ones."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weaklabel import Document
from weaklabel.lexicon.files.sources import WordList
from weaklabel.lexicon.labeller import Labeller
from weaklabel.lexicon.rules import RuleSet
from weaklabel.text.normalizer import Normalizer


def words(rows, name="mine.tsv"):
    """From `term:TYPE:canonical` rows between bars. The type defaults to X."""
    cells = [[*row.split(":"), "", ""] for row in rows.split("|")]
    return WordList(name, [c[0] for c in cells], [c[1] or "X" for c in cells], [c[2] for c in cells])


def tag(labeller, text):
    if isinstance(labeller, str):
        labeller = Labeller(Normalizer.load(), [words(labeller)])
    return labeller.tag([Document("", text)])[0].entities


@pytest.fixture(scope="module")
def bundled():
    return Labeller.load()


def beside(bundled, rows):
    return Labeller(bundled.normalizer, [*bundled.dictionary.word_lists, words(rows)], RuleSet.load())


@pytest.mark.parametrize(
    ("terms", "text", "expected"),
    [
        ("WHO|AIDS|Ca|mRNA", "who aids WHO, AIDS, ca. Ca, CA, mrna, mRNA", "WHO|AIDS|Ca|mRNA"),
        ("Oak|ASPIRIN|Burkitt Lymphoma", "oak, Aspirin, BURKITT LYMPHOMA", "oak|Aspirin|BURKITT LYMPHOMA"),
        ("Bt|TMV", "用bt防治, tmv病, a bt b", "bt|tmv"),
        ("fly|larva|leaf|louse|NSAID", "flies, larvae, leaves, lice, NSAIDs, flys", "flies|larvae|leaves|lice|NSAIDs"),
        (
            "pine wilt",
            "pine  wilt, pine-wilt, pine\nwilt, pine\twilt, pine\n\nwilt",
            "pine  wilt|pine-wilt|pine\nwilt|pine\twilt",
        ),
        ("nematode|bean", "nema-\ntode, to be an, nema tode", "nema-\ntode"),
        ("alpha - methyldopa|Crohn ' s", "alpha-methyldopa, Crohn’s", "alpha-methyldopa|Crohn’s"),
        ("мир|οξύ|café", "Владимир мир οξύτητα cafe\u0301 cafés", "мир|cafe\u0301"),
        ("소나무", "소나무는", "소나무"),
        (
            "松材线虫病|水稻",
            "松材线\n虫病, 松材 线虫病, 松材\t线虫病, 水 稻, 防治水\n稻害虫",
            "松材线\n虫病|松材 线虫病|水 稻|水\n稻",
        ),
        ("苹果|轮纹病|苹果轮纹病", "苹果 轮纹病, 苹果\n轮纹病", "苹果|轮纹病|苹果|轮纹病"),
        ("大豆|玉米|米兰", "面积很大 豆类多, 玉米\n兰州", "玉米"),
        ("郑单958", "郑单 958", "郑单 958"),
    ],
)
def test_forms(terms, text, expected):
    assert "|".join(entity.text for entity in tag(terms, text)) == expected


@given(st.lists(st.text("松毛ab -\n\t", max_size=8), min_size=2, max_size=4))
def test_no_match_reaches_into_another_document(texts):
    labeller = Labeller(Normalizer.load(), [words("松毛|a b|ab|b-松|毛a")])
    documents = [Document("", text) for text in texts]
    assert labeller.tag(documents) == [labeller.tag([document])[0] for document in documents]


@pytest.mark.parametrize(
    ("terms", "text", "expected"),
    [
        ("CO::carbon monoxide|Co::cobalt", "Co, CO, co", ["cobalt", "carbon monoxide"]),
        ("Pinus nigra", "P. nigra, P.nigra, p. nigra", ["Pinus nigra"] * 2),
        ("Pinus nigra|Populus nigra", "P. nigra is Populus nigra", ["Populus nigra"] * 2),
        ("Pinus nigra|Populus nigra", "P. nigra", []),
        ("brown planthopper::褐飞虱", "Brown planthoppers (BPHs) fly, as BPH does.", ["褐飞虱"] * 3),
        ("renal failure", "acute renal failure (ARF): ARF", ["renal failure", None, None]),
        ("rice", "rice (IR64) and rice (USA): IR64", ["rice"] * 2),
        ("褐飞虱", "褐飞虱(Nilaparvata lugens, BPH)迁飞，BPH多", ["褐飞虱"] * 3),
        ("吡虫啉|水稻", "吡虫啉(WP), 水稻(CK), 水稻(TN1)", ["吡虫啉", "水稻", "水稻"]),
        ("褐飞虱|BPH:*", "褐飞虱(BPH)", ["褐飞虱"]),
    ],
)
def test_short_forms_keep_the_canonical_name(terms, text, expected):
    assert [entity.canonical for entity in tag(terms, text)] == expected


@pytest.mark.parametrize(
    ("rows", "text", "expected"),
    [
        ("红富士:VARIETY", "红富士", [("VARIETY", "红富士")]),
        ("褐稻虱:PEST", "褐稻虱", [("PEST", "褐飞虱")]),
        ("褐飞虱:PEST:BPH-1", "褐飞虱、褐稻虱", [("PEST", "BPH-1")] * 2),
        ("稻虱:PEST:褐稻虱", "稻虱、褐稻虱", [("PEST", "褐稻虱")] * 2),
        ("bt:GENE", "Bt", [("GENE", "bt")]),
        ("萄糖:SUGAR", "葡萄糖", [("SUGAR", "萄糖")]),
        ("葡萄:PLANT", "葡萄糖", []),
        ("桃、杏:*|油松:*", "桃、杏、油松", [("PLANT", "桃"), ("PLANT", "杏")]),
        ("油松白粉病:*", "油松白粉病", [("PLANT", "油松"), ("DISEASE", "白粉病")]),
        ("桃、杏:O", "桃、杏", []),
    ],
)
def test_the_users_word_holds(bundled, rows, text, expected):
    assert [(entity.label, entity.canonical) for entity in tag(beside(bundled, rows), text)] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("早稻纹枯病", ["水稻纹枯病"]),
        ("早稻稻瘟病", ["稻瘟病"]),
        ("番茄烟草花叶病毒", ["烟草花叶病毒"]),
        ("吡虫啉imidacloprid", ["吡虫啉"] * 2),
        ("松材线虫(Bursaphelenchus xylophilus), pine wood nematodes, B. xylophilus", ["松材线虫"] * 4),
    ],
)
def test_bundled_canonical_names_are_true(bundled, text, expected):
    assert [entity.canonical for entity in tag(bundled, text)] == expected


def test_a_joined_name_keeps_its_parts(bundled):
    [entity] = tag(bundled, "有油松白粉病")
    assert [(part.start, part.text, part.label) for part in entity.parts] == [
        (1, "油松", "PLANT"),
        (3, "白粉病", "DISEASE"),
    ]


@pytest.mark.parametrize(
    ("pattern", "expected"), [("[A-Z]{3}", ["ABC"]), ("[a-c]{3}", ["ABC", "abc"]), ("(?-i)abc", ["abc"])]
)
def test_an_expression_with_capitals_is_exact(pattern, expected):
    rules = RuleSet(rule=[{"kind": "pattern", "name": "p", "pattern": pattern, "type": "X", "new_type": True}])
    assert [entity.text for entity in tag(Labeller(Normalizer.load(), [], rules), "ABC abc")] == expected


def test_version_1_matches_terms_only_as_listed():
    labeller = Labeller(Normalizer(Normalizer.load().rewrites, version=1), [words("WHO|aphid|水稻")])
    stored = {
        key: value for key, value in labeller.settings().items() if key not in ("matching_version", "corrections")
    }
    assert [entity.text for entity in tag(Labeller.from_settings(stored), "who, aphids, 水 稻")] == ["who"]


def test_stored_options_hold_no_outside_path(tmp_path):
    (tmp_path / "mine.toml").write_text("")
    assert Labeller.load("builtin:pests", tmp_path / "mine.toml").options == [
        "--dict=builtin:pests",
        "--rules=mine.toml",
    ]
