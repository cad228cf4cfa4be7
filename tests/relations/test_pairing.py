"""Which head goes with which tail, under the bundled relations."""

import pytest


def pairs(rows):
    return {f"{row['head_text']}>{row['tail_text']}" for row in rows}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("吡虫啉、啶虫脒可防治蚜虫和蓟马。", "吡虫啉>蚜虫 吡虫啉>蓟马 啶虫脒>蚜虫 啶虫脒>蓟马"),
        ("防治蚜虫用吡虫啉防治红蜘蛛用哒螨灵", "吡虫啉>蚜虫 哒螨灵>红蜘蛛"),
        ("可用吡虫啉防治蚜虫，红蜘蛛可用哒螨灵。", "吡虫啉>蚜虫 哒螨灵>红蜘蛛"),
        ("蚜虫，蓟马，粉虱可用吡虫啉。", "吡虫啉>蚜虫 吡虫啉>蓟马 吡虫啉>粉虱"),
        ("害虫有蚜虫、红蜘蛛，对于蚜虫，可用吡虫啉。", "吡虫啉>蚜虫"),
        ("吡虫啉对蚜虫有效，对蓟马也有效。", "吡虫啉>蚜虫 吡虫啉>蓟马"),
        ("蚜虫多发。可喷吡虫啉，红蜘蛛可用哒螨灵。", "吡虫啉>蚜虫 哒螨灵>红蜘蛛"),
        ("防治蚜虫和红蜘蛛，可分别用吡虫啉和哒螨灵。", "吡虫啉>蚜虫 哒螨灵>红蜘蛛"),
        ("吡虫啉和啶虫脒对蚜虫和蓟马的防效分别为90%和80%。", "吡虫啉>蚜虫 吡虫啉>蓟马 啶虫脒>蚜虫 啶虫脒>蓟马"),
        ("蚜虫：吡虫啉2000倍液\n红蜘蛛：哒螨灵3000倍液", "吡虫啉>蚜虫 哒螨灵>红蜘蛛"),
        ("吡蚜酮是一种新药。对蚜虫有特效。", "吡蚜酮>蚜虫"),
        ("一、霜霉病。常与角斑病混发。可喷百菌清，兼治疫病。", "百菌清>霜霉病 百菌清>疫病"),
        ("一、蚜虫。可喷吡虫啉。近年红蜘蛛也多。可喷哒螨灵。", "吡虫啉>蚜虫 哒螨灵>红蜘蛛"),
        ("早疫病多发。蚜虫也多。可喷代森锰锌。", "代森锰锌>早疫病"),
        ("蚜虫会诱发煤污病，可喷吡虫啉。", "吡虫啉>蚜虫"),
        ("田间有早疫病和蚜虫。病害可用代森锰锌，虫害可用吡虫啉。", "代森锰锌>早疫病 吡虫啉>蚜虫"),
        ("防治蚜虫用吡虫啉。用莠去津除草。喷矮壮素。防治地下害虫用毒死蜱。", "吡虫啉>蚜虫"),
        ("防治蚜虫可用5%甲乙丙2000倍液。", "甲乙丙>蚜虫"),
    ],
)
def test_a_pesticide_gets_its_own_targets(evidence, text, expected):
    assert pairs(evidence(text, "CONTROLS")) == set(expected.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("防治蚜虫禁止使用甲胺磷、氧乐果，可用吡虫啉。", "吡虫啉>蚜虫"),
        ("禁止使用甲胺磷，氧乐果，克百威防治蚜虫。", ""),
        ("防治蚜虫可用吡虫啉，不要用敌敌畏。", "吡虫啉>蚜虫"),
        ("吡虫啉对蚜虫有效，对红蜘蛛无效。", "吡虫啉>蚜虫"),
        ("吡虫啉对红蜘蛛无效，但对蚜虫有效。", "吡虫啉>蚜虫"),
        ("褐飞虱对吡虫啉已产生高抗性，应停止使用。可改用吡蚜酮。", "吡蚜酮>褐飞虱"),
        ("褐飞虱对吡虫啉已产生抗性，不宜再用吡虫啉，建议喷吡蚜酮。", "吡蚜酮>褐飞虱"),
        ("防治蚜虫用吡虫啉，不能与波尔多液、石硫合剂混用。", "吡虫啉>蚜虫"),
        ("防治蚜虫可用乐果，收获前7天停止用药。", "乐果>蚜虫"),
        ("蚜虫发生重。桃树对乐果敏感，易产生药害。", ""),
    ],
)
def test_advice_against_a_pesticide_is_no_fact(evidence, text, expected):
    assert pairs(evidence(text, "CONTROLS")) == set(expected.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("黄瓜霜霉病和白粉病", "黄瓜霜霉病>黄瓜 白粉病>黄瓜"),
        ("稻飞虱和小麦赤霉病", "小麦赤霉病>小麦"),
        ("桃树蚜虫", "桃树蚜虫>桃树"),
        ("玉米螟、稻瘟病和甜菜夜蛾", ""),
        ("黄瓜花叶病毒可侵染番茄。", "黄瓜花叶病毒>番茄"),
        ("稻田里有福寿螺。", "福寿螺>稻"),
        ("美国白蛾不为害油松，主要为害白蜡。", "美国白蛾>白蜡"),
        ("小麦与油菜轮作可减轻全蚀病。", "全蚀病>小麦"),
        ("苹果园管理。清除马齿苋、反枝苋等杂草，可减少红蜘蛛。", "红蜘蛛>苹果"),
        ("春季果园管理。苹果要防腐烂病。梨树要修剪。再防黑星病。", "腐烂病>苹果 黑星病>梨树"),
        ("杨树要早防。棉黄萎病也重。", ""),
    ],
)
def test_a_pest_gets_its_own_hosts(evidence, text, expected):
    assert pairs(evidence(text, "ATTACKS")) == set(expected.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("七星瓢虫捕食棉蚜，赤眼蜂寄生玉米螟卵。", {"七星瓢虫>棉蚜", "赤眼蜂>玉米螟"}),
        ("调查了七星瓢虫和棉蚜的数量。", set()),
        ("Harmonia axyridis preys on aphids.", {"Harmonia axyridis>aphids"}),
        ("Aphids, thrips, and whiteflies damage tomato.", {"Aphids>tomato", "thrips>tomato", "whiteflies>tomato"}),
        (
            "Imidacloprid and abamectin kill aphids and thrips, respectively.",
            {"Imidacloprid>aphids", "abamectin>thrips"},
        ),
        ("For aphids, use imidacloprid, and for thrips, use abamectin.", {"imidacloprid>aphids", "abamectin>thrips"}),
        ("Do not use imidacloprid against aphids; use pymetrozine.", {"pymetrozine>aphids"}),
        ("The fall armyworm does not attack cassava but feeds on maize.", {"fall armyworm>maize"}),
        (
            "Wheat stripe rust is back. Spray tebuconazole.",
            {"Wheat stripe rust>Wheat", "tebuconazole>Wheat stripe rust"},
        ),
    ],
)
def test_natural_enemies_and_english(evidence, text, expected):
    assert pairs(evidence(text)) == expected


@pytest.mark.parametrize(
    ("text", "reach"),
    [
        ("番茄蚜虫", "name"),
        ("蚜虫为害番茄。", "clause"),
        ("番茄开花后，蚜虫增多。", "sentence"),
        ("春季管理。番茄：\n多浇水。蚜虫增多。", "heading"),
        ("番茄的管理。地边种有玉米。蚜虫增多。", "title"),
        ("春季管理。要给番茄浇水。蚜虫增多。", "list"),
        ("蚜虫增多。要给番茄浇水。", "subject"),
    ],
)
def test_a_fact_says_how_it_was_found(evidence, text, reach):
    assert [(row["head"], row["tail"], row["found_by"]) for row in evidence(text)] == [("蚜虫", "番茄", reach)]
