"""Rebuild the figures of docs/review.md: `python benchmarks/review.py --data FOLDER [BENCHMARK...]`.

A simulated reviewer answers from the corpus's gold, through the functions that the page calls. The model is then
trained in full, and only after that scored on the dev set. Finished runs are not repeated.
"""

import argparse
import json
import random
import time
from collections import Counter
from pathlib import Path

import numpy as np

import weaklabel
from weaklabel.lexicon.matcher import Matcher
from weaklabel.report.scores import score
from weaklabel.reviewing.learner import Learner
from weaklabel.reviewing.questions import Question
from weaklabel.reviewing.session import ReviewSession
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.positions import from_original, to_original
from weaklabel.text.spans import Spans

BENCHMARKS = {
    "agcner-seeds": ("agcner", "seeds.tsv"),
    "bc5cdr-fifth": ("bc5cdr-tokens", "fifth.jsonl"),
    "bc5cdr-dictionary": ("bc5cdr-tokens", "dictionary.jsonl"),
}
RUNS = {"no answers": (0, 0.0), "100 answers": (100, 0.0), "a tenth wrong": (100, 0.1)}
ANSWERS_PER_REFIT = 10


class SimulatedReviewer:
    """Takes a string for a name if the gold does so in most of its occurrences outside longer names."""

    def __init__(self, gold: Path) -> None:
        documents = list(weaklabel.read_labelled(gold))
        self.normalizer = Normalizer.load()
        self.text = self.normalizer([document.text for document in documents])
        self.types = sorted({entity.label for document in documents for entity in document.entities})
        entities = [
            (base + entity.start, base + entity.end, self.types.index(entity.label))
            for base, document in zip(self.text.original_bounds, documents, strict=False)
            for entity in document.entities
        ]
        self.gold = from_original(Spans(*np.array(entities).T), self.text)

    def type_of(self, term: str) -> str | None:
        places = Matcher(self.normalizer.strings([term]), literal=True).occurrences(self.text.lowered)
        rows = self.gold.rows_of(places[~self.gold.enclose(places)])
        votes = Counter(self.gold.types[rows[rows >= 0]].tolist())
        return self.types[votes.most_common(1)[0][0]] if votes and 2 * votes.total() >= len(rows) else None

    def boundary(self, question: Question) -> str | None:
        """The gold name that the highlight overlaps in most of the sentences on show."""
        names: Counter[str] = Counter()
        for mention in question.examples:
            if (at := self.text.original.find(mention.text)) >= 0:
                place = from_original(Spans(np.array([at + mention.start]), np.array([at + mention.end])), self.text)
                names.update(to_original(self.gold[place.touch(self.gold)], self.text).strings(self.text.original)[:1])
        return next((name for name, count in names.most_common(1) if 2 * count > len(question.examples)), None)

    def answer(self, session: ReviewSession, question: Question, wrongly: bool) -> None:
        """A wrong answer rejects a name, or accepts what is none."""
        kind = self.type_of(question.term)
        if bool(kind) != wrongly:
            session.accept(question, kind)
        elif not wrongly and (name := self.boundary(question)) and (kind := self.type_of(name)):
            session.accept(question, kind, name)
        else:
            session.reject(question)


def make_lattices(folder: Path, labels: str, path: Path) -> None:
    if labels.endswith(".jsonl"):
        weaklabel.import_labels(folder / labels, path, complete=False)
    else:
        weaklabel.annotate(folder / "corpus.txt", folder / labels, path, rules="builtin:products", answers=None)


def simulate(lattices: Path, answers: Path, reviewer: SimulatedReviewer, count: int, wrong_share: float) -> float:
    """Write `count` answers, and return the seconds of the slowest refit after the encoder had read the text."""
    answers.unlink(missing_ok=True)
    session = ReviewSession(lattices, answers)
    learner = Learner(lattices, answers.with_name("model"), None, None)
    while not session.findings.is_final:
        session.findings = learner.refit(*session.refit_inputs())
    wrong, slowest = random.Random(0).sample(range(count), round(wrong_share * count)), 0.0
    for number in range(count):
        if number and number % ANSWERS_PER_REFIT == 0:
            started = time.perf_counter()
            session.findings = learner.refit(*session.refit_inputs())
            slowest = max(slowest, time.perf_counter() - started)
        if question := session.next_question():
            reviewer.answer(session, question, number in wrong)
    return slowest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmarks", nargs="*", default=list(BENCHMARKS))
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--output", type=Path, default=Path("runs/review"))
    parser.add_argument("--runs", nargs="*", default=list(RUNS), choices=list(RUNS))
    options = parser.parse_args()
    print("| Benchmark | Run | P | R | F1 | Slowest refit, s |\n|---|---|---|---|---|---|")
    for name in options.benchmarks:
        folder, lattices = options.data / BENCHMARKS[name][0], options.output / name / "lattices.parquet"
        if not lattices.exists():
            make_lattices(folder, BENCHMARKS[name][1], lattices)
        for run in options.runs:
            (count, wrong_share), work = RUNS[run], lattices.with_name(run.replace(" ", "-"))
            if not (path := work / "dev.json").exists():
                answers, refit = work / "answers.tsv" if count else None, 0.0
                if answers:
                    reviewer = SimulatedReviewer(folder / "corpus.gold.jsonl")
                    refit = simulate(lattices, answers, reviewer, count, wrong_share)
                model = weaklabel.train(lattices, work / "model", answers=answers)
                gold = list(weaklabel.read_labelled(folder / "dev.conll"))
                path.write_text(json.dumps(score(gold, model.tag(gold)).to_json() | {"refit": refit}, indent=1))
            result = json.loads(path.read_text())
            percents = " | ".join(f"{100 * result[key]:.1f}" for key in ("precision", "recall", "f1"))
            print(f"| {name} | {run} | {percents} | {result['refit']:.1f} |", flush=True)


if __name__ == "__main__":
    main()
