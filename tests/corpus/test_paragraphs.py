import textwrap

import pytest

from weaklabel import Corpus, UserError

CHINESE = [
    "近年来松材线虫病在南方多个省份的马尾松林中持续扩散。林业部门组织了多次普查并清理了大量枯死木。",
    "使用噻虫啉防治松墨天牛，" * 4 + "有效。",
]
ENGLISH = [
    "The pine wood nematode spreads fast. " * 4 + "It kills.",
    "Beetles carry it from tree to tree. " * 3 + "So.",
]


def documents(tmp_path, text, unit):
    (path := tmp_path / "a.txt").write_text(text, "utf-8")
    return [(row["id"], row["text"]) for batch in Corpus([path], unit=unit).batches() for row in batch.to_pylist()]


@pytest.mark.parametrize(("texts", "width"), [(CHINESE, 20), (ENGLISH, 50)])
@pytest.mark.parametrize(("between", "indent"), [("\n\n", ""), ("\n", "　　"), ("\n", "")])
def test_wrapped_lines_are_joined(tmp_path, caplog, texts, width, between, indent):
    text = between.join(textwrap.fill(paragraph, width, initial_indent=indent) for paragraph in texts)
    assert [text for _, text in documents(tmp_path, text, "paragraph")] == texts
    assert not caplog.text
    documents(tmp_path, text, "line")
    assert "--unit paragraph" in caplog.text


def test_whole_lines_stay_apart_and_give_no_warning(tmp_path, caplog):
    text = "\n".join(CHINESE * 3)
    assert documents(tmp_path, text, "paragraph") == documents(tmp_path, text, "line")
    assert not caplog.text


def test_a_file_as_one_document(tmp_path):
    assert documents(tmp_path, " 甲\n\n乙\n", "file") == [("a.txt", " 甲\n\n乙\n")]
    with pytest.raises(UserError, match="--unit takes"):
        Corpus([], unit="page")
