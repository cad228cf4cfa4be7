"""The filters that spare a regular expression most positions never lose a match."""

import numpy as np
import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from weaklabel.text.characters import to_codes
from weaklabel.text.lines import Text
from weaklabel.text.patterns import Pattern, edge_characters

ATOMS = [
    *"ab松.^$",
    r"\(",
    r"\)",
    r"\^",
    r"\b",
    r"\p{Han}",
    r"\p{^Han}",
    "[^a]",
    "[(^]",
    "[]$]",
    "[[:alpha:]]",
    "(?i:A)",
]
GROUPS = [
    "(?:{}{})",
    "(?:{}|{})",
    "(?={}){}",
    "(?!{}){}",
    "(?<={}){}",
    "{}(?<!{})",
    "(?:{})?{}",
    "(?>{}|{})",
    "(?:{})?+{}",
]
expressions = st.recursive(
    st.sampled_from(ATOMS), lambda inner: st.builds(str.format, st.sampled_from(GROUPS), inner, inner), max_leaves=5
)
LINES = ["ab松(^a)$]b", "松a", "ba松松", "^", "aab(b"]


@settings(max_examples=300)
@given(source=expressions, before=st.just("") | expressions, after=st.just("") | expressions)
def test_a_pattern_finds_what_trying_every_position_finds(source, before, after):
    plain, expected, base = regex.compile(f"(?<={before})(?:{source})(?={after})"), [], 0
    for line in LINES:
        tried = ((place, plain.match(line, place)) for place in range(len(line)))
        expected += [(base + place, len(match[0])) for place, match in tried if match and match[0]]
        base += len(line) + 1
    text, pattern = Text(to_codes("\n".join([*LINES, ""]))), Pattern(source, before, after)
    positions = pattern.candidates(text)
    hits, lengths, _ = pattern.matches(text, positions)
    assert list(zip(positions[hits].tolist(), lengths.tolist(), strict=True)) == expected


@pytest.mark.parametrize("source", [r"(?<!病)病(?![虫害])", r"病[~^]?\(?x", r"(?:^|病)(?=(?:[)]|a))病$"])
def test_assertions_do_not_switch_the_filter_off(source):
    assert np.flatnonzero(edge_characters(source)(to_codes("虫病a("))).tolist() == [1]
