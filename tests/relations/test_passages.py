import tracemalloc

from weaklabel import Document, Entity
from weaklabel.relations.passages import read_passages
from weaklabel.relations.schema import RelationSet


def test_placing_an_entity_does_not_copy_a_long_document():
    """A copy for each entity would make the time grow with the square of the length."""
    text = "天气晴。" * 25_000 + "有\u200b蚜虫。"
    (passage,) = read_passages([Document("a", text)], RelationSet.load(), None)
    tracemalloc.start()
    try:
        mention = passage.mention(Entity(100_002, 100_004, "PEST", "蚜虫"))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert passage.text[mention.start : mention.end] == "蚜虫"
    assert peak < 400_000
