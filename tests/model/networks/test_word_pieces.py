"""Characters against the tokens that a tokenizer gives for them, one by one."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from weaklabel.model.networks.word_pieces import DROPPED, FIRST, INNER, LAST, WHOLE, cut

sentences = st.text("松虫害20ec .%é한\u0301\ufffd𠮷", min_size=1, max_size=90)


@pytest.fixture(scope="module")
def tokenizer(tiny_encoder):
    return Tokenizer.from_file(str(tiny_encoder / "tokenizer.json"))


def test_roles(tokenizer):
    [pieces] = cut(tokenizer, [" 松20 "], 512)
    assert pieces.roles.tolist() == [DROPPED, WHOLE, FIRST, LAST, DROPPED]
    [pieces] = cut(tokenizer, ["жжжж"], 512)
    assert (pieces.rows.tolist(), pieces.roles.tolist()) == ([1] * 4, [FIRST, INNER, INNER, LAST])


@given(sentence=sentences, longest=st.sampled_from([3, 10, 18, 42, 512]))
@example(sentence="   ", longest=10)
def test_each_character_reads_its_own_token_with_context(tokenizer, sentence, longest):
    [pieces] = cut(tokenizer, [sentence], longest)
    whole = tokenizer.encode(sentence, add_special_tokens=False)
    frame = [tokenizer.token_to_id("[CLS]"), tokenizer.token_to_id("[SEP]")]
    assert all(len(window) <= longest and window[[0, -1]].tolist() == frame for window in pieces.windows)
    assert len(pieces.rows) == len(sentence)
    margin = (longest - 2) // 8
    places = [(number, position) for number, window in enumerate(pieces.windows) for position in range(len(window))]
    for place, (row, role) in enumerate(zip(pieces.rows, pieces.roles, strict=True)):
        window, position = places[row]
        holders = [token for token, (start, end) in enumerate(whole.offsets) if start <= place < end]
        assert (role == DROPPED) == (not holders)
        if holders:
            token = holders[-1]
            before, after = min(margin, token), min(margin, len(whole.ids) - 1 - token)
            context = pieces.windows[window][position - before : position + after + 1]
            assert context.tolist() == whole.ids[token - before : token + after + 1]


@given(batch=st.lists(sentences, min_size=1, max_size=5))
def test_a_sentence_is_cut_alike_in_any_batch(tokenizer, batch):
    for sentence, together in zip(batch, cut(tokenizer, batch, 18), strict=True):
        [alone] = cut(tokenizer, [sentence], 18)
        assert (together.rows.tolist(), together.roles.tolist()) == (alone.rows.tolist(), alone.roles.tolist())
        assert list(map(list, together.windows)) == list(map(list, alone.windows))
