import json
from dataclasses import dataclass
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

import weaklabel
from weaklabel.bundled_files import bundled
from weaklabel.cli.main import main
from weaklabel.training.encoders import load_encoder

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@dataclass
class Result:
    code: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out)

    def records(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WEAKLABEL_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, in an empty folder. It must fail if `fails`, and may if that is None."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        result = Result(stop.value.code or 0, *capsys.readouterr())
        assert fails in (bool(result.code), None), result.err
        return result

    return run


@pytest.fixture(scope="session")
def sample():
    return bundled("pipelines/sample")


@pytest.fixture(scope="session")
def sample_lattices(sample, tmp_path_factory):
    return weaklabel.annotate(sample / "corpus.txt", output=tmp_path_factory.mktemp("sample") / "lattices.parquet").path


@pytest.fixture(scope="session")
def sample_model(sample_lattices):
    """The folder of a BiLSTM trained on the sample. Tests must not change it."""
    folder = sample_lattices.with_name("model")
    weaklabel.train(sample_lattices, folder, encoder="bilstm", device="cpu")
    return folder


@pytest.fixture(scope="session")
def tiny_encoder(sample, tmp_path_factory):
    """The folder of a small BERT with random weights and short windows."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    characters = sorted(set("".join(weaklabel.normalize(sample / "corpus.txt"))) - {" "})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, "20", "ec"]
    tokens += [f"##{character}" for character in characters if character.isascii()]
    folder = tmp_path_factory.mktemp("encoder")
    BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(tokens), max_position_embeddings=66, **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def awkward_texts():
    """A Hypothesis strategy: any Unicode, thick with names, rewrites, end marks and invisible characters."""
    names = [
        "油松",
        "松",
        "松土",
        "天牛",
        "美国白蛾",
        "白蛾周氏啮小蜂",
        "小麦",
        "条锈病",
        "吡虫啉",
        "松材線蟲",
        "Bt",
        "𫫇",
        "天",
    ]
    rewritten = ["7d", "30 g a.i.", "/hm²", "啉WP", "Ⅲ", "代", "25%", "İ", "Ａ", "·", "2", ".", "word. Next"]
    marks = list("。！?”，、 \t\n\r\x00\x85\u2028\u200b\ufeff\ufe0f🌲")
    pieces = st.sampled_from(names) | st.sampled_from(rewritten) | st.sampled_from(marks) | st.text(max_size=3)
    return st.lists(pieces, max_size=25).map("".join)


@pytest.fixture(scope="session")
def labelled_texts(awkward_texts):
    """A Hypothesis strategy: JSONL records whose spans, of types A and B, start and end anywhere."""

    @st.composite
    def records(draw):
        made = []
        for number, text in enumerate(draw(st.lists(awkward_texts.filter(bool), min_size=1, max_size=3))):
            edges = sorted(draw(st.sets(st.integers(0, len(text)), max_size=8)))
            spans = [(start, end, draw(st.sampled_from(["A", "B", None]))) for start, end in pairwise(edges)]
            entities = [{"start": s, "end": e, "label": label, "text": text[s:e]} for s, e, label in spans if label]
            made.append({"id": f"doc{number}", "text": text, "entities": entities})
        return made

    return records()


@pytest.fixture(scope="session")
def tiny_model(tiny_encoder):
    """A model on `tiny_encoder` with a random head, which finds entities all over any text."""
    import torch

    from weaklabel.lattice.labels import LabelSet
    from weaklabel.lexicon.labeller import Labeller
    from weaklabel.model.networks.pretrained import PretrainedNetwork
    from weaklabel.model.tagger import Tagger

    labels = LabelSet(("PEST", "PLANT"))
    network = PretrainedNetwork(load_encoder(str(tiny_encoder), 2), labels.tags)
    torch.manual_seed(0)
    torch.nn.init.normal_(network.head.linear.weight, std=0.3)
    return weaklabel.Model(Tagger(network, labels).eval(), Labeller.load("builtin:pests"))
