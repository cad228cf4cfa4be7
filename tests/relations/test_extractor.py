"""The names and the offsets in a row of evidence."""

import pytest
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("水稻纹枯病用井冈霉素。", "水稻纹枯病"),
        ("水稻的管理。纹枯病用井冈霉素。", "水稻纹枯病"),
        ("早稻纹枯病用井冈霉素。", "水稻纹枯病"),
        ("稻纹枯病用井冈霉素。", "水稻纹枯病"),
        ("Sheath blight of rice is reduced by validamycin.", "水稻纹枯病"),
        ("小麦的管理。纹枯病用井冈霉素。", "小麦纹枯病"),
        ("纹枯病用井冈霉素。", "纹枯病"),
        ("西红柿晚疫病用甲霜灵。", "番茄晚疫病"),
        ("水稻稻瘟病用三环唑。", "稻瘟病"),
        ("水稻的管理。稻瘟病用三环唑。", "稻瘟病"),
        ("酸枣上的枣疯病用多菌灵。", "枣疯病"),
        ("水稻褐稻虱用吡蚜酮。", "褐飞虱"),
    ],
)
def test_a_disease_has_one_name_in_every_relation(evidence, text, name):
    rows = evidence(text)
    assert {row["head" if row["relation"] == "ATTACKS" else "tail"] for row in rows} == {name}


def test_a_disease_on_two_plants_is_two_diseases(evidence):
    rows = evidence("白粉病为害小麦和黄瓜，可用三唑酮。")
    expected = [("小麦白粉病", "小麦"), ("黄瓜白粉病", "黄瓜"), ("三唑酮", "白粉病")]
    assert [(row["head"], row["tail"]) for row in rows] == expected


def test_evidence_quotes_both_sentences(evidence):
    (row,) = evidence("🌲蚜\u200b虫多发。\n 可用吡虫啉。")
    assert (row["sentence"], row["sentence_start"], row["head_start"]) == ("可用吡虫啉。", 9, 11)
    assert (row["tail_sentence"], row["tail_text"], row["tail_start"]) == ("🌲蚜\u200b虫多发。", "蚜\u200b虫", 1)


@given(data=st.data())
def test_offsets_point_into_the_original_text(evidence, awkward_texts, data):
    pieces = awkward_texts | st.sampled_from(["蚜虫", "10%", "乐果", "乳油", "800倍", "黄瓜霜霉病", "分别", "(", "；"])
    text = "".join(data.draw(st.lists(pieces, max_size=8))) + "。蚜虫用乐果"
    rows = evidence(text)
    assert rows
    for row in rows:
        for side in ("head", "tail"):
            assert text[row[f"{side}_start"] : row[f"{side}_end"]] == row[f"{side}_text"]
        assert text.startswith(row["sentence"], row["sentence_start"]) and row["head_text"] in row["sentence"]
        assert row["tail_text"] in row.get("tail_sentence", row["sentence"])
        assert all(row.get(name, "") in text for name in ("strength", "formulation", "dose"))
