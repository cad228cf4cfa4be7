import json
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

import weaklabel
from weaklabel.io.tables import read_rows
from weaklabel.lattice.labels import LabelSet
from weaklabel.lattice.store import LatticeFile
from weaklabel.model.decoding import Decoding
from weaklabel.model.networks.base import Network
from weaklabel.model.tagger import Tagger
from weaklabel.text.spans import Spans
from weaklabel.text.tokens import Tokens
from weaklabel.training.encoders import DEFAULT_ENCODERS
from weaklabel.training.examples import COMPLETE, read_examples


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def labelled(name, *documents):
    rows = [
        {
            "text": text,
            "entities": [{"start": text.index(n), "end": text.index(n) + len(n), "label": t} for n, t in names],
        }
        for text, *names in documents
    ]
    return write(name, "\n".join(map(json.dumps, rows)))


@pytest.fixture
def few(cli, sample):
    """Lattices of a few sentences."""
    cli("annotate", write("few.txt", "\n".join((sample / "corpus.txt").read_text("utf-8").split("\n")[:12])))


def test_a_model_finds_names_that_its_dictionaries_lack(sample, sample_model):
    model = weaklabel.load_model(sample_model)
    assert weaklabel.evaluate(sample / "gold.jsonl", model).f1 > 0.85
    without_bonus = replace(model, decoding=Decoding())
    assert weaklabel.evaluate(sample / "gold.jsonl", without_bonus).f1 > 0.7
    text = "青斑拟天牛为害马尾松，可用吡虫菌胺防治。"
    assert "吡虫菌胺" not in [e.text for e in model.labeller.tag([weaklabel.Document("", text)])[0].entities]
    assert ("吡虫菌胺", "PESTICIDE") in [(entity.text, entity.label) for entity in model(text).entities]


def test_a_seed_decides_the_model_with_or_without_the_cache(cli, few, tiny_encoder):
    def weights(seed):
        assert "Method prior" in cli("train", "--encoder", tiny_encoder, "--seed", seed, "--device", "cpu").err
        return json.loads(Path("model/model.json").read_bytes())["weights"]

    assert weights(1) == weights(1) != weights(2)


def test_an_unreachable_hub_names_the_ways_out(cli, few, monkeypatch):
    def unreachable(*_, **__):
        raise OSError("no connection")

    monkeypatch.setattr("transformers.AutoConfig.from_pretrained", unreachable)
    message = cli("train", fails=True).err
    assert all(way in message for way in ("HF_ENDPOINT", "FOLDER", "--encoder bilstm"))
    assert not Path("model").exists()


def test_english_needs_no_option(cli, monkeypatch, tiny_encoder):
    monkeypatch.setitem(DEFAULT_ENCODERS, "English", str(tiny_encoder))
    cli(
        "annotate",
        write("c.txt", "Aphids feed on the wheat.\nThe aphid is small."),
        "--dict",
        write("pest.txt", "aphid"),
    )
    assert "The text is English" in cli("train").err
    cli("distill", "c.txt", "-o", "small")
    for model in "model", "small":
        found = [
            entity["text"]
            for record in cli("predict", "c.txt", "--model", model).records()
            for entity in record["entities"]
        ]
        # The encoder has random weights, so it may take a neighbouring word in.
        assert [name.split()[-1] for name in found] == ["Aphids", "aphid"]


def test_a_type_with_no_match_is_reported_and_still_found(cli):
    cli("annotate", write("c.txt", "防治天牛。"), "--dict", write("d.tsv", "天牛\tPEST\n郑单958\tVARIETY"))
    assert "no match of VARIETY" in cli("train", "--encoder", "bilstm").err
    assert ("郑单958", "VARIETY") in [(e.text, e.label) for e in weaklabel.load_model()("种植郑单958。").entities]


def test_lattices_with_other_rules_are_refused_and_blocked_phrases_alone_are_not(cli):
    corpus = write("c.txt", "防治天牛。")
    for name, options in ("a", []), ("b", ["--rules", "none"]), ("blocked", ["--dict", write("o.tsv", "防治\tO")]):
        cli("annotate", corpus, "-o", f"{name}.parquet", *options)
    assert "different --rules" in cli("train", "a.parquet", "b.parquet", fails=True).err
    cli("import", labelled("g.jsonl", ("有天牛。", ("天牛", "PEST"))), "--partial", "-o", "g.parquet")
    cli("train", "blocked.parquet", "g.parquet", "--encoder", "bilstm")
    assert weaklabel.load_model().types == ("PEST",)


def test_a_model_holds_no_path_and_no_phone_number(cli, tmp_path):
    texts = [f"防治天牛{ending}13812345678。" for ending in ("请拨", "联系", "电话")]
    cli("annotate", write("c.txt", "\n".join(texts)), "--dict", tmp_path / write("pest.txt", "天牛"))
    cli("train", "--encoder", "bilstm")
    stored = Path("model/model.json").read_text()
    assert "13812345678" not in stored and tmp_path.name not in stored
    guesses = [weaklabel.Document("", texts[0].replace("5678", digits)) for digits in ("5678", "0000")]
    assert weaklabel.load_model().has_seen(guesses).tolist() == [True, True]


def test_dict_export_gives_the_lists_back(cli):
    rows = "term\ttype\tcanonical\tkeep\n稻虱\tPEST\t褐飞虱\t\n油松\tTREE\t\t\n水稻\t\t\tno\n"
    corpus = write("c.txt", "稻虱为害水稻、小麦和油松。")
    cli("annotate", corpus, "--dict", write("d.tsv", rows), "--dict", "builtin:plants")
    cli("train", "--encoder", "bilstm")
    before = cli("export").out
    cli("dict", "export", "-o", "all.xlsx")
    cli("annotate", corpus, "--dict", "all.xlsx")
    assert cli("export").out == before and "TREE" in before
    assert "稻虱\tPEST\t褐飞虱\td.tsv" in cli("dict", "export").out


def test_complete_labels_win_over_matches(cli):
    cli("annotate", write("c.txt", "防治天牛。\n及时防治。\n天牛多。"), "--dict", write("pest.txt", "防治\n天牛"))
    cli("import", labelled("fixed.jsonl", ("防治天牛。", ("天牛", "PEST"))), "--complete", "-o", "fixed.parquet")
    examples = read_examples([LatticeFile("lattices.parquet"), LatticeFile("fixed.parquet")], 1000, 0)
    assert (examples.sentences[0], examples.kinds[0], len(examples)) == ("防治天牛。", COMPLETE, 3)
    cli("train", "lattices.parquet", "fixed.parquet", "--encoder", "bilstm")
    found = [entity["text"] for record in cli("predict", "c.txt").records() for entity in record["entities"]]
    assert found == ["天牛", "天牛"]


def test_a_large_corpus_is_sampled_from_end_to_end(cli, caplog):
    caplog.set_level("INFO", "weaklabel")
    cli("annotate", write("c.txt", "\n".join(f"油松{number:05}" for number in range(3000))))
    examples = read_examples([LatticeFile()], 300, 0)
    assert len(examples) == 100
    assert 1200 < np.mean([int(sentence[2:]) for sentence in examples.sentences]) < 1800
    assert "random sample of 100 of the 3,000" in caplog.text


def test_the_bonus_settles_a_doubt_but_does_not_overrule_the_network():
    tagger, known = Tagger(Network(), LabelSet(("A",), "BIES")), Spans(*np.array([[1], [3], [0]]), np.ones(1))

    def decode(outside, **settings):
        emissions = torch.zeros(4, 5)
        emissions[:, 0] = outside
        return Decoding(**settings)(tagger, emissions, Tokens.characters(["abcd"]), known, np.array([], int))

    assert len(decode(1)) == len(decode(5, bonus=4)) == 0
    found = decode(1, bonus=4)
    assert (found.starts.tolist(), found.ends.tolist()) == ([1], [3])
    assert decode(1, bonus=4, temperature=2).scores < found.scores
    assert len(decode(1, bonus=4, entity_bias=-3)) == 0


def test_min_score_only_drops_entities(cli, sample, sample_model):
    def scores(*options):
        records = cli("predict", sample / "gold.jsonl", "--model", sample_model, *options).records()
        return [entity["score"] for record in records for entity in record["entities"]]

    every = scores()
    middle = sorted(every)[len(every) // 4]
    assert scores("--min-score", middle) == [score for score in every if score >= middle] != every


def test_suggestions_go_back_in_as_a_dictionary_and_answers_are_kept(cli, sample, sample_model):
    corpus = write("my text.txt", (sample / "corpus.txt").read_text("utf-8") + "=1+1，可用吡蟲菌胺防治。\n")
    command = cli("suggest", corpus, "--model", sample_model).err.strip().split("\n")[-1]
    assert Path("suggestions.tsv").read_bytes().startswith(b"\xef\xbb\xbf")
    header, *rows = (cells for _, cells in read_rows("suggestions.tsv"))
    assert ["吡蟲菌胺", "PESTICIDE", "?", "1", "new", "'=1+1，可用吡蟲菌胺防治。"] in [r[:4] + r[5:] for r in rows]
    assert not {row[0] for row in rows if row[5] == "new"} & {"水稻", "褐飞虱"}

    rejected = next(row for row in rows if row[0] != "吡蟲菌胺")
    rejected[2], next(row for row in rows if row[0] == "吡蟲菌胺")[2] = "no", "yes"
    write("suggestions.tsv", "\n".join(map("\t".join, [header, *rows])))
    cli(*shlex.split(command)[1:])
    found = {entity["text"] for record in cli("export").records() for entity in record["entities"]}
    assert {"吡蟲菌胺", "水稻"} <= found
    assert rejected[0] not in found

    cli("suggest", corpus, "--model", sample_model)
    assert [cells[:3] for _, cells in read_rows("suggestions.tsv")][1:] == [row[:3] for row in rows]
    assert "left alone" in cli("suggest", corpus, "--model", sample_model, "-o", write("a.tsv", "油松"), fails=True).err


def test_a_student_follows_its_teacher(cli, sample, sample_model):
    text = write("text.txt", "\n".join((sample / "corpus.txt").read_text("utf-8").split("\n")[:80]))
    cli("distill", text, "--model", sample_model, "-o", "small")
    cli("predict", text, "--model", sample_model, "-o", "teacher.jsonl")
    student = replace(weaklabel.load_model("small"), decoding=Decoding())
    assert student.tagger.network.kind == "compact-tokens"
    assert weaklabel.evaluate("teacher.jsonl", student).f1 > 0.9
    assert "also an input" in cli("distill", text, "--model", "small", "-o", "small", fails=True).err


@pytest.mark.parametrize("rows", ["", "水稻\tPLANT\t?\t2\t0.00\tdoubted\t水稻\n"])
def test_a_sheet_with_nothing_to_add_changes_nothing(cli, rows):
    sheet = write("suggestions.tsv", "term\ttype\tkeep\tcount\tconfidence\treason\texample\n" + rows)
    cli("annotate", write("c.txt", "水稻"), "--dict", "builtin:plants", "--dict", sheet)
    assert [entity["label"] for entity in cli("export").records()[0]["entities"]] == ["PLANT"]


@pytest.mark.parametrize("architecture", ["modernbert", "deberta-v2", "roformer", "mpnet"])
def test_other_architectures_train_and_open_again(cli, tiny_encoder, architecture):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_encoder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    ids = dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"], 0)
    config = transformers.AutoConfig.for_model(architecture, vocab_size=len(tokenizer), **sizes, **ids)
    transformers.AutoModel.from_config(config).save_pretrained("encoder")
    tokenizer.save_pretrained("encoder")
    cli("annotate", write("c.txt", "水稻\n防治褐飞虱。"))
    cli("train", "--encoder", "encoder")
    assert [entity.text for entity in weaklabel.load_model()("水稻").entities] == ["水稻"]
