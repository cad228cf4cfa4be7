from collections import Counter

import numpy as np

from weaklabel.training import augmentation
from weaklabel.training.examples import COMPLETE, MATCHED


def test_swapping_changes_names_and_nothing_else(marked):
    examples = marked("[油松]上有{天牛}。", "无", "{白蛾}{天牛}")
    swapped, origins = augmentation.swap(examples, [["马尾松"], ["蚜"]], 1, np.random.default_rng(0))
    expected = marked("[马尾松]上有{蚜}。", "无", "{蚜}{蚜}")
    assert swapped.sentences == expected.sentences
    assert [swapped.values[code] for code in swapped.codes] == [expected.values[code] for code in expected.codes]
    assert "".join(examples.text[origin] for origin in origins[swapped.unknown]) == "上有。无"


def test_a_lesson_has_the_asked_length_and_favours_complete_sentences(marked):
    examples = marked("[油松]林", "[侧柏]林", kinds=[MATCHED, COMPLETE])
    drawn, origins = augmentation.draw(examples, 120, np.random.default_rng(0))
    assert Counter(drawn.sentences) == {"油松林": 10, "侧柏林": 30}
    assert "".join(examples.text[origin] for origin in origins) == drawn.text
