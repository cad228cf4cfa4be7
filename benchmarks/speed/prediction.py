"""`predict` with a model on a pretrained encoder, beside the transformers pipeline on the same weights."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import transformers
from inputs import Inputs
from timing import HERE, WEAKLABEL, timed

import weaklabel
from weaklabel.model.networks.token_network import TokenNetwork

HEADINGS = "Instructions", "Tool", "One line", "Whole process", "Characters/s after start-up", "F1"

# Most laptops have neither bfloat16 nor AVX-512. These switches hold every library to what they do have.
AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "",
}
_SHARE = 4
"""The pipeline in float32 reads only one line in so many, and its time is scaled up."""


def rows(inputs: Inputs, model: Path) -> Iterator[Sequence[object]]:
    gold, output = inputs.data / "agcner/dev.conll", inputs.work / "predictions.jsonl"
    lines = [f"{document.text}\n" for document in weaklabel.read_labelled(gold)]
    size, folder = sum(map(len, lines)), _as_token_classifier(model, inputs.work / "classifier")

    def row(name: str, command: Sequence[object], env: dict[str, str], share: int = 1) -> list[object]:
        """`command` has None where the text's path goes."""
        texts = inputs.text(1), inputs.file(f"dev-{share}.txt", lines[::share])
        commands = ([text if part is None else part for part in command] for text in texts)
        start, whole = timed(*next(commands), runs=2, env=env), timed(*next(commands), env=env)
        rate = sum(map(len, lines[::share])) / (whole.seconds - start.seconds)
        total = f"{start.seconds + size / rate:.1f} s{' (scaled)' if share > 1 else ''}"
        return ["AVX2" if env is AVX2 else "all", name, f"{start.seconds:.1f} s", total, f"{rate:,.0f}"]

    def ours(name: str, env: dict[str, str]) -> list[object]:
        cells = row(
            f"weaklabel, {name}", [*WEAKLABEL, "predict", None, "--model", model, "-o", output, "--device=cpu"], env
        )
        return [*cells, f"{100 * weaklabel.evaluate(gold, predictions=output).f1:.2f}"]

    def theirs(dtype: str, order: str, env: dict[str, str]) -> list[object]:
        command = [sys.executable, HERE / "pipeline_peer.py", folder, None, dtype, order]
        return [*row(f"pipeline, {dtype}, {order}", command, env, _SHARE if dtype == "float32" else 1), ""]

    yield ours("default", {})
    yield ours("float32", {"WEAKLABEL_PRECISION": "float32"})
    yield theirs("bfloat16", "as-read", {})
    yield theirs("bfloat16", "sorted", {})
    yield theirs("float32", "sorted", {})
    yield ours("default", AVX2)
    yield theirs("float32", "sorted", AVX2)


def _as_token_classifier(model: Path, folder: Path) -> Path:
    """The model's encoder, and the part of its head that reads a token's top layer, as transformers stores them."""
    tagger = weaklabel.load_model(model, "cpu").tagger
    if not isinstance(network := tagger.network, TokenNetwork):
        sys.exit("--model has to name a model of the default method, with a pretrained encoder.")
    tags = [{"S": "B", "E": "I"}.get(tag[0], tag[0]) + tag[1:] for tag in tagger.labels.tags]
    settings = network.settings()
    config = transformers.AutoConfig.for_model(
        **settings["config"] | {"id2label": dict(enumerate(tags)), "label2id": {}}
    )
    classifier = transformers.AutoModelForTokenClassification.from_config(config)
    classifier.base_model.load_state_dict(network.encoder.transformer.state_dict())
    head, top = network.head, slice(network.encoder.width, None)
    weight = head.weight[: len(tags), top] * head.scale[top]
    classifier.classifier.load_state_dict({"weight": weight, "bias": head.bias - weight @ head.mean[top]})
    transformers.logging.disable_progress_bar()
    classifier.save_pretrained(folder)
    vocabulary = json.loads(settings["tokenizer"])["model"]["vocab"]
    transformers.BertTokenizer(vocab=vocabulary, model_max_length=512).save_pretrained(folder)
    return folder
