import random
from dataclasses import replace

import pytest

from weaklabel.training.examples import COMPLETE, MATCHED, PARTIAL
from weaklabel.training.methods import mining


def names_of(examples, found=None):
    found = examples.names if found is None else found
    return [(string, examples.types[kind]) for string, kind in zip(examples.strings(found), found.types, strict=True)]


def test_a_name_needs_two_votes_and_half_of_its_occurrences(marked):
    tagged = marked(
        "[油松]与[侧柏]", "[侧柏]和[刺槐]", "{侧柏}林", "侧柏", "[试验]一", "[试验]二", "试验三试验试验", "[油松]"
    )
    examples = marked("[油松]与侧柏", *tagged.sentences[1:-1], "[油松]")
    assert mining.mine(examples, tagged.names) == [mining.RankedName("侧柏", "A", 3, 0.75)]
    assert [name.name for name in mining.mine(examples, tagged.names, least=1)] == ["侧柏", "刺槐"]


def test_an_occurrence_in_a_longer_name_is_no_vote_against(marked):
    tagged = marked("[天牛]一", "[天牛]二", *(f"[星天牛]{number}" for number in range(5)))
    assert [name.name for name in mining.mine(marked(*tagged.sentences), tagged.names)] == ["天牛", "星天牛"]


def test_a_mined_name_encloses_a_match_but_cuts_none_and_leaves_imported_labels(marked):
    examples = marked(
        "褐顶[毒蛾]", "褐顶毒[蛾类]", "褐顶[毒蛾]。", "见褐顶毒蛾", kinds=[MATCHED, MATCHED, PARTIAL, MATCHED]
    )
    result = mining.with_mined(examples, [mining.RankedName("褐顶毒蛾", "B", 2, 1)])
    assert names_of(result) == [("褐顶毒蛾", "B"), ("蛾类", "A"), ("毒蛾", "A"), ("褐顶毒蛾", "B")]


def test_pieces_that_always_meet_are_joined_and_a_list_of_names_is_not(marked):
    tagged = marked(
        "[笑傲][江湖]1", "[笑傲][江湖]2", "[油松][侧柏]1", "[油松][侧柏]2", "[甲乙]和[丙丁]1", "[甲乙]和[丙丁]2"
    )
    examples = marked(*tagged.sentences[:2], "[油松][侧柏]1", "[油松][侧柏]2", *tagged.sentences[4:])
    joined = examples.strings(mining.rejoin(examples, tagged.names))
    assert joined == ["笑傲江湖"] * 2 + ["油松", "侧柏"] * 2 + ["甲乙", "丙丁"] * 2


@pytest.mark.parametrize("share", [0.3, 0.6, 1.0])
def test_the_labelled_share_is_estimated_without_gold(marked, share):
    draw = random.Random(0).random
    names = [f"名{chr(0x5000 + number)}称" for number in range(150)]
    sentences = [f"看[{name}]吧" if draw() < share else f"看{name}吧" for name in names for _ in range(6)]
    assert mining.labelled_share(marked(*sentences)) == pytest.approx(share, abs=0.06)


def test_names_that_are_never_labelled_do_not_look_like_random_misses(marked):
    assert mining.labelled_share(marked(*["[褐飞虱]和灰飞虱"] * 20)) == 1


def test_complete_sentences_dispute_only_the_terms_that_they_label_otherwise(marked):
    weak = ["[防治][油松]", "{侧柏}和[白蛾]"]
    complete = ["防治[油松]", "[侧柏]和[美国白蛾]"]
    examples = marked(*weak, *complete, kinds=[MATCHED, MATCHED, COMPLETE, COMPLETE])
    assert examples.strings(examples.names[mining.disputed(examples)]) == ["防治", "侧柏"]


def test_a_term_is_doubted_if_most_of_its_mentions_go_untagged(marked):
    examples = marked("[防治][油松]1", "[防治][油松]2", "[防治][白蛾]3", "美国[白蛾][侧柏]")
    tagged = marked("[防治][油松]1", "防治[油松]2", "防治[白蛾]3", "[美国白蛾]侧柏")
    assert mining.doubt(examples, tagged.names) == [mining.RankedName("防治", "A", 3, 0.333)]


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [
        ([PARTIAL, COMPLETE], ["美国白蛾", "白蛾"]),
        ([MATCHED, COMPLETE], ["白蛾", "白蛾"]),
        ([PARTIAL, MATCHED], ["白蛾", "白蛾"]),
    ],
)
def test_one_enclosing_span_replaces_only_the_weakest_imported_labels(marked, kinds, expected):
    examples = marked("美国[白蛾]和油松", "见美国[白蛾]", kinds=kinds)
    result = mining.with_enclosing(examples, marked("[美国白蛾]和[油松]", "见[美国白蛾]").names)
    assert result.strings(result.names) == expected


def test_a_rejected_string_is_not_mined_and_case_does_not_matter(marked):
    tagged = marked("[Oak] and [elm]", "[oak] or [Elm]")
    examples = replace(marked(*tagged.sentences), rejected=("elm",))
    assert mining.mine(examples, tagged.names) == [mining.RankedName("oak", "A", 2, 1)]
