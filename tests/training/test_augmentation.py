from collections import Counter

import numpy as np

from weaklabel.lexicon.labeller import Labeller
from weaklabel.text.normalizer import Normalizer
from weaklabel.training.augmentation import augmented, swap
from weaklabel.training.examples import COMPLETE, MATCHED


def test_swapping_changes_names_and_nothing_else(marked):
    examples = marked("[油松]上有{天牛}。", "无", "{白蛾}{天牛}")
    swapped = swap(examples, [["马尾松"], ["蚜"]], 1, np.random.default_rng(0))
    expected = marked("[马尾松]上有{蚜}。", "无", "{蚜}{蚜}")
    assert swapped.sentences == expected.sentences
    assert [swapped.values[code] for code in swapped.codes] == [expected.values[code] for code in expected.codes]


def test_the_text_has_the_asked_number_of_tokens_and_favours_complete_sentences(marked):
    examples = marked("[油松]林", "[white pine] forest", kinds=[MATCHED, COMPLETE])
    drawn = augmented(examples, Labeller(Normalizer.load()), tokens=120, passes=100, swapped=0, seed=0)
    assert Counter(drawn.sentences) == {"油松林": 10, "white pine forest": 30}
