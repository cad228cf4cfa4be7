import hashlib
import json
import re
import runpy
import shutil
from pathlib import Path

import pytest

import weaklabel
from weaklabel.api.run import Runner
from weaklabel.bundled_files import bundled
from weaklabel.formats.conll import write_conll

PIPELINE = """
output = "out"
[annotate]
corpus = "corpus.txt"
dictionaries = ["PEST=names.txt"]
[train]
method = "o-fill"
encoder = "bilstm"
epochs = 1
[evaluate]
gold = "gold.jsonl"
map = { INSECT = "PEST" }
[predict]
corpus = "new.txt"
"""
MATCHED = "lattices/matched.parquet"
EVERYTHING = {MATCHED, "model", "scores.json", "predictions.jsonl"}


class Project:
    def __init__(self, folder, cli):
        self.folder, self.cli = folder, cli
        folder.mkdir()
        gold = {"text": "有天牛", "entities": [{"start": 1, "end": 3, "label": "INSECT"}]}
        self.write("p.toml", PIPELINE)
        self.write("corpus.txt", "松树上有天牛。\n用20%吡虫啉SC防治蚜虫。\n")
        self.write("names.txt", "天牛\n")
        self.write("new.txt", "蚜虫很多。\n")
        self.write("gold.jsonl", json.dumps(gold))

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new, 1))

    def run(self, *options, fails=False):
        return self.cli("run", self.folder / "p.toml", "--device", "cpu", *options, fails=fails)

    def redone(self):
        skipped = re.findall(r"^(.*) is up to date", self.run().err, re.MULTILINE)
        return self.read("run.json")["stages"].keys() - skipped

    def read(self, name):
        return json.loads((self.folder / "out" / name).read_bytes())


@pytest.fixture
def project(cli, tmp_path):
    """A pipeline in another folder than the current one."""
    return Project(tmp_path / "林业 a=b", cli)


def test_a_run_records_its_settings_versions_and_inputs(project):
    assert "Dict-Matched F1" in project.run().out
    record = project.read("run.json")
    assert record["settings"]["train"]["method"] == "o-fill"
    stage = record["stages"][MATCHED]
    names = hashlib.sha256((project.folder / "names.txt").read_bytes()).hexdigest()
    assert stage["key"]["inputs"]["dictionary 1: names.txt"] == names
    assert {"python", "weaklabel", "torch"} <= stage["versions"].keys()
    assert project.read("scores.json")["dict_matched"]["per_type"]["PEST"]["f1"] == 1
    assert project.read("predictions.jsonl")["text"] == "蚜虫很多。"
    assert "F1 by type" in (project.folder / "out/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("file", "old", "new", "redone"),
    [
        ("names.txt", "天牛", "天牛", set()),
        ("p.toml", "[train]", "workers = 2 # faster\n[train]", set()),
        ("names.txt", "天牛", "蚜虫", EVERYTHING),
        ("names.txt", "\n", "\n\n", {MATCHED}),
        ("corpus.txt", "松树", "柏树", EVERYTHING),
        ("p.toml", "[train]", "[rewrites.overrides]\nSC = '分散剂'\n[train]", EVERYTHING),
        ("p.toml", "epochs = 1", "epochs = 2", EVERYTHING - {MATCHED}),
        ("gold.jsonl", "INSECT", "PEST", {"scores.json"}),
        ("new.txt", "很多", "很少", {"predictions.jsonl"}),
        ("out/scores.json", "f1", "xx", {"scores.json"}),
        ("out/stages/scores.json.json", "{", "[", {"scores.json"}),
    ],
)
def test_exactly_the_stages_behind_a_change_run_again(project, file, old, new, redone):
    assert project.redone() == EVERYTHING
    project.edit(file, old, new)
    assert project.redone() == redone


def test_facts_are_a_stage_that_follows_its_relations_file(project):
    project.edit("p.toml", 'method = "o-fill"\nencoder = "bilstm"\nepochs = 1', 'encoder = "bilstm"')
    project.write("trees.txt", "松树\n")
    project.write("new.txt", "松树上有天牛。\n")
    project.edit("p.toml", '"PEST=names.txt"', '"PEST=names.txt", "PLANT=trees.txt"')
    project.edit("p.toml", "[predict]", '[facts]\nrelations = "r.toml"\nformat = "jsonl"')
    assert "r.toml" in project.run(fails=True).err and not (project.folder / "out").exists()
    project.write("r.toml", '[[relation]]\nname = "BORES"\nhead = "PEST"\ntail = "PLANT"')
    project.run()
    assert [project.read("facts.jsonl")[key] for key in ("head", "relation", "tail")] == ["天牛", "BORES", "松树"]
    project.edit("r.toml", "BORES", "EATS")
    assert project.redone() == {"facts.jsonl"}
    project.edit("p.toml", '"jsonl"', '"graph"')
    assert project.redone() == {"graph"} and project.redone() == set()


def test_edited_rules_take_effect_and_a_moved_project_stays_up_to_date(project, tmp_path):
    project.write("rules.toml", 'include = "builtin:forestry"')
    project.edit("p.toml", "[train]", 'rules = "rules.toml"\n[train]')
    project.run()
    project.folder = project.folder.rename(tmp_path / "moved")
    assert not project.redone()
    project.edit("rules.toml", "forestry", "products")
    assert MATCHED in project.redone()


def test_an_override_reaches_the_text(project):
    project.edit("p.toml", "[train]", "[rewrites.overrides]\nSC = '分散剂'\n[train]")
    project.run()
    assert "吡虫啉分散剂" in weaklabel.read_lattices(project.folder / "out" / MATCHED).normalized[1]


def test_an_interrupted_run_goes_on(project, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("weaklabel.api.run.write_predictions", interrupt)
        project.run(fails=True)
    assert project.redone() == {"predictions.jsonl"}


def test_experiments_override_train_and_share_a_source_model(project):
    project.write("news.txt", "云南/ns  的/u  松树/n\n" * 4)
    more = "[[import]]\nname = 'few'\nfile = 'gold.jsonl'\ncomplete = true\nmap = { INSECT = 'BUG' }\n"
    more += "[[experiment]]\nname = 'a'\nmethod = 'transfer'\nsource = 'news.txt'\nlattices = 'matched'\n"
    more += "[[experiment]]\nname = 'b'\nmethod = 'empirical-frozen'\nsource = 'news.txt'\nepochs = 2\n"
    project.write("p.toml", PIPELINE + more)
    assert project.run().err.count("Method source") == 1
    first, second = (project.read(f"experiments/{name}/model/model.json") for name in "ab")
    assert (first["types"], first["training"]["method"], first["training"]["epochs"]) == (["PEST"], "transfer", 1)
    assert (second["types"], second["training"]["epochs"]) == (["BUG", "PEST"], 2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dictionaries", "dictionarys", "unknown key `annotate.dictionarys`"),
        ("[evaluate]", "[evalaute]", "unknown key `evalaute`"),
        ("gold =", "glod =", "unknown key `evaluate.glod`"),
        ("epochs = 1", "epochs = 'many'", "`train.epochs`"),
        ("epochs = 1", "epochs 1", "not valid TOML"),
        ("epochs = 1", "temperature = 2", "takes no --temperature"),
        ("epochs = 1", "lattices = 'other'", "p.toml: there are no lattices `other`"),
        ("o-fill", "ofill", "no method 'ofill'"),
        ("gold.jsonl", "lost.jsonl", "it names lost.jsonl"),
        ("names.txt", "lost.txt", "it names lost.txt"),
        ("new.txt", "{data}/new.txt", "--data"),
        ('"corpus.txt"', '"."', "the next run would read this"),
        ("[predict]", "[[experiment]]\nname = '../a'\n[predict]", "`experiment.1.name`"),
        ("[predict]", "[[experiment]]\nname = 'a'\n[[experiment]]\nname = 'A'\n[predict]", "used twice"),
        (PIPELINE, "", "nothing to learn from"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(project, old, new, message):
    project.edit("p.toml", old, new)
    assert message in project.run(fails=True).err
    assert not (project.folder / "out").exists()


def test_a_folder_of_the_users_own_is_left_alone(project):
    project.write("report.html", "mine")
    assert "left alone" in project.run("-o", project.folder, fails=True).err
    assert (project.folder / "report.html").read_text() == "mine"


def test_the_quick_start_runs(cli, sample):
    shutil.copytree(sample, "sample")
    quick = cli("run", "builtin:quickstart", "--show").out + "[train]\nmethod='o-fill'\nencoder='bilstm'\nepochs=0.2\n"
    Path("quick.toml").write_text(quick, encoding="utf-8")
    cli("run", "quick.toml")
    assert {path.name for path in Path("runs/quick").glob("*.html")} == {
        "coverage.html",
        "predictions.html",
        "report.html",
    }
    assert json.loads(Path("runs/quick/scores.json").read_bytes())["dict_matched"]["f1"] > 0.5


def test_the_template_is_valid_with_every_option_switched_on(cli):
    text = re.sub(r"^#(?=\S)", "", cli("run", "builtin:template", "--show").out, flags=re.MULTILINE)
    Path("mine.toml").write_text(text, encoding="utf-8")
    for name in "corpus.txt", "terms.tsv", "checked.jsonl", "gold.jsonl", "new.txt":
        Path(name).touch()
    pipeline = Runner("mine.toml", None, None, None).pipeline
    assert (pipeline.lattices(), pipeline.predict.format) == (["matched", "checked"], "xlsx")


def test_the_benchmark_builds_its_tables_from_the_bundled_pipelines(cli, sample):
    documents = list(weaklabel.read_labelled(sample / "gold.jsonl"))
    files = "youku/train.half", "youku/train", "youku/test", "plant/train.partial", "plant/dev"
    for name in files:
        (path := Path(f"data/{name}.conll")).parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8") as file:
            write_conll(documents[:10], file)
    Path("data/peoples-daily").mkdir()
    Path("data/peoples-daily/199801.txt").write_text("云南/ns  的/u  松树/n\n", encoding="utf-8")
    shipped = sorted(bundled("pipelines").rglob("*"))

    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/paper.py"))
    options = benchmark["parse"](["--data", "data", "--epochs", "1", "--seeds", "0", "1", "--device", "cpu"])
    work = benchmark["plan"](options)
    assert len(work) == 2 * (7 + 8)
    assert len({experiment.source for *_, experiment in work} - {None}) == 1
    assert {(e.min_length, e.max_length) for corpus, _, e in work if corpus == "plant"} == {(10, 100)}
    rows = [benchmark["measure"](options, task) for task in work if task[:2] == ("plant", "o-fill")]
    for row, f1 in zip(rows, (0.2, 0.5), strict=True):
        row["scores"]["f1"] = f1
    table = benchmark["tables"](rows)
    assert re.search(r"\| Dict-Matched \| \| 88.4 / 31.7 / 46.6 \| [\d.]+ / 100.0", table)
    assert re.search(r"`o-fill` \| 86.2 / 50.3 / 63.5 \| .* / 35.0 \| 20.0 to 50.0 \| 2 \|", table)
    assert sorted(bundled("pipelines").rglob("*")) == shipped


def test_a_partial_import_takes_unreviewed_label_studio_tasks(project):
    project.cli("export", project.folder / "gold.jsonl", "--format", "label-studio", "-o", project.folder / "t.json")
    project.edit("p.toml", "[train]", "[[import]]\nname = 'few'\nfile = 't.json'\ncomplete = false\n[train]")
    lattices = Runner(project.folder / "p.toml", None, None, "cpu").lattices("few")
    assert project.cli("export", lattices).records()[0]["entities"][0]["text"] == "天牛"
