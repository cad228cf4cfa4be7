"""Rebuild the figures of docs/accuracy.md: `python benchmarks/accuracy.py --data FOLDER [RUN...]`.

A run is a benchmark, such as `autoie`, perhaps with a variant: `autoie/no-swap`. Finished runs are not repeated.
"""

from __future__ import annotations

import argparse
import json
import random
import time
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import weaklabel
from weaklabel.formats.jsonl import write_jsonl
from weaklabel.io.outputs import text_output
from weaklabel.model.decoding import Decoding
from weaklabel.report.scores import renamed, score
from weaklabel.training.methods.prior import prior
from weaklabel.training.methods.recipe import RECIPE
from weaklabel.training.methods.registry import METHODS


@dataclass(frozen=True)
class Benchmark:
    folder: str
    labels: str = ""
    """A partly labelled file. Without one, the corpus is annotated."""
    dictionaries: tuple[str, ...] = ()
    rules: str = "builtin:forestry"
    mapping: dict[str, str] | None = None


BENCHMARKS = {
    "agcner": Benchmark("agcner", rules="builtin:products"),
    "plant": Benchmark("plant", mapping={"PEST": "DISEASE", "ENEMY": "DISEASE"}),
    "plant-authors": Benchmark("plant", "train.partial.conll"),
    "autoie": Benchmark("autoie", dictionaries=("dict/TV.txt", "dict/PER.txt", "dict/NUM.txt")),
    "youku": Benchmark("youku", "train.half.conll"),
}
ABLATIONS = {
    "no-scout": replace(RECIPE, rounds=()),
    "no-mining": replace(RECIPE, mine=False),
    "no-swap": replace(RECIPE, swapped=0),
}
RUNS = [
    *BENCHMARKS,
    *(f"autoie/{variant}" for variant in [*ABLATIONS, "plain-decoding", "seed-1", "seed-2", "distilled"]),
    "agcner/plain-decoding",
    "agcner/distilled",
    "youku/complete-200",
]
SCORE_BANDS = [0, 0.5, 0.7, 0.85, 0.95, 1.01]


def lattices(benchmark: Benchmark, variant: str, data: Path, work: Path) -> list[Path]:
    paths = [work / "lattices.parquet"]
    if benchmark.labels:
        weaklabel.import_labels(data / benchmark.labels, paths[0], complete=False)
    else:
        dictionaries = [data / name for name in benchmark.dictionaries]
        weaklabel.annotate(data / "corpus.txt", dictionaries, paths[0], rules=benchmark.rules)
    if variant.startswith("complete-"):
        documents = list(weaklabel.read_labelled(data / "train.conll"))
        with text_output(work / "complete.jsonl") as file:
            write_jsonl(random.Random(0).sample(documents, int(variant.removeprefix("complete-"))), file)
        paths.append(weaklabel.import_labels(work / "complete.jsonl", work / "complete.parquet", complete=True).path)
    return paths


def make_model(run: str, options: argparse.Namespace) -> weaklabel.Model:
    name, _, variant = run.partition("/")
    benchmark, work = BENCHMARKS[name], options.output / run.replace("/", "-")
    data = options.data / benchmark.folder
    if (work / "model").exists():
        return weaklabel.load_model(work / "model")
    if variant == "plain-decoding":
        work.mkdir(parents=True, exist_ok=True)
        return replace(make_model(name, options), decoding=Decoding())
    if variant == "distilled":
        return weaklabel.distill(data / "corpus.txt", work / "model", make_model(name, options))
    METHODS.update({key: partial(prior, recipe=recipe) for key, recipe in ABLATIONS.items()})
    return weaklabel.train(
        lattices(benchmark, variant, data, work),
        work / "model",
        method=variant if variant in ABLATIONS else "prior",
        seed=int(variant.removeprefix("seed-")) if variant.startswith("seed-") else 0,
    )


def measure(model: weaklabel.Model, gold: list[weaklabel.Document], mapping: dict[str, str] | None) -> dict[str, Any]:
    model.tag(gold[:20])
    started = time.perf_counter()
    predicted = model.tag(gold)
    speed = sum(len(document.text) for document in gold) / (time.perf_counter() - started)
    predicted = renamed(predicted, mapping)
    scores = score(gold, predicted)
    truth = {(row, e.start, e.end, e.label) for row, document in enumerate(gold) for e in document.entities}
    found = [
        (row, e) for row, document in enumerate(predicted) for e in document.entities if e.label in scores.per_type
    ]
    chances = np.array([e.score for _, e in found])
    right = np.array([(row, e.start, e.end, e.label) in truth for row, e in found])
    bands = np.digitize(chances, SCORE_BANDS)
    return {
        **scores.to_json(),
        "dict_matched": score(gold, renamed(model.labeller.tag(gold), mapping)).f1,
        "training_seconds": model.record["seconds"],
        "characters_per_second": round(speed),
        "calibration": [
            {"spans": int(band.sum()), "mean_score": chances[band].mean(), "right": right[band].mean()}
            for band in (bands == number for number in np.unique(bands))
        ],
    }


def suggestion_precision(
    model: weaklabel.Model, gold: list[weaklabel.Document], mapping: dict[str, str] | None
) -> dict[str, Any]:
    """Of the first 200 new names of the gold's types, the share that are gold entities of that type somewhere."""
    entities = {(entity.text, entity.label) for document in gold for entity in document.entities}
    types = {label for _, label in entities}
    rows = weaklabel.suggest(weaklabel.Corpus.from_texts(document.text for document in gold), model, None)
    names = [(row.term, (mapping or {}).get(row.type, row.type)) for row in rows if row.reason == "new"]
    right = [name in entities for name in names if name[1] in types][:200]
    return {"suggested": len(right), "suggested_right": sum(right), "first_50_right": sum(right[:50])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=RUNS)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--output", type=Path, default=Path("runs/accuracy"))
    parser.add_argument("--split", default="dev")
    options = parser.parse_args()
    print("| Run | P | R | F1 | Dict-Matched F1 | Training seconds |\n|---|---|---|---|---|---|")
    for run in options.runs:
        benchmark = BENCHMARKS[run.partition("/")[0]]
        path = options.output / run.replace("/", "-") / f"{options.split}.json"
        if not path.exists():
            model = make_model(run, options)
            # The gold is opened only now that the model is finished.
            labelled = weaklabel.read_labelled(options.data / benchmark.folder / f"{options.split}.conll")
            gold = renamed(labelled, benchmark.mapping)
            result = measure(model, gold, benchmark.mapping)
            if run in ("agcner", "autoie"):
                result |= suggestion_precision(model, gold, benchmark.mapping)
            path.write_text(json.dumps(result, indent=1))
        result = json.loads(path.read_text())
        percents = [f"{100 * result[key]:.1f}" for key in ("precision", "recall", "f1", "dict_matched")]
        print(f"| {run} | {' | '.join(percents)} | {result['training_seconds']:.0f} |", flush=True)


if __name__ == "__main__":
    main()
