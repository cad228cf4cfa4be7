import json
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import weaklabel
from weaklabel import Corpus, Document, Entity, UserError
from weaklabel.lexicon.labeller import Labeller
from weaklabel.report import neighbours
from weaklabel.report.match_counts import MatchCounter


def write(path, *lines):
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def gold(text, **names):
    found = [Entity(text.index(name), text.index(name) + len(name), label, name) for label, name in names.items()]
    return Document(text, text, tuple(sorted(found, key=lambda entity: entity.start)))


@pytest.fixture
def dictionaries(tmp_path):
    return [
        write(tmp_path / "plant.txt", "水稻", "小麦", "棉花", "花生", "银杏", "蚜虫", "水稻土\tO"),
        write(tmp_path / "pest.txt", "褐飞虱", "蚜虫", "天牛"),
    ]


def test_counts_of_a_small_corpus(cli, dictionaries, tmp_path):
    corpus = write(tmp_path / "corpus.txt", "水稻褐飞虱多。水稻土少。", "棉花生长期有褐飛蝨。", "晴。")
    result = cli("coverage", corpus, *(f"--dict={path}" for path in dictionaries), "--json").json()
    assert [result[key] for key in ("documents", "sentences", "characters", "matches")] == [3, 4, 24, 3]
    assert (result["sentence_share"], result["character_share"]) == (2 / 4, 10 / 24)
    assert [tuple(row.values()) for row in result["types"]] == [("PEST", 2, 2 / 4, 8 / 24), ("PLANT", 1, 1 / 4, 2 / 24)]
    assert [tuple(row.values()) for row in result["dictionaries"]] == [
        ("plant.txt", 6, 2, 2, 2 / 4, 4 / 24),
        ("pest.txt", 3, 1, 2, 2 / 4, 6 / 24),
    ]
    assert result["rules"] == [{"rule": "host-pest", "matches": 1}]
    assert [(row["term"], row["matches"]) for row in result["frequent_terms"]] == [
        ("褐飞虱", 2),
        ("水稻", 1),
        ("花生", 1),
    ]
    assert result["unused_terms"] == {"plant.txt": ["小麦", "棉花", "银杏", "蚜虫"], "pest.txt": ["蚜虫", "天牛"]}
    assert result["conflicts"] == [{"term": "蚜虫", "listed_as": "PLANT in plant.txt; PEST in pest.txt", "matches": 0}]
    assert result["disagreements"] == [{"text": "棉花生", "chosen": "花生", "other": "棉花", "times": 1}]
    assert "f1" not in result


@pytest.fixture(scope="module")
def labeller():
    return Labeller.load()


@settings(max_examples=25)
@given(st.data())
def test_counts_agree_with_tagging_in_batches_of_any_size(labeller, awkward_texts, data):
    texts = data.draw(st.lists(awkward_texts, min_size=1, max_size=5))
    counter = MatchCounter(labeller)
    for batch in Corpus.from_texts(texts).batches(data.draw(st.sampled_from([1, 1000]))):
        counter.add(batch)
    counts = counter.result(10)
    entities = [entity for d in labeller.tag([Document("", text) for text in texts]) for entity in d.entities]
    assert {use.type: use.matches for use in counts.types if use.matches} == Counter(e.label for e in entities)
    assert counts.character_share == sum(len(e.text) for e in entities) / max(sum(map(len, texts)), 1)
    for example in counts.matched_examples:
        assert any(example.text in text for text in texts)
        assert {e.text for e in example.entities} <= {e.text for e in entities}


LONGER = [
    "小麦条锈病在流行",
    "防治小麦条锈病。",
    "小麦条锈病的损失",
    "小麦的产量",
    "小麦的高度",
    "小麦叶片黄",
    "小麦叶片绿",
]
ORDINARY = ["的的的的的的的的的的的的", "叶片，叶片", "片" * 9]


def test_neighbours_are_whole_names_and_not_ordinary_words(dictionaries):
    result = weaklabel.coverage(Corpus.from_texts(LONGER + ORDINARY), dictionaries)
    assert result.neighbours == [("小麦条锈病", "小麦", "PLANT", 3)]


def test_neighbours_in_front_and_at_the_very_start(dictionaries):
    result = weaklabel.coverage(Corpus.from_texts(["松墨天牛", "和松墨天牛"]), dictionaries)
    assert result.neighbours == [("松墨天牛", "天牛", "PEST", 2)]


def test_rare_neighbours_are_forgotten_and_frequent_ones_kept(dictionaries, monkeypatch):
    monkeypatch.setattr(neighbours, "_CAPACITY", 10)
    counter = MatchCounter(Labeller.load(dictionaries))
    texts = [f"松墨天牛，水稻{chr(0x4E00 + number)}" for number in range(200)]
    for batch in Corpus.from_texts(texts).batches(50):
        counter.add(batch)
        assert len(counter._neighbours._candidates) <= 20
    assert counter.result(1).neighbours == [("松墨天牛", "天牛", "PEST", 200)]


def test_errors_against_gold(dictionaries):
    documents = [
        gold("水稻有褐飞虱", PLANT="水稻", PEST="褐飞虱"),
        gold("松墨天牛吃马尾松", PEST="松墨天牛", PLANT="马尾松"),
        gold("馬尾松和银杏", PLANT="馬尾松", PEST="银杏"),
        gold("花生米", PLANT="米"),
        gold("褐飞虱", PEST="飞虱"),
    ]
    result = weaklabel.coverage(Corpus.from_texts(["别的文本"]), dictionaries, gold=documents).to_json()
    assert (result["precision"], result["recall"]) == (2 / 6, 2 / 8)
    assert result["errors"] == {"missing_term": 3, "wrong_boundary": 2, "wrong_type": 1, "spurious": 1}
    assert result["errors_per_type"]["wrong_type"] == {"PEST": 1, "PLANT": 0}
    # 飞虱 would lose to the longer match, and 银杏 is listed already.
    assert [tuple(row.values()) for row in result["missing_terms"]] == [
        ("马尾松", "PLANT", 2, 2 / 8),
        ("松墨天牛", "PEST", 1, 1 / 8),
        ("米", "PLANT", 1, 1 / 8),
    ]


def test_adding_the_missing_terms_gains_the_promised_recall(sample, dictionaries, tmp_path):
    def scored(*more):
        options = {"gold": sample / "gold.jsonl", "rules": "none", "top": 20}
        return weaklabel.coverage(sample / "new.txt", [*dictionaries, *more], **options).gold

    before = scored()
    added = write(tmp_path / "added.tsv", *(f"{row.term}\t{row.type}" for row in before.missing_terms))
    gain = sum(row.recall_gain for row in before.missing_terms)
    assert gain > 0.1
    assert scored(added).scores.recall == pytest.approx(before.scores.recall + gain)


def test_command_needs_map_for_other_type_names(cli, dictionaries, tmp_path):
    labelled = write(tmp_path / "gold.conll", "天 B-Disease", "牛 I-Disease", "多 O")
    command = "coverage", write(tmp_path / "corpus.txt", "晴。"), "--dict", dictionaries[1]
    assert "--map PEST=DISEASE" in cli(*command, "--gold", labelled, fails=True).err
    assert "--gold" in cli(*command, "--map", "PEST=Disease", fails=True).err
    result = cli(*command, "--gold", labelled, "--map", "PEST=Disease", "--json").json()
    assert (result["f1"], result["per_type"]["DISEASE"]["recall"], result["matches"]) == (1, 1, 0)


def test_terminal_shows_the_top_rows(cli, dictionaries, tmp_path):
    corpus = write(tmp_path / "corpus.txt", "天牛，天牛，褐飞虱[red]")
    printed = " ".join(cli("coverage", corpus, "--dict", dictionaries[1], "--top", 1).out.split())
    assert "100.0% of sentences" in printed
    assert "天牛 PEST pest.txt 2" in printed
    assert "褐飞虱" not in printed


def test_page_never_replaces_an_input(dictionaries, tmp_path):
    corpus = write(tmp_path / "corpus.txt", "天牛")
    labelled = write(tmp_path / "gold.jsonl", json.dumps({"text": "天牛", "entities": []}))
    for path in corpus, labelled, dictionaries[0]:
        before = path.read_bytes()
        with pytest.raises(UserError, match="also an input"):
            weaklabel.coverage(corpus, dictionaries, gold=labelled, html=path)
        assert path.read_bytes() == before


def test_coverage_needs_no_heavy_library(sample):
    code = "import sys, weaklabel; weaklabel.coverage(sys.argv[1]); print({'torch', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code, sample / "new.txt"], text=True).strip() == "set()"
