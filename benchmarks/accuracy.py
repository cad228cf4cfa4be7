"""Rebuild the figures of docs/accuracy.md: `python benchmarks/accuracy.py --data FOLDER [RUN...]`.

A run is a benchmark, such as `autoie`, perhaps with a variant: `autoie/no-tuning`. Finished runs are not repeated.
"""

import argparse
import json
import random
import time
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import weaklabel
from weaklabel.api.evaluate import evaluation_of
from weaklabel.formats.jsonl import write_jsonl
from weaklabel.io.outputs import text_output
from weaklabel.lexicon.files.sources import dictionary_files
from weaklabel.report.scores import renamed
from weaklabel.training.methods.prior import prior
from weaklabel.training.methods.recipe import NEVER, RECIPE
from weaklabel.training.methods.registry import METHODS


@dataclass(frozen=True)
class Benchmark:
    folder: str
    labels: str = ""
    """A partly labelled file. Without one, the corpus is annotated."""
    dictionaries: tuple[str, ...] = ()
    rules: str = "builtin:forestry"
    mapping: dict[str, str] | None = None
    gold: str = "conll"
    only_type: str = ""
    """If given, `dictionaries` supply just this type, and the bundled ones all others."""


BENCHMARKS = {
    "agcner-seeds": Benchmark("agcner", dictionaries=("seeds.tsv",), rules="builtin:products"),
    "agcner-new-type": Benchmark("agcner", dictionaries=("seeds.tsv",), rules="builtin:products", only_type="PEST"),
    "agcner": Benchmark("agcner", rules="builtin:products"),
    "plant": Benchmark("plant", mapping={"PEST": "DISEASE", "ENEMY": "DISEASE"}),
    "plant-authors": Benchmark("plant", "train.partial.conll"),
    "autoie": Benchmark("autoie", dictionaries=("dict/TV.txt", "dict/PER.txt", "dict/NUM.txt")),
    "youku": Benchmark("youku", "train.half.conll"),
    "bc5cdr": Benchmark("bc5cdr", dictionaries=("dict_core.txt",), gold="pubtator"),
    "bc5cdr-tokens": Benchmark("bc5cdr-tokens", "dictionary.jsonl"),
    "bc5cdr-fifth": Benchmark("bc5cdr-tokens", "fifth.jsonl"),
}
PROBE = replace(RECIPE, tuning_tokens=0)
ABLATIONS = {
    "no-tuning": PROBE,
    "no-mining": replace(PROBE, mining_rounds=1),
    "count-mentions": replace(PROBE, mention_exponent=0, frequent_exponent=0),
    "closed-matches": replace(PROBE, longer_name_log_g=NEVER),
    "no-rejoining": replace(PROBE, rejoin=False),
}
RUNS = [
    *BENCHMARKS,
    *(f"{name}/seed-{seed}" for name in ("agcner-seeds", "bc5cdr") for seed in (1, 2)),
    *(f"{name}/{variant}" for name in ("agcner-seeds", "bc5cdr-fifth") for variant in ABLATIONS),
    *(f"{name}/distilled" for name in ("agcner", "bc5cdr")),
]
SCORE_BANDS = [0, 0.5, 0.7, 0.85, 0.95, 1.01]


def dictionaries(benchmark: Benchmark, data: Path) -> list[Any]:
    files = [data / name for name in benchmark.dictionaries]
    if not benchmark.only_type:
        return files
    own = [row for file in dictionary_files(files) for row in file.entries() if row.type == benchmark.only_type]
    bundled = [row for row in dictionary_files("builtin:pests")[0].entries() if row.type != benchmark.only_type]
    return [{row.term: row.type for row in [*bundled, *own]}, "builtin:plants", "builtin:pesticides"]


def lattices(benchmark: Benchmark, variant: str, data: Path, work: Path) -> list[Path]:
    paths = [work / "lattices.parquet"]
    if benchmark.labels:
        weaklabel.import_labels(data / benchmark.labels, paths[0], complete=False)
    else:
        weaklabel.annotate(data / "corpus.txt", dictionaries(benchmark, data), paths[0], rules=benchmark.rules)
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
    if variant == "distilled":
        return weaklabel.distill(data / "corpus.txt", work / "model", make_model(name, options))
    METHODS["prior"] = partial(prior, recipe=ABLATIONS.get(variant, RECIPE))
    seed = int(variant.removeprefix("seed-")) if variant.startswith("seed-") else 0
    return weaklabel.train(lattices(benchmark, variant, data, work), work / "model", seed=seed, encoder=options.encoder)


def measure(model: weaklabel.Model, gold: list[weaklabel.Document], mapping: dict[str, str] | None) -> dict[str, Any]:
    model.tag(gold[:20])
    started = time.perf_counter()
    predicted = model.tag(gold)
    speed = sum(len(document.text) for document in gold) / (time.perf_counter() - started)
    result = evaluation_of(model, gold, predicted, mapping)
    truth = {
        (row, e.start, e.end, e.label) for row, document in enumerate(renamed(gold, mapping)) for e in document.entities
    }
    found = [
        (row, e) for row, d in enumerate(renamed(predicted, mapping)) for e in d.entities if e.label in result.per_type
    ]
    chances = np.array([e.score for _, e in found])
    right = np.array([(row, e.start, e.end, e.label) in truth for row, e in found])
    bands = np.digitize(chances, SCORE_BANDS)
    return {
        **result.to_json(),
        "training_seconds": model.record["seconds"],
        "coverage": model.record.get("coverage"),
        "characters_per_second": round(speed),
        "calibration": [
            {"spans": int(band.sum()), "mean_score": chances[band].mean(), "right": right[band].mean()}
            for band in (bands == number for number in np.unique(bands))
        ],
    }


def true_coverage(lattice_file: Path, corpus_gold: Path) -> dict[str, float]:
    """The number of labelled mentions over that of the corpus's gold ones."""
    wanted = Counter(entity.label for document in weaklabel.read_labelled(corpus_gold) for entity in document.entities)
    labelled = Counter(span["label"] for spans in weaklabel.read_lattices(lattice_file).spans for span in spans)
    by_type = {name: labelled[name] / count for name, count in sorted(wanted.items())}
    return by_type | {"all": sum(labelled[name] for name in wanted) / wanted.total()}


def suggestion_precision(
    model: weaklabel.Model, gold: list[weaklabel.Document], mapping: dict[str, str] | None
) -> list[tuple[bool, bool, int, float]]:
    """For each new name: whether it is preset to yes, whether the gold has it, and its count and confidence."""
    entities = {(e.text.lower(), e.label) for document in renamed(gold, mapping) for e in document.entities}
    types = {label for _, label in entities}
    rows = weaklabel.suggest(weaklabel.Corpus.from_texts(document.text for document in gold), model, None)
    names = [(row, (row.term.lower(), (mapping or {}).get(row.type, row.type))) for row in rows if row.reason == "new"]
    return [(row.is_sure, name in entities, row.count, row.confidence) for row, name in names if name[1] in types]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=RUNS)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--output", type=Path, default=Path("runs/accuracy"))
    parser.add_argument("--split", default="dev")
    parser.add_argument("--encoder")
    options = parser.parse_args()
    print("| Run | P | R | F1 | Dict-Matched F1 | Unlisted recall | Training seconds |\n|---|---|---|---|---|---|---|")
    for run in options.runs:
        benchmark, work = BENCHMARKS[run.partition("/")[0]], options.output / run.replace("/", "-")
        path, data = work / f"{options.split}.json", options.data / benchmark.folder
        if not path.exists():
            model = make_model(run, options)
            # The gold is opened only now that the model is finished.
            gold = list(weaklabel.read_labelled(data / f"{options.split}.{benchmark.gold}"))
            result = measure(model, gold, benchmark.mapping)
            if run in BENCHMARKS and not benchmark.labels:
                result["suggestions"] = suggestion_precision(model, gold, benchmark.mapping)
            if run in BENCHMARKS and (data / "corpus.gold.jsonl").exists():
                result["true_coverage"] = true_coverage(work / "lattices.parquet", data / "corpus.gold.jsonl")
            path.write_text(json.dumps(result, indent=1))
        result = json.loads(path.read_text())
        shares = [
            *(result[key] for key in ("precision", "recall", "f1")),
            result["dict_matched"]["f1"],
            result["unlisted"]["recall"],
        ]
        print(
            f"| {run} | {' | '.join(f'{100 * share:.1f}' for share in shares)} | {result['training_seconds']:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
