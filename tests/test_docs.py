"""The manual's commands run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from weaklabel.training.encoders import DEFAULT_ENCODERS

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "dictionaries/README.md"])


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def folder(cli, sample, tiny_encoder, monkeypatch):
    """A folder with a part of the sample, and a default encoder that needs no download."""
    for language in DEFAULT_ENCODERS:
        monkeypatch.setitem(DEFAULT_ENCODERS, language, str(tiny_encoder))
    shutil.copytree(sample, ".", dirs_exist_ok=True)
    Path("corpus.txt").write_bytes(b"\n".join(Path("corpus.txt").read_bytes().split(b"\n")[:40]))
    shutil.copytree(".", "pipelines/sample")
    Path("pests.tsv").write_text("褐飞虱\n二化螟\n", encoding="utf-8")


@pytest.mark.parametrize("page", ["README.md", "README.zh-CN.md", "docs/tutorial.md"])
def test_commands_run(page, cli, folder):
    for language, block in blocks(page):
        if language == "tsv":
            Path("english.tsv" if block.isascii() else "pests.tsv").write_text(block, encoding="utf-8")
        elif language == "python":
            exec(block, {})
        for line in re.findall(r"^weaklabel (.*)", block, re.MULTILINE):
            cli(*shlex.split(line, comments=True))
    assert Path("model/model.json").exists()


def test_the_demo_runs(cli, folder):
    lines = re.findall(r"\$\(BIN\)/weaklabel (.*)", (ROOT / "Makefile").read_text("utf-8"))
    *_, scores, tagged = (cli(*shlex.split(line)) for line in lines)
    assert "Dict-Matched" in scores.out
    assert [record["text"] for record in tagged.records()] == Path("new.txt").read_text("utf-8").splitlines()
    assert ("褐飞虱", "PEST") in [(e["text"], e["label"]) for record in tagged.records() for e in record["entities"]]


def test_the_examples_of_rules_and_rewrites_work(cli):
    for name, (_, block) in zip(["rewrites.toml", "rules.toml"], blocks("docs/rules.md"), strict=True):
        Path(name).write_text(block, encoding="utf-8")
    Path("c.txt").write_text("水稻9号用PD20181234，2 wk后", encoding="utf-8")
    assert "2 周后" in cli("normalize", "c.txt", "--rewrites", "rewrites.toml").out
    cli("annotate", "c.txt", "--rules", "rules.toml")
    assert [entity["text"] for entity in cli("export").records()[0]["entities"]] == ["水稻9号", "PD20181234"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
