"""What holds whatever the network says, shown on networks that tag everything or nothing."""

import numpy as np
import pytest
import torch

import weaklabel
from weaklabel import Model, UserError
from weaklabel.lattice.labels import LabelSet
from weaklabel.lexicon.labeller import Labeller
from weaklabel.model.constraints import whole_words
from weaklabel.model.decoding import Decoding
from weaklabel.model.networks.base import Network
from weaklabel.model.tagger import Tagger
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.spans import Spans
from weaklabel.text.tokens import Tokens


class Constant(Network):
    """Scores an entity's first tag and its further ones with two fixed numbers. The type is PLANT."""

    def __init__(self, first, further):
        super().__init__()
        self.scores = torch.nn.Parameter(torch.tensor([0.0, first, further, further, first]))

    def tokens(self, sentences):
        return Tokens.of(sentences)

    def prepare(self, sentences):
        return self.tokens(sentences).counts.tolist()

    def forward(self, items):
        return self.scores.expand(len(items), max(items), 5)


GREEDY, SILENT = (5, 9), (-50, -50)


def model(scores, terms=None, **decoding):
    tagger = Tagger(Constant(*scores), LabelSet(("PLANT",), "BIES"))
    return Model(tagger, Labeller.load(terms or {"刺槐": "PLANT"}), decoding=Decoding(**decoding))


def names(model, text):
    return [(entity.text, entity.label) for entity in model(text).entities]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("油松 侧柏\t杨树\n柳树\u3000榆树", "油松|侧柏|杨树|柳树|榆树"),
        ("white pine\tred oak\nelm", "white pine|red oak|elm"),
        ("刺槐刺槐", "刺槐|刺槐"),
        ("马尾松马尾松", "马尾松|马尾松"),
        ("刺\n槐 刺 槐", "刺\n槐|刺 槐"),
    ],
)
def test_no_entity_runs_across_a_break(text, expected):
    assert "|".join(name for name, _ in names(model(GREEDY), text)) == expected


def test_a_wrapped_name_keeps_its_canonical_name():
    assert [entity.canonical for entity in model(SILENT, keeps_listed=True)("见刺\n槐").entities] == ["刺槐"]


def test_a_listed_term_is_tagged_unless_a_longer_name_encloses_it():
    terms = {"PLANT": ["刺槐"], "VARIETY": ["郑单958"]}
    assert names(model(SILENT, terms, keeps_listed=True), "种郑单958和刺槐") == [
        ("郑单958", "VARIETY"),
        ("刺槐", "PLANT"),
    ]
    assert names(model(GREEDY, terms, keeps_listed=True), "郑单958") == [("郑单958", "VARIETY")]
    [entity] = model(GREEDY, terms, keeps_listed=True)("红花刺槐").entities
    assert (entity.text, [part.text for part in entity.parts]) == ("红花刺槐", ["刺槐"])


def test_corrections_apply_with_no_retraining(tmp_path):
    (path := tmp_path / "fix.tsv").write_text("term\ttype\tkeep\n刺槐\tWEED\t\n桃和刺槐\t\tno\n作物\tO\t\n", "utf-8")
    corpus = weaklabel.Corpus.from_texts(["刺槐", "桃和刺槐", "作物", "油松"])
    found = [[e.label for e in d.entities] for d in weaklabel.predict(corpus, model(GREEDY), dictionaries=path)]
    assert found == [["WEED"], ["WEED"], [], ["PLANT"]]


def test_two_words_join_and_three_are_a_list():
    words = model((9, -50))
    assert names(words, "white pine") == [("white pine", "PLANT")]
    assert len(names(words, "pine oak elm")) == 3


def test_a_list_of_texts_gets_a_message():
    with pytest.raises(UserError, match="one string"):
        model(SILENT)(["a", "b"])


@pytest.mark.parametrize(
    ("text", "start", "end", "kept"),
    [
        ("the aphids feed", 4, 10, ["aphids"]),
        ("the aphids feed", 4, 8, []),
        ("the aphids feed", 3, 10, []),
        ("寄主：杨树", 2, 5, []),
        ("菜青虫菜青虫", 0, 6, ["菜青虫", "菜青虫"]),
    ],
)
def test_a_prediction_is_one_whole_name(text, start, end, kept):
    normalized = Normalizer.load()([text])
    found = Spans(np.array([start]), np.array([end]), np.array([0]), np.array([0.9]))
    assert whole_words(found, normalized).strings(normalized.string) == kept


@pytest.mark.parametrize(
    ("text", "expected"),
    [("“飞蝗", "飞蝗"), ("棉灵》", "棉灵"), ("“飞蝗”", "“飞蝗”"), ("(+)-儿茶素", "(+)-儿茶素"), ("(", None)],
)
def test_an_entity_has_no_half_of_a_pair_of_brackets_at_its_edge(text, expected):
    assert names(model(GREEDY), text) == ([(expected, "PLANT")] if expected else [])


def test_an_unsure_name_gives_way_to_the_match_inside_it():
    score = model((0, 1))("红花刺槐").entities[0].score
    assert names(model((0, 1), least_scores={"PLANT": score - 0.01}), "红花刺槐") == [("红花刺槐", "PLANT")]
    assert names(model((0, 1), least_scores={"PLANT": score + 0.01}), "红花刺槐") == [("刺槐", "PLANT")]
    assert names(model((0, 1), least_scores={"PLANT": score + 0.01}), "红花油松") == []
