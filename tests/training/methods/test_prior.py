"""The steps of the default method on made-up states, and the whole of it on the real default encoder."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch

import weaklabel
from weaklabel.lattice.labels import LabelSet
from weaklabel.lexicon.labeller import Labeller
from weaklabel.model.decoding import Decoding
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.tokens import Tokens
from weaklabel.training.examples import COMPLETE, MATCHED
from weaklabel.training.loop import fit
from weaklabel.training.methods.coverage import CoverageEstimate, estimate_coverage
from weaklabel.training.methods.prior import mine_names
from weaklabel.training.methods.prior_decoding import soften, wary_of_unlisted
from weaklabel.training.methods.probe import EncodedText
from weaklabel.training.methods.recipe import NEVER, RECIPE
from weaklabel.training.methods.token_lattice import build_objective

LABELS = LabelSet(("A", "B"), "BIES")


def tags_at(objective, position):
    return {
        tag: round(float(g), 1)
        for tag, ok, g in zip(LABELS.tags, objective.allowed[position], objective.log_g[position], strict=True)
        if ok
    }


def test_a_match_may_grow_at_a_price_and_a_complete_label_may_not(marked):
    examples = marked("big [white pine] tree", "a [pine], b", kinds=[MATCHED, COMPLETE])
    objective = build_objective(examples, Tokens.of(examples.sentences), LABELS, np.array([-0.5, -1.0]), RECIPE)
    before, first, _, after = (tags_at(objective, position) for position in range(4))
    assert (before["O"], before["B-A"], before["S-B"]) == (0, -0.5, -1)
    assert "O" not in first and (first["B-A"], first["I-A"], first["B-B"]) == (0, -2, -2)
    assert (after["O"], after["E-A"]) == (0, -2)
    assert (tags_at(objective, 5), tags_at(objective, 6)) == ({"B-A": 0, "S-A": 0}, {"O": 0})


def test_a_rejected_string_is_a_heavy_example_of_no_name(marked):
    examples = replace(marked(*["a drug for [pain]"] * 4, "a cure"), rejected=("drug",))
    objective = build_objective(examples, Tokens.of(examples.sentences), LABELS, np.zeros(2), RECIPE)
    assert (tags_at(objective, 1)["S-A"], tags_at(objective, -1)["S-A"]) == (RECIPE.rejected_log_g, 0)
    assert (objective.weights[1], objective.weights[-1]) == (RECIPE.rejected_weight / 2, 1)


def test_labels_that_are_missing_at_random_are_taken_as_they_are(marked):
    examples = marked(*["big [white pine] tree"] * 9, "a [fir]")
    objective = build_objective(
        examples, Tokens.of(examples.sentences), LABELS, np.zeros(2), RECIPE.for_random_labels()
    )
    assert tags_at(objective, 1)["I-A"] == NEVER and (objective.weights == 1).all()


def test_names_count_for_more_than_mentions(marked):
    examples = marked(*["[油松]林"] * 40, "[侧柏]上")
    weights = build_objective(examples, Tokens.of(examples.sentences), LABELS, np.zeros(2), RECIPE).weights
    assert weights[-3] / weights[0] == pytest.approx(40**0.5)
    # A Chinese token is counted with the character after it, which differs for the last 林.
    assert (weights[2], weights[-1]) == (pytest.approx((5 / 39) ** 0.5), 1)


@pytest.mark.parametrize("listed", [(12, 30), (30, 18)])
def test_coverage_is_estimated_for_each_type_and_the_other_names_are_mined(marked, listed):
    """Each type has 36 names, whose states, as wide as a default encoder's, lie around a centre of the type's own."""
    random = np.random.default_rng(0)
    names = [[f"{kind}{number:02}" for number in range(36)] for kind in "ab"]
    centres = random.normal(size=(3, 768))
    vectors = {name: centres[kind] + random.normal(size=768) for kind in (0, 1) for name in names[kind]}
    vectors |= {f"w{number}": centres[2] + random.normal(size=768) for number in range(200)}
    sentences = []
    for kind, number in random.permutation([(kind, number) for kind in (0, 1) for number in range(36)] * 6):
        name = ("[{}]", "{{{}}}")[kind].format(names[kind][number]) if number < listed[kind] else names[kind][number]
        sentences.append(" ".join([*(f"w{n}" for n in random.integers(200, size=3)), name, f"w{random.integers(200)}"]))
    examples = marked(*sentences)
    states = [torch.tensor(np.array([vectors[word] for word in s.split()])).float() for s in examples.sentences]
    text = EncodedText(Tokens.of(examples.sentences), states, states)

    torch.manual_seed(0)
    coverage = estimate_coverage(text, examples, Labeller(Normalizer.load()), RECIPE, lambda _: fit)
    assert coverage.by_type == pytest.approx(np.array(listed) / 36, abs=0.12)
    mined = {(name.name, name.type) for name in mine_names(text, examples, coverage, RECIPE, lambda _: fit).names}
    unlisted = {(name, "AB"[kind]) for kind in (0, 1) for name in names[kind][listed[kind] :]}
    assert mined <= unlisted and len(mined) > 0.8 * len(unlisted)


def test_softening_lowers_scores_and_keeps_entities(tiny_model):
    model, text = copy.deepcopy(tiny_model), "美国白蛾为害杨树，可释放周氏啮小蜂。"
    torch.manual_seed(0)
    for parameter in model.tagger.crf.parameters():
        torch.nn.init.normal_(parameter)
    before = model(text).entities
    after = replace(model, decoding=soften(model.tagger, model.decoding, 2))(text).entities
    assert before and [(e.start, e.end, e.label) for e in before] == [(e.start, e.end, e.label) for e in after]
    assert sum(e.score for e in after) < sum(e.score for e in before)


def test_the_default_encoder_finds_names_that_a_short_list_lacks(cli, sample):
    cli("annotate", sample / "corpus.txt", "--dict", sample / "short-list.tsv")
    report = cli("train").err
    assert "The text is Chinese" in report and "seem to cover" in report
    model = weaklabel.load_model()
    result = weaklabel.evaluate(sample / "gold.jsonl", model)
    assert result.f1 > result.baseline.f1 + 0.25 and result.unlisted.recall > 0.3
    found = {(entity.text, entity.label) for entity in model("稻纵卷叶螟发生时，可用氯虫苯甲酰胺防治。").entities}
    assert found >= {("稻纵卷叶螟", "PEST"), ("氯虫苯甲酰胺", "PESTICIDE")}
    assert not (model.labeller.dictionary.rows_of([name for name, _ in found]) >= 0).any()


def test_a_thin_list_is_not_held_to_the_standard_of_the_strong_ones_beside_it():
    coverage = CoverageEstimate(np.array([9500.0, 30]), np.array([10_000.0, 100]))
    decoding = wary_of_unlisted(Decoding(), ("A", "B"), coverage, RECIPE)
    assert decoding.least_scores == {"A": RECIPE.highest_least_score, "B": 0}
    assert decoding.type_biases["A"] < decoding.type_biases["B"] == 0
