"""`predict` beside ONNX Runtime and OpenVINO, which run the same encoder and head in int8 on as many threads."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from exporting import export
from inputs import Inputs
from timing import HERE, WEAKLABEL, timed

import weaklabel
from weaklabel.model.networks.token_network import TokenNetwork

HEADINGS = "Instructions", "Tool", "One line", "Characters/s after start-up", "Ratio"
PEERS = {"ONNX Runtime": "onnxruntime", "OpenVINO": "openvino"}
_BATCH_TOKENS = 256, 1024
"""A peer is timed with each, and its better time counts."""


def rows(inputs: Inputs, model: Path, gold: Path) -> Iterator[Sequence[object]]:
    """On the text of a labelled file that has a sentence in each document."""
    lines = [f"{document.text}\n" for document in weaklabel.read_labelled(gold)]
    name, threads = gold.parent.name, torch.get_num_threads()
    one, whole = inputs.file(f"{name}-line.txt", lines[:1]), inputs.file(f"{name}.txt", lines)
    if not isinstance(network := weaklabel.load_model(model, "cpu").tagger.network, TokenNetwork):
        sys.exit(f"{model} has to be a model of the default method, with a pretrained encoder.")
    export(network, lines[:32], folder := inputs.work / f"{name}-exported")

    def measure(command: Sequence[object], env: dict[str, str], runs: int) -> tuple[float, float]:
        """The seconds for one line, and the rate after those. The text's path is the command's last argument."""
        start = timed(*command, one, runs=2, env=env).seconds
        return start, sum(map(len, lines[1:])) / (timed(*command, whole, runs=runs, env=env).seconds - start)

    for instructions, env, runs in ("all", {}, 2), ("AVX2", _avx2_only(inputs.work), 1):
        start, own = measure([*WEAKLABEL, "predict", "--model", model, "--device=cpu"], env, runs)
        yield instructions, "weaklabel", f"{start:.1f} s", f"{own:,.0f}", ""
        for peer, runtime in PEERS.items():
            command = sys.executable, HERE / "runtime_peer.py", runtime, folder, threads
            results = [measure([*command, tokens], env, runs) for tokens in _BATCH_TOKENS]
            start, rate = max(results, key=lambda result: result[1])
            yield instructions, peer, f"{start:.1f} s", f"{rate:,.0f}", f"{own / rate:.2f}x"


def _avx2_only(work: Path) -> dict[str, str]:
    """The environment in which a process sees the instructions of an ordinary laptop."""
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library := work / "avx2_only.so", HERE / "avx2_only.c"], check=True)
    return {"LD_PRELOAD": str(library)}
