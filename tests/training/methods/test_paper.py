import copy
import itertools
import random
from dataclasses import dataclass

import pytest
import torch

import weaklabel
from weaklabel import UserError
from weaklabel.lattice.store import LatticeFile
from weaklabel.training import run as training_run
from weaklabel.training.examples import COMPLETE, read_examples
from weaklabel.training.loop import Objective
from weaklabel.training.methods import paper

PESTS = ["松毛虫", "天牛", "蚜虫", "白蛾"]
PLACES = ["北京", "南京", "山区", "林场", "果园", "苗圃", "河边", "村里", "城外", "山下"]
ENDS = ["很多", "少了", "出现了", "不见了", "为害", "要防治", "已发生", "在扩散"]


def conll(path, rows):
    """`rows` are a place, a pest, an ending, and whether the pest is labelled."""
    blocks = []
    for place, pest, end, labelled in rows:
        tags = ["B-PEST"] + ["I-PEST"] * (len(pest) - 1) if labelled else ["O"] * len(pest)
        tags = ["O"] * (len(place) + 1) + tags + ["O"] * len(end)
        blocks.append("".join(f"{c} {tag}\n" for c, tag in zip(f"{place}的{pest}{end}", tags, strict=True)))
    path.write_text("\n".join(blocks), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    """Partial lattices with two mentions in five labelled, a few complete ones, gold, and a source model."""
    folder = tmp_path_factory.mktemp("toy")
    rows = list(itertools.product(PLACES, PESTS, ENDS))
    random.Random(0).shuffle(rows)
    parts = {
        "partial": [(*row, number % 5 < 2) for number, row in enumerate(rows[:200])],
        "complete": [(*row, True) for row in rows[200:220]],
        "gold": [(*row, True) for row in rows[220:]],
    }
    for name, part in parts.items():
        file = conll(folder / f"{name}.conll", part)
        weaklabel.import_labels(file, folder / f"{name}.parquet", complete=name != "partial")
    lines = [f"{place}/ns  的/u  {pest}/n  {end}/v  新闻/n\n" for place, pest, end in rows]
    (folder / "news.txt").write_text("".join(lines), encoding="utf-8")
    weaklabel.train_source(folder / "news.txt", folder / "source", epochs=8, device="cpu")
    return folder


@dataclass
class Stage:
    start: torch.nn.Module
    end: torch.nn.Module
    objective: Objective
    sentences: int


@pytest.fixture
def train(toy, tmp_path, monkeypatch):
    """Trains on the toy. Returns the model, and what the loop was given in each stage."""
    loop = training_run.fit

    def run(method, files=("partial",), **options):
        stages = {}

        def watched(tagger, items, lengths, objective, schedule, title, *more):
            start = copy.deepcopy(tagger)
            curve = loop(tagger, items, lengths, objective, schedule, title, *more)
            stages[title] = Stage(start, copy.deepcopy(tagger), objective, len(items))
            return curve

        monkeypatch.setattr(training_run, "fit", watched)
        options = {"encoder": "bilstm", "epochs": 1, "device": "cpu"} | options
        lattices = [toy / f"{name}.parquet" for name in files]
        return weaklabel.train(lattices, tmp_path / "model", method=method, **options), stages

    return run


@pytest.fixture(scope="module")
def examples(toy):
    return read_examples([LatticeFile(toy / "partial.parquet")], 10**6, 0)


def same(first, second):
    return all(map(torch.equal, first.state_dict().values(), second.state_dict().values()))


def emissions(tagger, examples):
    return tagger.emissions(tagger.network.prepare(examples.sentences), examples.lengths)


def test_o_fill_allows_only_o_at_unknown_characters(train, examples):
    objective = train("o-fill")[1]["Training"].objective
    assert objective.log_g is None
    assert objective.allowed[examples.unknown].unique(dim=0).tolist() == [[True, False, False]]


def test_uniform_allows_every_tag_there_with_no_weights(train, examples):
    objective = train("uniform")[1]["Training"].objective
    assert objective.log_g is None
    assert objective.allowed[examples.unknown].all()
    assert (objective.allowed[~examples.unknown].sum(1) == 1).all()


def test_the_empirical_distribution_finds_what_o_fill_misses_and_uniform_overshoots(train, toy):
    filled, free, empirical = (
        weaklabel.evaluate(toy / "gold.conll", train(method, epochs=12, **options)[0])
        for method, options in [("o-fill", {}), ("uniform", {}), ("empirical-finetune", {"source": toy / "source"})]
    )
    assert filled.recall < 0.5 < 0.9 < empirical.recall
    assert free.precision < 0.8 < empirical.precision


def test_transfer_starts_from_the_word_embeddings_and_both_lstms(train, toy, examples):
    model, stages = train("transfer", source=toy / "source")
    source, start = weaklabel.load_model(toy / "source", "cpu").tagger.network, stages["Training"].start.network
    assert same(start.character_lstm, source.character_lstm)
    assert same(start.token_lstm, source.token_lstm)
    assert not stages["Training"].objective.allowed[examples.unknown, 1:].any()
    # The second word is in the source corpus alone.
    for network, word in (start, "北京"), (model.tagger.network, "新闻"):
        (row,), (original,) = network.words.rows([word]), source.words.rows([word])
        assert row and torch.equal(network.words.weight[row], source.words.weight[original])


@pytest.mark.parametrize("temperature", [1, 4])
def test_frozen_takes_g_from_the_trained_target(train, toy, examples, temperature):
    model, stages = train("empirical-frozen", source=toy / "source", temperature=temperature)
    assert list(stages) == ["Target model", "Task model"]
    target, task = stages.values()
    assert same(target.start.network.token_lstm, weaklabel.load_model(toy / "source", "cpu").tagger.network.token_lstm)
    assert not same(task.start.network.token_lstm, target.start.network.token_lstm)
    assert not list(task.objective.parameters())
    g = emissions(target.end, examples).softmax(1) ** (1 / temperature)
    g[~examples.unknown] = 1
    torch.testing.assert_close(task.objective.log_g.exp(), g)
    assert model.record["temperature"] == temperature
    assert task.objective.allowed[examples.names.ends].unique(dim=0).tolist() == [[True, True, False]]


def test_finetune_updates_the_target_through_equation_11(train, toy):
    stages = train("empirical-finetune", source=toy / "source")[1]
    both = stages["Both models"]
    assert same(both.start, stages["Task model"].end)
    assert not same(both.objective.target, stages["Target model"].end)


def test_cross_fit_takes_each_folds_g_from_the_other(train, examples):
    stages = train("cross-fit")[1]
    assert [stage.sentences for stage in stages.values()] == [100] * 2 * paper.ROUNDS + [200]
    assert (stages["Round 1, fold 1"].objective.allowed.sum(1) == 1).all()
    assert stages["Round 2, fold 1"].objective.allowed.all(1).any()

    final = stages["Training"].objective
    owners = []
    for fold in 1, 2:
        tagger = stages[f"Round {paper.ROUNDS}, fold {fold}"].end
        g = tagger.marginals(emissions(tagger, examples).masked_fill(~final.allowed, -torch.inf), examples.lengths)
        equal = torch.isclose(g, final.log_g.exp(), atol=1e-5).all(1).split(examples.lengths.tolist())
        owners.append([row for row, flags in enumerate(equal) if flags.all()])
    assert sorted(owners[0] + owners[1]) == list(range(200))
    for fold, rows in zip((2, 1), owners, strict=True):
        # What one fold's model weighted is exactly what the other fold's model was trained on.
        given = stages[f"Round 1, fold {fold}"].objective.allowed
        wanted = examples[torch.tensor(rows).numpy()].filled().allowed(tagger.labels)
        assert torch.equal(given.sum(0), wanted.sum(0))


def test_noise_layer_learns_how_labels_get_lost(train, toy):
    model, stages = train("noise-layer", ("partial", "complete"))
    layer = stages["Training"].objective
    mixed = read_examples([LatticeFile(toy / f"{name}.parquet") for name in ("partial", "complete")], 10**6, 0)
    start = paper.NoiseLayer(mixed, model.tagger.labels).confusion
    assert start.softmax(1)[1].tolist() == pytest.approx([0.6, 0.4, 0], abs=0.03)
    assert not torch.equal(layer.confusion, start)
    complete = torch.from_numpy((mixed.kinds == COMPLETE).repeat(mixed.lengths))
    assert layer.allowed[~complete].all()
    assert (layer.allowed[complete].sum(1) == 1).all()
    assert model.record["complete_sentences"] == 20


@pytest.mark.parametrize("method", paper.PAPER_METHODS)
def test_every_method_runs_on_a_pretrained_encoder(train, toy, tiny_encoder, method):
    source = {"source": toy / "news.txt"} if method == "transfer" else {}
    model, stages = train(method, ("partial", "complete"), encoder=tiny_encoder, **source)
    assert model.tagger.network.kind == "pretrained"
    assert not any(same(stage.start.network.encoder, stage.end.network.encoder) for stage in stages.values())
    if source:
        assert same(stages["Training"].start.network.encoder, stages["Source model"].end.network.encoder)


def test_the_source_model_is_untyped_and_scored_on_held_out_lines(toy):
    source = weaklabel.load_model(toy / "source", "cpu")
    assert source.types == ("ENTITY",)
    assert not source.tagger.crf.transitions.any()
    assert (source.record["sentences"], source.record["source_score"]["lines"]) == (240, 80)
    assert source.record["source_score"]["f1"] > 0.9


@pytest.mark.parametrize("corpus", ["news.txt", "gold.conll"])
def test_a_source_corpus_is_trained_on_first(train, toy, corpus):
    model, stages = train("transfer", source=toy / corpus)
    assert same(stages["Training"].start.network.token_lstm, stages["Source model"].end.network.token_lstm)
    assert model.record["source"]["name"] == corpus


def test_a_source_of_another_kind_is_refused(train, toy, tiny_encoder):
    with pytest.raises(UserError, match="Pass --encoder bilstm"):
        train("transfer", source=toy / "source", encoder=tiny_encoder)


@pytest.mark.parametrize("options", [{}, {"temperature": 2}, {"epochs": 2}])
def test_an_interrupted_run_reuses_stages_only_with_the_same_settings(train, monkeypatch, options):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(paper, "_fixed_log_g", lambda *_: 1 / 0)
        train("empirical-frozen")
    assert ("Target model" in train("empirical-frozen", **options)[1]) == bool(options)


def test_sentences_outside_the_lengths_are_left_out(train, examples):
    kept = sum(8 <= length <= 8 for length in examples.lengths)
    assert 0 < kept == train("o-fill", min_length=8, max_length=8)[0].record["sentences"] < 200


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--method transfer", "with --source"),
        ("--method transfer --source nowhere.txt", "no such file"),
        ("--method uniform --source partial.conll", "takes no --source"),
        ("--method o-fill --temperature 2", "takes no --temperature"),
        ("--method empirical-frozen --temperature 0", "at least 0.01"),
        ("--method o-fill --epochs nan", "at least 0.01"),
        ("--epochs 3", "its own number of epochs"),
        ("--method noise-layer", "--complete"),
        ("--method o-fill --min-length 50", "no sentence is of that length"),
    ],
)
def test_options_that_cannot_work_are_refused(cli, toy, arguments, message):
    assert message in cli("train", toy / "partial.parquet", "--encoder", "bilstm", *arguments.split(), fails=True).err
