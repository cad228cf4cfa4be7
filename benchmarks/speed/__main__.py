"""Time weaklabel beside its peers: `python benchmarks/speed --data FOLDER --model MODEL`. See docs/performance.md."""

from __future__ import annotations

import argparse
import os
import platform
import tempfile
from pathlib import Path

import commands
from inputs import Inputs
from timing import print_table

PARTS = "matching", "layers", "predict", "sizes", "shapes"


def main() -> None:
    parser = argparse.ArgumentParser("python benchmarks/speed", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="The folder that holds the public data.")
    parser.add_argument("--model", type=Path, help="A model from the default `weaklabel train` on agcner.")
    parser.add_argument("--english-model", type=Path, help="The same on bc5cdr-tokens, to time English prediction too.")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="Run these parts alone.")
    arguments = parser.parse_args()
    if not arguments.model and {"predict", "sizes"} & set(arguments.only):
        parser.error("the parts predict and sizes need --model")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as work:
        inputs = Inputs(arguments.data, Path(work))
        if "matching" in arguments.only:
            print_table("Matching", commands.MATCHING_HEADINGS, commands.matching_rows(inputs))
        if "layers" in arguments.only:
            import layers

            print_table("Layers", layers.HEADINGS, layers.rows(inputs))
        if "predict" in arguments.only:
            import prediction

            for name, model in ("agcner", arguments.model), ("bc5cdr-tokens", arguments.english_model):
                if model:
                    gold = arguments.data / name / "dev.conll"
                    print_table(f"Prediction on {name}", prediction.HEADINGS, prediction.rows(inputs, model, gold))
        if "sizes" in arguments.only:
            print_table("Sizes", commands.SIZE_HEADINGS, commands.size_rows(inputs, arguments.model))
        if "shapes" in arguments.only:
            print_table("Shapes", commands.SHAPE_HEADINGS, commands.shape_rows(inputs))


main()
