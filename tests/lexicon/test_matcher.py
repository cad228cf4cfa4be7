import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weaklabel.errors import UserError
from weaklabel.lexicon.automaton import TermAutomaton
from weaklabel.lexicon.matcher import Matcher, maximum_match
from weaklabel.text.characters import to_codes
from weaklabel.text.lines import Text


def cuts_a_word(text, place):
    return any(word.start() < place < word.end() for word in re.finditer(r"(?:[a-zé0-9]|(?<=\d)\.(?=\d))+", text))


def plain_occurrences(terms, text):
    return [
        (start, end)
        for start in range(len(text))
        for end in range(len(text), start, -1)
        if text[start:end] in terms and not cuts_a_word(text, start) and not cuts_a_word(text, end)
    ]


def forward(found, low, high):
    """The segments of textbook forward maximum matching. An unmatched character is a segment."""
    while low < high:
        end = max((end for start, end in found if start == low), default=low + 1)
        yield low, end
        low = end


def backward(found, low, high):
    return [(-end, -start) for start, end in forward([(-end, -start) for start, end in found], -high, -low)][::-1]


def plain_match(terms, text):
    found = plain_occurrences(terms, text)
    borders = [place for place in range(len(text) + 1) if not any(start < place < end for start, end in found)]
    chosen, alternatives = [], []
    for low, high in pairwise(borders):
        winner, loser = sorted(
            [backward(found, low, high), list(forward(found, low, high))],
            key=lambda segments: (len(segments), sum(end - start == 1 for start, end in segments)),
        )
        chosen += [segment for segment in winner if segment in found]
        alternatives += [segment for segment in loser if segment in found and segment not in winner]
    return chosen, alternatives


def places(matches, terms, text):
    pairs = list(zip(matches.starts.tolist(), matches.ends.tolist(), strict=True))
    assert [text[start:end] for start, end in pairs] == [terms[number] for number in matches.terms.tolist()]
    return pairs


@pytest.mark.parametrize("alphabet", ["松毛虫", "松𫫇aé1. \x00"])
@settings(max_examples=250)
@given(st.data())
def test_agrees_with_plain_forward_and_backward_matching(alphabet, data):
    terms = data.draw(st.lists(st.text(alphabet, min_size=1, max_size=4), max_size=8, unique=True))
    text = "".join(data.draw(st.lists(st.sampled_from([*alphabet, *terms, "的", "\n"]), max_size=15)))
    matcher, line = Matcher(terms, literal=True), Text(to_codes(text + "\n"))
    assert places(matcher.occurrences(line), terms, text) == plain_occurrences(terms, text)
    assert tuple(places(matches, terms, text) for matches in maximum_match(matcher.occurrences(line))) == plain_match(
        terms, text
    )


@pytest.mark.parametrize(
    ("terms", "text", "chosen", "alternatives"),
    [
        (["甲乙丙", "丙丁"], "甲乙丙丁", ["甲乙丙"], ["丙丁"]),
        (["甲乙丙", "甲乙", "丙丁"], "甲乙丙丁", ["甲乙", "丙丁"], ["甲乙丙"]),
        (["甲乙", "乙丙"], "甲乙丙", ["乙丙"], ["甲乙"]),
        (["油松", "松林"], "油的的松", [], []),
        (["bt", "2,4-d"], "subtilis bt菌 12,4-d 2,4-db 2,4-d", ["bt", "2,4-d"], []),
        (["8号", "品种1"], "1.8号 品种1.5 品种1.", ["品种1"], []),
        ([], "油松", [], []),
    ],
    ids=["fewer segments", "fewer singles", "backward", "apart", "Latin words", "decimals", "no terms"],
)
def test_choices(terms, text, chosen, alternatives):
    found = maximum_match(Matcher(terms, literal=True).occurrences(Text(to_codes(text + "\n"))))
    assert [[terms[number] for number in matches.terms] for matches in found] == [chosen, alternatives]


def test_a_long_chain_of_overlapping_matches():
    chosen, _ = maximum_match(Matcher(["松松", "松松松"]).occurrences(Text(to_codes("松" * 30_000 + "\n"))))
    assert chosen.starts.tolist() == list(range(0, 30_000, 3))


def test_endlessly_overlapping_terms_are_refused():
    nested = TermAutomaton(["松" * length for length in range(1, 201)])
    assert len(nested.find(to_codes("松" * 200 + "\n"))) == 200 * 201 // 2
    with pytest.raises(UserError, match="limit of 10 terms"):
        nested.find(to_codes("松" * 10_000 + "\n"))


@pytest.mark.parametrize(
    ("terms", "text", "chosen"),
    [
        (["油松", "松树"], "油松树干", ["油松"]),
        (["番茄", "茄子"], "番茄子叶", ["番茄"]),
        (["云杉", "杉树"], "云杉树和杉树", ["云杉", "杉树"]),
        (["草龙", "龙葵"], "杂草龙葵", ["龙葵"]),
        (["杂草稻", "稻槎菜"], "杂草稻槎菜", ["稻槎菜"]),
        (["油橄", "橄榄树", "榄"], "油橄榄树", ["橄榄树"]),
    ],
)
def test_a_tie_goes_to_the_name_that_only_a_suffix_follows(terms, text, chosen):
    line = Text(to_codes(text + "\n"))
    assert maximum_match(Matcher(terms).occurrences(line), line)[0].strings(text) == chosen
