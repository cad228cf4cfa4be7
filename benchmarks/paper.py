"""Rebuild tables 4 to 7 of the paper: `python benchmarks/paper.py --data FOLDER`. See docs/paper.md.

It runs the experiments of pipelines/paper-*.toml, once for each seed, and goes on where an earlier run stopped.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import os
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from weaklabel.api.run import Runner
from weaklabel.errors import UserError
from weaklabel.pipeline.schema import Experiment

SYSTEMS = {
    "dictionary": "Dict-Matched",
    "o-fill": "BiLSTM-CRF",
    "transfer": "Transfer",
    "empirical-frozen": "Ours-Frozen",
    "empirical-finetune": "Ours-Finetune",
    "noise-layer": "Hedderich and Klakow",
    "uniform": "Greenberg et al.",
    "cross-fit": "Jie et al.",
    "supervised": "Fully supervised",
}
PUBLISHED = {
    "plant": {
        "dictionary": "88.4 / 31.7 / 46.6",
        "o-fill": "86.2 / 50.3 / 63.5",
        "transfer": "85.6 / 57.3 / 68.6",
        "empirical-frozen": "79.6 / 78.8 / 79.2",
        "empirical-finetune": "82.4 / 78.9 / 80.6",
        "noise-layer": "75.4 / 45.5 / 56.7",
        "uniform": "20.1 / 88.3 / 32.7",
        "cross-fit": "75.3 / 80.4 / 77.8",
    },
    "youku": {
        "o-fill": "85.2 / 48.3 / 61.7",
        "transfer": "82.6 / 57.9 / 68.1",
        "empirical-frozen": "77.4 / 79.8 / 78.5",
        "empirical-finetune": "80.3 / 79.6 / 79.9",
        "noise-layer": "77.3 / 42.1 / 54.5",
        "uniform": "17.6 / 83.7 / 29.1",
        "cross-fit": "78.1 / 79.6 / 78.8",
    },
}
TITLES = {"plant": "Tables 4 and 6: plant pests", "youku": "Tables 5 and 7: Youku"}

Row = dict[str, Any]
Task = tuple[str, str, Experiment]
"""A corpus, a system, and its experiment for one seed."""


def runner_for(corpus: str, options: argparse.Namespace) -> Runner:
    return Runner(f"builtin:paper-{corpus}", options.output / corpus, options.data, options.device)


def plan(options: argparse.Namespace) -> list[Task]:
    """Make the lattices and the source model, which the experiments share, and list the experiments."""
    work, source = [], options.source
    for corpus in options.corpora:
        runner = runner_for(corpus, options)
        for name in runner.pipeline.lattices():
            runner.lattices(name)
        for experiment in runner.pipeline.experiments():
            if options.systems and experiment.name not in options.systems:
                continue
            changes: dict[str, Any] = {"epochs": options.epochs} if options.epochs else {}
            if experiment.source and (source := source or runner.source(experiment)):
                changes["source"] = str(source.resolve())
            for seed in options.seeds:
                changes |= {"name": f"{experiment.name}-{seed}", "seed": seed}
                work.append((corpus, experiment.name, experiment.model_copy(update=changes)))
    return sorted(work, key=lambda task: task[2].seed)


def measure(options: argparse.Namespace, task: Task) -> Row:
    corpus, system, experiment = task
    outcome = runner_for(corpus, options).experiment(experiment)
    record = json.loads((outcome.model / "model.json").read_bytes())["training"]
    row = {"corpus": corpus, "system": system, "seed": experiment.seed, "seconds": record["seconds"]}
    return row | {"complete_sentences": record.get("complete_sentences"), "scores": outcome.scores}


def tables(rows: list[Row]) -> str:
    """Markdown, with means over the seeds."""
    lines = []
    for corpus, title in TITLES.items():
        runs = defaultdict(list)
        for row in rows:
            if row["corpus"] == corpus:
                runs[row["system"]].append(row)
        if not runs:
            continue
        lines += [f"### {title}", "", "| System | Method | Paper | weaklabel | F1 range | Seeds | Seconds |"]
        lines.append("|---|---|---|---|---|---|---|")
        if "o-fill" in runs and (published := PUBLISHED[corpus].get("dictionary")):
            matched = _means([runs["o-fill"][0]["scores"]["dict_matched"]])
            lines.append(f"| {SYSTEMS['dictionary']} | | {published} | {matched} | | | |")
        lines += [_line(corpus, system, runs[system]) for system in SYSTEMS if system in runs] + [""]
    return "\n".join(lines)


def _line(corpus: str, system: str, runs: list[Row]) -> str:
    f1 = [100 * run["scores"]["f1"] for run in runs]
    complete = runs[0]["complete_sentences"]
    cells = [
        SYSTEMS[system] + (f", with {complete} complete sentences" if complete else ""),
        "`o-fill` on complete labels" if system == "supervised" else f"`{system}`",
        PUBLISHED[corpus].get(system, ""),
        _means([run["scores"] for run in runs]),
        f"{min(f1):.1f} to {max(f1):.1f}" if len(runs) > 1 else "",
        str(len(runs)),
        f"{mean(run['seconds'] for run in runs):.0f}",
    ]
    return f"| {' | '.join(cells)} |"


def _means(scores: list[dict[str, Any]]) -> str:
    return " / ".join(f"{100 * mean(score[name] for score in scores):.1f}" for name in ("precision", "recall", "f1"))


def parse(arguments: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds youku/, plant/ and peoples-daily/")
    parser.add_argument("--output", type=Path, default=Path("runs/paper"))
    parser.add_argument("--source", type=Path, help="a trained source model's folder; default: train one")
    parser.add_argument("--corpora", nargs="+", choices=list(TITLES), default=list(TITLES))
    parser.add_argument("--systems", nargs="+", choices=list(SYSTEMS)[1:], help="default: all")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--epochs", type=float, help="for a quick trial; default: each method's own")
    parser.add_argument("--jobs", type=int, default=1, help="experiments to run at once, on one thread each")
    parser.add_argument("--device")
    return parser.parse_args(arguments)


def main(options: argparse.Namespace) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    print("Preparing the lattices and the source model.", file=sys.stderr)
    work, rows = plan(options), []
    with multiprocessing.get_context("spawn").Pool(options.jobs) as pool:
        for row in pool.imap_unordered(partial(measure, options), work):
            rows.append(row)
            print(f"{len(rows)} of {len(work)}: {_line(row['corpus'], row['system'], [row])}", file=sys.stderr)
    print(tables(rows))


if __name__ == "__main__":
    try:
        main(parse())
    except UserError as error:
        sys.exit(f"Error: {error}")
