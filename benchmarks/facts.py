"""The figures of docs/facts.md: python benchmarks/facts.py --data FOLDER [--model MODEL]

FOLDER holds facts/dev.jsonl with facts/score.py, bc5cdr/dev.pubtator and agcner/corpus.txt. Time and memory are
measured on Linux and macOS only.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from speed.timing import WEAKLABEL, print_table, timed

import weaklabel
from weaklabel.formats.pubtator import Article, read_articles

INDUCED_BY = Path(__file__).with_name("induced-by.toml")
MATCHING = ["--dict", "builtin:all"]
TIMED_CHARACTERS = 150_000
MEMORY_CHARACTERS = {"matching": 1_000_000, "model": 50_000}

Triple = tuple[str, str, str]
"""The ids of an article, a chemical and a disease."""


def forestry_scores(data: Path, sources: dict[str, list[str]], work: Path) -> Iterator[list[object]]:
    """The rules were written on the documents at even positions. The others were only ever scored."""
    lines = (data / "facts/dev.jsonl").read_text("utf-8").removesuffix("\n").split("\n")
    for name, options in sources.items():
        found = work / f"{name}.jsonl"
        timed(*WEAKLABEL, "facts", data / "facts/dev.jsonl", *options, "-o", found)
        for part, chosen in {"all": lines, "developed on": lines[::2], "held out": lines[1::2]}.items():
            (gold := work / "gold.jsonl").write_text("\n".join(chosen), "utf-8")
            scores = json.loads(subprocess.check_output([sys.executable, data / "facts/score.py", gold, found]))
            yield [name, part, *scores.values()]


def induced_scores(data: Path) -> Iterator[list[object]]:
    articles = list(read_articles(data / "bc5cdr/dev.pubtator"))
    gold = {(a.id, chemical, disease) for a in articles for kind, chemical, disease in a.relations if kind == "CID"}
    documents = list(map(with_concepts, articles))
    rows = weaklabel.document_facts(documents, INDUCED_BY)
    methods = {
        "Pairing by sentence": sentence_pairs(documents),
        INDUCED_BY.name: concept_pairs((row["id"], row["tail"], row["head"]) for row in rows),
    }
    for name, found in methods.items():
        right = len(found & gold)
        shares = right / len(found), right / len(gold), 2 * right / (len(found) + len(gold))
        yield [name, *(f"{100 * share:.1f}" for share in shares)]


def with_concepts(article: Article) -> weaklabel.Document:
    """The gold entities, each with its concept ids as its canonical name."""
    entities = (replace(entity, canonical="|".join(ids)) for entity, ids in article.mentions)
    return weaklabel.Document(article.id, article.text, tuple(sorted(entities, key=lambda entity: entity.start)))


def sentence_pairs(documents: list[weaklabel.Document]) -> set[Triple]:
    names = defaultdict(lambda: defaultdict(set))
    for row in weaklabel.entity_frame(documents).itertuples():
        names[row.id, row.sentence][row.label.upper()].add(row.canonical)
    return concept_pairs(
        (article, *pair)
        for (article, _), types in names.items()
        for pair in product(types["CHEMICAL"], types["DISEASE"])
    )


def concept_pairs(pairs: Iterable[Triple]) -> set[Triple]:
    """A mention may stand for several concepts, or for none, which is written -1."""
    return {
        (article, *pair)
        for article, chemicals, diseases in pairs
        for pair in product(chemicals.split("|"), diseases.split("|"))
        if "-1" not in pair
    }


def cpu_seconds(*arguments: object) -> float:
    before = os.times()
    timed(*WEAKLABEL, *arguments, env={"OMP_NUM_THREADS": "1"})
    return sum(os.times()[2:4]) - sum(before[2:4])


def time_added(data: Path, model: Path, work: Path) -> Iterator[list[object]]:
    """The better of two runs, less the time to start, which a one-line input gives."""
    texts = {"start": excerpt(data, 1, work), "whole": excerpt(data, TIMED_CHARACTERS, work)}
    seconds = {
        (command, size): min(
            cpu_seconds(command, text, "--model", model, "-o", work / f"{command}.jsonl") for _ in "12"
        )
        for command in ("predict", "facts")
        for size, text in texts.items()
    }
    whole = [seconds[command, "whole"] for command in ("predict", "facts")]
    net = [seconds[command, "whole"] - seconds[command, "start"] for command in ("predict", "facts")]
    for name, (predict, facts) in {"The whole command": whole, "Without its start": net}.items():
        yield [name, f"{predict:.1f} s", f"{facts:.1f} s", f"{facts / predict - 1:+.0%}"]


def memory(data: Path, sources: dict[str, list[str]], work: Path) -> Iterator[list[object]]:
    """The longer input repeats the shorter one, so both have the same table of distinct facts."""
    for name, options in sources.items():
        once, tenfold = excerpt(data, MEMORY_CHARACTERS[name], work), work / "tenfold.txt"
        tenfold.write_text(once.read_text("utf-8") * 10, "utf-8")
        outputs = [part for suffix in ("jsonl", "xlsx", "html") for part in ("-o", work / f"memory.{suffix}")]
        peaks = [timed(*WEAKLABEL, "facts", text, *options, *outputs).megabytes for text in (once, tenfold)]
        yield [name, f"{len(once.read_text('utf-8')):,}", *(f"{peak:,} MB" for peak in peaks)]


def excerpt(data: Path, characters: int, work: Path) -> Path:
    """Whole lines from the start of the AgCNER corpus."""
    text = (data / "agcner/corpus.txt").read_text("utf-8-sig") + "\n"
    (path := work / f"{characters}.txt").write_text(
        text[: text.index("\n", min(characters, len(text) - 1)) + 1], "utf-8"
    )
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path, help="a model trained on agcner/corpus.txt with the bundled lists")
    parser.add_argument("--only", choices=["scores", "time", "memory"])
    arguments = parser.parse_args()
    data, model, only = arguments.data, arguments.model, arguments.only
    sources = {"matching": MATCHING} | ({"model": ["--model", str(model)]} if model else {})
    with TemporaryDirectory() as folder:
        work = Path(folder)
        os.environ["WEAKLABEL_CACHE"] = str(work / "cache")
        if only in (None, "scores"):
            headings = ["Entities", "Documents", "P", "R", "F1", "Attributes"]
            print_table("ATTACKS and CONTROLS, model-labelled", headings, forestry_scores(data, sources, work))
            print_table("BC5CDR, with gold entities", ["Method", "P", "R", "F1"], induced_scores(data))
        if only in (None, "time") and model:
            print_table("CPU time", ["", "`predict`", "`facts`", "Added"], time_added(data, model, work))
        if only in (None, "memory"):
            headings = ["Entities", "Characters", "Once", "Ten times"]
            print_table("Peak memory, writing JSONL, a workbook and a page", headings, memory(data, sources, work))


if __name__ == "__main__":
    main()
