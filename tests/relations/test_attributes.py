"""Strength, formulation and dose."""

import pytest

from weaklabel import Document, Entity, document_facts


def written(rows):
    return [(row["head"], *map(row.get, ("strength", "formulation", "dose"))) for row in rows]


@pytest.mark.parametrize(
    ("advice", "expected"),
    [
        (
            "10%吡虫啉可湿性粉剂2000倍液或3%啶虫脒EC 1500倍液",
            [("吡虫啉", "10%", "可湿性粉剂", "2000倍液"), ("啶虫脒", "3%", "EC", "1500倍液")],
        ),
        ("800倍乐果或1000倍敌敌畏", [("乐果", None, None, "800倍"), ("敌敌畏", None, None, "1000倍")]),
        ("40%乐果或敌敌畏1000倍液", [("乐果", "40%", None, "1000倍液"), ("敌敌畏", None, None, "1000倍液")]),
        ("乐果1000倍液或敌敌畏", [("乐果", None, None, "1000倍液"), ("敌敌畏", None, None, None)]),
        ("乐果和敌敌畏，每亩分别用20克和30克", [("乐果", None, None, "20克"), ("敌敌畏", None, None, "30克")]),
        ("吡虫啉70%水分散粒剂，每亩3克", [("吡虫啉", "70%", "水分散粒剂", "每亩3克")]),
        ("１０％吡蟲啉可濕性粉劑２０００倍液", [("吡虫啉", "１０％", "可濕性粉劑", "２０００倍液")]),
        ("15%粉锈宁（三唑酮）乳油1500倍液", [("三唑酮", "15%", "乳油", "1500倍液")]),
        ("吡虫啉兑水40～50公斤，防效达95%", [("吡虫啉", None, None, None)]),
        ("吡虫啉，另加0.2%磷酸二氢钾500倍液", [("吡虫啉", None, None, None)]),
        ("吡虫啉，不要用40%乐果1000倍液", [("吡虫啉", None, None, None)]),
        ("1:1:200波尔多液", [("波尔多液", None, None, "1:1:200")]),
    ],
)
def test_values_belong_to_their_own_pesticide(evidence, advice, expected):
    assert written(evidence(f"防治蚜虫可用{advice}。")) == expected


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("蚜虫用乐果800～1000倍液", "dose", (800, 1000, "fold")),
        ("蚜虫用乐果800倍至1,000倍液", "dose", (800, 1000, "fold")),
        ("蚜虫每亩用吡虫啉20克或乐果50毫升", "dose", (50, 50, "mL/mu")),
        ("蚜虫用乐果50mL/667m~2", "dose", (50, 50, "mL/mu")),
        ("蚜虫用乐果1.5 kg·hm-2", "dose", (1.5, 1.5, "kg/ha")),
        ("蚜虫每100公斤种子用吡虫啉200克", "dose", (200, 200, "g/100 kg")),
        ("蚜虫用70%吡虫啉按种子重量的0.2%拌种", "dose", (0.2, 0.2, "% of seed")),
        ("蚜虫用异丙威烟剂每亩每次250克", "dose", (250, 250, "g/mu")),
        ("蚜虫用0.3%～0.5%苦参碱", "strength", (0.3, 0.5, "%")),
        ("蚜虫用200克/升吡虫啉", "strength", (200, 200, "g/L")),
        ("蚜虫用3-5度石硫合剂", "strength", (3, 5, "°Bé")),
        ("For aphids apply pymetrozine 50% WG at 150–200 g a.i./ha.", "dose", (150, 200, "g a.i./ha")),
        ("For aphids apply pymetrozine at 0.5 to 1 g per litre of water.", "dose", (0.5, 1, "g/L")),
    ],
)
def test_values_are_also_numbers_with_a_unit(evidence, text, name, expected):
    row = evidence(text)[-1]
    assert (row[f"{name}_min"], row[f"{name}_max"], row[f"{name}_unit"]) == expected


@pytest.mark.parametrize("canonical", ["阿维菌素", None])
def test_values_inside_a_product_name_are_read(canonical):
    text = "1.8%阿维菌素乳油3000倍液防治蚜虫"
    entities = Entity(0, 10, "PESTICIDE", text[:10], canonical=canonical), Entity(18, 20, "PEST", "蚜虫")
    assert written(document_facts([Document("a", text, entities)])) == [("阿维菌素", "1.8%", "乳油", "3000倍液")]
