import re
import sys
import unicodedata
from pathlib import Path

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from weaklabel.errors import UserError
from weaklabel.text.characters import to_codes, to_text
from weaklabel.text.folding import INVISIBLE, fold
from weaklabel.text.language import is_chinese_text
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.patterns import Pattern, leftmost
from weaklabel.text.rewrites import RewriteGroup, RewriteTable

FORESTRY = Normalizer.load()
GENERAL = Normalizer.load("builtin:general")
SMALL = Normalizer(
    RewriteTable(
        group=(
            RewriteGroup(preceded_by="[0-9] ?", table={"kg": "千克", "k": "千", "m2|m²": "平方米"}),
            RewriteGroup(followed_by="代", table={"II": "二", "I": "一"}),
            RewriteGroup(table={"克+": "克", "~": "", "2代": "二代"}),
        )
    )
)


def plain_normalize(normalizer, text):
    """(character, original start, original end) for each normalised character, by one slow scan."""
    kept = [(chr(code), place) for place, code in enumerate(fold(to_codes(text)).tolist()) if code != INVISIBLE]
    folded = "".join(character for character, _ in kept)

    def inside_word(place):
        return place > 0 and re.fullmatch("[A-Za-z]{2}", folded[place - 1 : place + 1])

    def rewrite_at(place):
        low = folded.rfind("\n", 0, place) + 1
        line = folded[low:].partition("\n")[0]
        for group in normalizer.rewrites.group:
            for source, replacement in group.table.items():
                whole = f"(?<={group.preceded_by})(?:{source})(?!(?<=[A-Za-z])[A-Za-z])(?={group.followed_by})"
                fires = not inside_word(place) and (is_chinese_text(line) or not is_chinese_text(replacement))
                if fires and (match := regex.compile(whole).match(line, place - low)) and match[0]:
                    return replacement, len(match[0])
        return folded[place], 1

    result, place = [], 0
    while place < len(folded):
        written, length = rewrite_at(place)
        result += [(character, kept[place][1], kept[place + length - 1][1] + 1) for character in written]
        place += length
    return result


def with_origins(normalizer, texts):
    text = normalizer(texts)
    return [
        [(text.string[i], text.origin_starts[i] - base, text.origin_ends[i] - base) for i in range(start, end - 1)]
        for start, end, base in zip(text.bounds, text.bounds[1:], text.original_bounds, strict=False)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("松材線蟲病", "松材线虫病"),
        ("ＬＣ５０（ｍｇ），", "lc50(mg),"),
        ("马\u200b尾\u00ad松\ufeff\ufe0f", "马尾松"),
        ("a\u3000b\tc\u00a0d", "a b c d"),
        ("⽔稻", "水稻"),
        ("⼩⻨⻢尾松⻩⽠⻘⾍", "小麦马尾松黄瓜青虫"),
        ("Sjo\u0308gren", "sjögren"),
        ("İ区", "i区"),
        ("10⁶ ①2龄 m²", "10⁶ ①2龄 m²"),
        ("药后7d", "药后7d"),
        ("", ""),
    ],
)
def test_general_folds_script_width_and_case_only(text, expected):
    assert GENERAL.strings([text]) == [expected]


@pytest.mark.parametrize(
    "spellings", [["蕓薹", "芸薹", "芸苔"], ["𫫇霉灵", "噁霉灵", "恶霉灵"], ["𬞟果", "蘋果", "苹果"]]
)
def test_spellings_of_one_name_meet(spellings):
    assert len(set(GENERAL.strings(spellings))) == 1


def test_folding_twice_changes_nothing():
    codes = np.r_[0:0xD800:7, 0xF900:0x10000, 0x1D400:0x1D800, 0x20000 : sys.maxunicode : 997]
    [once] = GENERAL.strings([to_text(codes)])
    assert GENERAL.strings([once]) == [once]


def test_a_rewrite_stands_for_the_whole_of_what_it_replaced():
    assert with_origins(SMALL, ["松", "3\u200bk\u200bg~松"])[1] == [
        ("3", 0, 1),
        ("千", 2, 5),
        ("克", 2, 5),
        ("松", 6, 7),
    ]


@given(
    st.lists(st.lists(st.sampled_from([*"2 kgmI代克~松\n\u200b", "kg", "m²"]), max_size=12).map("".join), min_size=1)
)
def test_own_rewrites_agree_with_a_plain_scan(texts):
    assert with_origins(SMALL, texts) == [plain_normalize(SMALL, text) for text in texts]


@given(st.data())
def test_bundled_rewrites_agree_with_a_plain_scan(awkward_texts, data):
    without_accents = awkward_texts.filter(lambda text: not any(map(unicodedata.combining, text)))
    texts = data.draw(st.lists(without_accents, min_size=1, max_size=3))
    assert with_origins(FORESTRY, texts) == [plain_normalize(FORESTRY, text) for text in texts]


def test_context_does_not_reach_into_another_document():
    assert SMALL.strings(["3", "kg", "II", "代", "3"]) == ["3", "kg", "ii", "代", "3"]


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 6))))
def test_leftmost_agrees_with_a_plain_scan(intervals):
    expected, reached = [], 0
    for index, (start, length) in sorted(enumerate(intervals), key=lambda item: item[1][0]):
        if start >= reached:
            expected.append(index)
            reached = start + length
    starts, lengths = np.array(intervals, np.int64).reshape(-1, 2).T
    assert leftmost(starts, starts + lengths).tolist() == expected


def test_overrides_keep_the_context_of_a_known_pattern():
    normalizer = Normalizer(SMALL.rewrites.overridden({"kg": "公斤", "亩": "667平方米"}))
    assert normalizer.strings(["3kg kg 亩"]) == ["3公斤 kg 667平方米"]


def test_a_users_rewrite_file(cli):
    Path("mine.toml").write_text('[[group]]\npreceded_by = "[0-9]"\ntable = { "(t|T)" = "吨" }\n', encoding="gb18030")
    Path("corpus.txt").write_text("3T与T\n\n7d\u2028後\n", encoding="utf-8")
    assert cli("normalize", "corpus.txt", "--rewrites", "mine.toml").out == "3吨与T\n7d 后\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[[group]\n", "not valid TOML"),
        ("[[group]]\ntabel = {}\n", "unknown key `group.1.tabel`"),
        ('[[group]]\ntable = { "(" = "x" }\n', "not a regular expression"),
        ('[[group]]\ntable = { "a)(b" = "x" }\n', "not a regular expression"),
        ('[[group]]\ntable = { "a" = "x\\ny" }\n', "group.1.table.a"),
        ("[[group]]\ntable = { '(.)\\1' = 'x' }\n", "refers to a group by number"),
    ],
)
def test_a_bad_rewrite_file_is_named(tmp_path, content, message):
    (tmp_path / "mine.toml").write_text(content, encoding="utf-8")
    with pytest.raises(UserError, match=rf"mine\.toml: .*{re.escape(message)}"):
        Normalizer.load(tmp_path / "mine.toml")


@pytest.mark.parametrize(
    ("table", "text", "expected"),
    [
        ({"(?i)ec": "乳油", "SC": "悬浮剂"}, "用Ec sc SC", "用乳油 sc 悬浮剂"),
        ({"(甲)乙": "丙", "(?P<one>.)(?P=one)": "叠"}, "甲乙 虫虫", "丙 叠"),
        ({"x*": "叉"}, "松xx", "松叉"),
        ({r"\s+": ""}, "油 松\n林", "油松\n林"),
    ],
)
def test_each_row_is_a_regular_expression_of_its_own(table, text, expected):
    assert Normalizer(RewriteTable(group=(RewriteGroup(table=table),))).strings([text]) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Take 5 mg for 7 d.", "Take 5 mg for 7 d."),
        ("The rice (水稻) got 5 mg each day.", "The rice (水稻) got 5 mg each day."),
        ("用Bt WP 5 mg\nUse 5 mg", "用Bt WP 5 毫克\nUse 5 mg"),
        ("イネに5 mgを与えた", "イネに5 mgを与えた"),
        ("ⅲ代幼虫, type Ⅱ", "三代幼虫, type II"),
    ],
)
def test_case_stays_and_rewrites_into_chinese_fire_only_in_chinese(text, expected):
    assert FORESTRY.strings([text], keep_case=True) == [expected]


def test_version_1_lowers_the_case_and_rewrites_any_language():
    assert Normalizer(FORESTRY.rewrites, version=1).strings(["Take 5 mg"], keep_case=True) == ["take 5 毫克"]


def test_a_composed_letter_stands_for_its_accents_too():
    assert with_origins(GENERAL, ["e\u0323\u0302a"]) == [[("ệ", 0, 3), ("a", 3, 4)]]


def test_rewrites_into_chinese_are_not_tried_on_english_lines(monkeypatch):
    tried, matches = [], Pattern.matches
    monkeypatch.setattr(Pattern, "matches", lambda *given: tried.extend(given[2].tolist()) or matches(*given))
    groups = RewriteGroup(table={"kg": "千克"}), RewriteGroup(table={"%": "百分", "~": "-"})
    texts = ["1 kg", "用量为1~2kg或3%", "about 1~2 kg or 3%"]
    assert Normalizer(RewriteTable(group=groups)).strings(texts) == [
        "1 kg",
        "用量为1-2千克或3百分",
        "about 1-2 kg or 3%",
    ]
    tried.clear()
    assert Normalizer(RewriteTable(group=groups[:1])).strings(texts[::2]) == texts[::2] and not tried
