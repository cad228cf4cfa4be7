import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weaklabel.text.normalizer import Normalizer
from weaklabel.text.sentences import LONGEST, split_sentences
from weaklabel.text.spans import Spans

NORMALIZER = Normalizer.load()


def split(texts, spans=(), keep_whole=0):
    text = NORMALIZER(texts)
    sentences = split_sentences(text, Spans(*np.array(spans, np.int64).reshape(-1, 2).T), keep_whole)
    result = [[] for _ in texts]
    for document, piece in zip(text.document_at(sentences.starts), sentences.strings(text.string), strict=True):
        result[document].append(piece)
    return result


@pytest.mark.parametrize(
    "expected",
    [
        ["甲。", "乙!", "丙?", "丁"],
        ["他说:“有虫。” ", "真的?!", "是。"],
        ["1.8%乳油;2.5倍。"],
        ["甲\n\n", "乙"],
        ["fusarium sp. nov. was found. ", "it spread."],
        ["It rose to 5. ", "Then DNA. ", 'He said "Stop." ', "We left (soon.) ", "Go on."],
        ["See http://a.org/x?y=1&z=A.B for Fig. 2 by Dr. Smith et al. (2020). ", "M. Ross and the U.S. Army came."],
        ["Pine wilt\ndisease spreads,\nand fast.\n", "Title\n", "Next."],
        ["Он ушёл. ", "Она пришла."],
        ["。。"],
        [""],
    ],
)
def test_where_sentences_end(expected):
    assert split(["".join(expected)]) == [expected]


def test_a_name_is_not_cut():
    assert split(["看天啊!妈妈。好"], [(1, 6)]) == [["看天啊!妈妈。", "好"]]
    assert split(["看天啊!妈妈。好"], [(1, 4), (4, 6)]) == [["看天啊!", "妈妈。", "好"]]


def test_short_documents_can_stay_whole():
    assert split(["甲。乙", "甲。乙丙"], keep_whole=3) == [["甲。乙"], ["甲。", "乙丙"]]


@given(st.data())
def test_nothing_is_lost_and_neighbours_do_not_matter(awkward_texts, data):
    texts = data.draw(st.lists(awkward_texts, min_size=1, max_size=5))
    together = split(texts)
    assert ["".join(pieces) for pieces in together] == NORMALIZER.strings(texts, keep_case=True)
    assert together == [split([text])[0] for text in texts]
    assert all(pieces == [""] or all(pieces) for pieces in together)


@pytest.mark.parametrize("unit", ["松", "油松林发生虫害,", " ", "。", "3kg", "a"])
@pytest.mark.parametrize("length", [LONGEST, LONGEST + 1, LONGEST + 2, 30_000])
def test_long_lines_are_cut_to_size(unit, length):
    text = (unit * length)[:length]
    [pieces, _] = split([text, "后"])
    assert "".join(pieces) == NORMALIZER.strings([text])[0]
    assert all(0 < len(piece) <= LONGEST for piece in pieces)
    if unit.endswith(","):
        assert all(piece.endswith(",") for piece in pieces[:-1])


def test_a_long_line_is_cut_around_names_and_rewrites():
    [pieces] = split(["马尾松" * 1000], [(start, start + 3) for start in range(0, 3000, 3)])
    assert len(pieces) > 1 and all(len(piece) % 3 == 0 for piece in pieces)
    assert split(["松" * 2000], [(10, 1990)]) == [["松" * 2000]]
    [pieces] = split(["重3kg" * 1000])
    assert not any(piece.endswith("千") for piece in pieces)
