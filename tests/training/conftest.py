import re

import numpy as np
import pytest

from weaklabel.text.spans import Spans
from weaklabel.training.examples import Examples

TYPES = ("A", "B")


@pytest.fixture(scope="session")
def marked():
    """Examples from sentences in which [names] of type A and {names} of type B are marked."""

    def parse(*sentences, kinds=None):
        plain, spans = [], []
        for sentence in sentences:
            text, before = "", sum(map(len, plain))
            for piece in re.findall(r"\[.*?]|{.*?}|.", sentence):
                if len(piece) > 1:
                    spans.append((before + len(text), before + len(text) + len(piece) - 2, "[{".index(piece[0])))
                text += piece[1:-1] or piece
            plain.append(text)
        starts, ends, types = np.array(spans, np.int64).reshape(-1, 3).T
        examples = Examples.of(plain, Spans(starts, ends, types, np.ones(len(spans))), TYPES)
        if kinds:
            examples.kinds[:] = kinds
        return examples

    return parse
