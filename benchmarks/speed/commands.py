"""Whole commands: `annotate` beside its peers, each command at three sizes, and input of odd shapes."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from inputs import Inputs
from timing import HERE, WEAKLABEL, timed

MATCHING_HEADINGS = "Tool", "Characters", "Time", "Characters/s", "Ratio"
SIZE_HEADINGS = "Command", "Usual input", "Tiny", "Tiny, from Python", "Usual", "Tenfold"
SHAPE_HEADINGS = "`annotate` on", "Time and memory"

_M = 1_000_000
_TINY = 500
_TWICE = """
import contextlib, sys, time
from weaklabel.cli.main import main
for _ in range(2):
    started = time.perf_counter()
    with contextlib.suppress(SystemExit):
        main(sys.argv[1:])
print("", time.perf_counter() - started)
"""
"""Each command is a thin wrapper, so its second run in one process is the time of its Python function."""


def matching_rows(inputs: Inputs) -> Iterator[Sequence[object]]:
    terms, output = inputs.terms(20_000), inputs.work / "matched.parquet"

    def ours(size: int, *options: object, runs: int = 1) -> float:
        return timed(
            *WEAKLABEL, "annotate", inputs.text(size), "--dict", terms, "-o", output, *options, runs=runs
        ).seconds

    def theirs(peer: str, size: int, runs: int = 1) -> float:
        return timed(
            sys.executable, HERE / "matching_peers.py", peer, inputs.text(size), terms, output, runs=runs
        ).seconds

    def row(name: str, size: int, seconds: float, ratio: float | None = None) -> Sequence[object]:
        return (
            name,
            f"{size // _M}M",
            f"{seconds:.1f} s",
            f"{size / seconds / _M:.2f}M",
            f"{ratio:.2f}x" if ratio else "",
        )

    yield row("weaklabel", 30 * _M, own := ours(30 * _M, runs=3))
    yield row("OpenCC, daachorse and pyarrow", 30 * _M, seconds := theirs("daachorse", 30 * _M, runs=3), seconds / own)
    for peer in "spacy", "skweak":
        start = theirs(peer, 1, runs=2)
        seconds = start + 10 * (theirs(peer, 3 * _M) - start)
        yield row(f"{peer} (scaled from a tenth)", 30 * _M, seconds, seconds / own)
    yield row("weaklabel", 300 * _M, alone := ours(300 * _M))
    yield row("weaklabel, two workers", 300 * _M, seconds := ours(300 * _M, "--workers", 2), alone / seconds)
    output.unlink()


def size_rows(inputs: Inputs, model: Path) -> Iterator[Sequence[object]]:
    work = inputs.work

    def made(name: str, *command: object) -> Path:
        if not (work / name).exists():
            timed(*WEAKLABEL, *command, "-o", work / name)
        return work / name

    def lattices(size: int) -> Path:
        return made(f"lattices-{size}.parquet", "annotate", inputs.text(size))

    def labelled(size: int) -> Path:
        return made(f"labelled-{size}.jsonl", "export", lattices(size))

    def row(
        name: str, usual: int, arguments: Callable[[int], Sequence[object]], unit: str = "characters"
    ) -> list[object]:
        command = name.split(",")[0].split()
        tiny = timed(*WEAKLABEL, *command, *arguments(_TINY))
        again = float(timed(sys.executable, "-c", _TWICE, *command, *arguments(_TINY)).output.split()[-1])
        larger = [timed(*WEAKLABEL, *command, *arguments(size)) for size in (usual, 10 * usual)]
        return [name, f"{usual:,} {unit}", tiny, f"{again:.2f} s", *larger]

    text, on_cpu = inputs.text, ("--model", model, "--device", "cpu")
    names = inputs.data / "bc5cdr/dict_core.txt"
    yield row("annotate", 3 * _M, lambda n: [text(n), "-o", work / "out.parquet"])
    yield row("normalize", 3 * _M, lambda n: [text(n)])
    yield row("coverage", 3 * _M, lambda n: [text(n)])
    yield row("facts, dictionaries", 300_000, lambda n: [text(n), "--dict=builtin:all", "-o", work / "facts.jsonl"])
    yield row("annotate, English", 3 * _M, lambda n: [inputs.english(n), "--dict", names, "-o", work / "out.parquet"])
    for suffix in "csv", "xlsx", "parquet":
        yield row(f"annotate, {suffix}", _M, lambda n, s=suffix: [inputs.table(n, s), "-o", work / "out.parquet"])
    yield row("export", 3 * _M, lambda n: [lattices(n), "-o", work / "out.jsonl"])
    yield row("import", _M, lambda n: [labelled(n), "--partial", "-o", work / "out.parquet"])
    yield row("evaluate, predictions", _M, lambda n: [labelled(n), "--predictions", labelled(n)])
    yield row("dict build", 20_000, lambda n: [inputs.terms(n), "-o", work / "out.tsv"], "terms")
    yield row("dict check", 20_000, lambda n: [inputs.terms(n)], "terms")
    yield row("predict", 20_000, lambda n: [text(n), *on_cpu, "-o", work / "out.jsonl"])
    yield row("suggest", 20_000, lambda n: [text(n), *on_cpu, "-o", work / f"new-{n}.tsv"])
    yield row("distill", 4_000, lambda n: [text(n), *on_cpu, "-o", work / "small"])
    bilstm = "--encoder=bilstm", "--method=o-fill", "--epochs=1", "--device=cpu", "-o", work / "bilstm"
    yield row("train, one BiLSTM epoch", 50_000, lambda n: [lattices(n), *bilstm])


def shape_rows(inputs: Inputs) -> Iterator[Sequence[object]]:
    shapes = {
        "one short line": [inputs.text(1)],
        "one line of 5 MB": [inputs.one_line(5)],
        "one line of 50 MB": [inputs.one_line(50)],
        "1,000 files of one sentence": [inputs.small_files(1000)],
        "10,000 files of one sentence": [inputs.small_files(10_000)],
        "3M characters, 100,000 terms": [inputs.text(3 * _M), "--dict", inputs.terms(100_000)],
        "3M characters, a million terms": [inputs.text(3 * _M), "--dict", inputs.terms(_M)],
        "3M characters, 20,000 terms of 60 types": [inputs.text(3 * _M), "--dict", inputs.terms(20_000, 60)],
    }
    terms = inputs.file("same.txt", ["松" * 200 + "\n", *("松" * length + "树\n" for length in range(1, 200))])
    for size in 1, 10:
        text = inputs.file(f"same-{size}.txt", ["松" * 999 + "\n"] * 1000 * size)
        shapes[f"{size}M times one character, and 200 long terms"] = [text, "--dict", terms]
    for name, arguments in shapes.items():
        yield name, timed(*WEAKLABEL, "annotate", *arguments, "-o", inputs.work / "out.parquet")
