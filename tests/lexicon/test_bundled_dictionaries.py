import runpy
from collections import Counter

import pytest

from weaklabel import Document, check_dictionaries
from weaklabel.bundled_files import bundled
from weaklabel.lexicon.labeller import Labeller


@pytest.fixture(scope="module")
def labeller():
    return Labeller.load()


def found(labeller, text):
    [document] = labeller.tag([Document("", text)])
    return [(text[entity.start : entity.end], entity.canonical) for entity in document.entities]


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


def test_an_alias_is_not_its_main_name_without_the_host():
    """Such an alias would turn 甘蔗 + 铁甲虫 into 稻铁甲虫. The exceptions keep a host, or have only one."""
    rows = [line.split("\t") for line in bundled("dictionaries/pests.tsv").read_text("utf-8").splitlines()]
    tails = {term for term, _, canonical, _ in rows if canonical.endswith(term)}
    assert tails == {"麦吸浆虫", "槐尺蠖", "橘大实蝇", "纵卷叶螟", "齿叶矮缩病"}


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("高粱谷枯病", "高粱谷枯病"),
        ("樱桃袋果病", "樱桃袋果病"),
        ("山楂举肢蛾", "举肢蛾"),
        ("茭白铁甲虫", "铁甲虫"),
        ("杜鹃军配虫", "军配虫"),
        ("龙眼蒂蛀虫", "蒂蛀虫"),
        ("菊花方翅网蝽", "方翅网蝽"),
        ("水稻铁甲虫", "稻铁甲虫"),
        ("水稻南方黑条矮缩病", "南方水稻黑条矮缩病"),
    ],
)
def test_a_host_and_a_generic_name_give_no_other_species(labeller, text, canonical):
    assert found(labeller, text) == [(text, canonical)]


@pytest.mark.parametrize("name", ["豆角", "地瓜", "宁夏枸杞", "附子", "稻谷", "沉香", "硫酸烟碱", "茶长卷叶蛾"])
def test_a_vague_name_a_relative_or_a_product_stands_for_itself(labeller, name):
    assert found(labeller, name) == [(name, name)]


@pytest.mark.parametrize("name", ["樟颈曼盲蝽", "沙柳木蠹蛾", "松树脂溃疡病", "白蜡吉丁柄腹茧蜂"])
def test_rare_names_are_listed(labeller, name):
    assert found(labeller, f"林间有{name}。") == [(name, name)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("白菜喜凉，小麦喜光", "白菜 小麦"),
        ("早稻腾茬后整地", "早稻"),
        ("果农达到增收目标", ""),
        ("喷施农达后", "农达"),
        ("这种核桃小而硬", "核桃"),
        ("小麦冬前管理", "小麦"),
        ("油茶花期和杨梅花期", "油茶 杨梅"),
        ("油菜心叶发黄", "油菜"),
        ("茭白发病后", "茭白"),
        ("油松树干和番茄子叶", "油松 番茄"),
        ("杨树干枯，茄子叶发黄", "杨树 茄子"),
        ("目前胡萝卜已出苗", "胡萝卜"),
        ("麦田鼠害较轻", ""),
        ("很多人参与", ""),
        # A blocked phrase must leave these alone.
        ("玉米面积扩大", "玉米"),
        ("预防疫病，预防线虫", "疫病 线虫"),
        ("油松土壤和银杏林", "油松 银杏"),
        ("人参与西洋参", "人参 西洋参"),
        ("其中稻飞虱最多", "稻飞虱"),
        ("樱桃色泽好，葡萄糖度高", "樱桃 葡萄"),
    ],
)
def test_names_end_where_the_words_do(labeller, text, names):
    assert [name for name, _ in found(labeller, text)] == names.split()
