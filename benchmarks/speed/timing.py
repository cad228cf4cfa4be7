"""Timing whole processes, and printing tables. As a script, it runs its arguments and prints what they took."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
WEAKLABEL = sys.executable, "-m", "weaklabel"


class Timing(NamedTuple):
    seconds: float
    megabytes: int
    """Peak resident memory of the largest process, or 0 on Windows."""
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,} MB"


def timed(*command: object, runs: int = 1, env: Mapping[str, str] | None = None) -> Timing:
    """The quickest of some runs. A small process starts each, because a child inherits its parent's peak memory."""
    launcher, variables = [sys.executable, __file__, *map(str, command)], {**os.environ, **(env or {})}
    reports = [subprocess.run(launcher, env=variables, stdout=subprocess.PIPE, check=True) for _ in range(runs)]
    return min(Timing(*json.loads(report.stdout)) for report in reports)


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, each row as soon as it is known."""
    print(f"\n## {title}\n\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def _peak_megabytes() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> (20 if sys.platform == "darwin" else 10)


if __name__ == "__main__":
    started = time.perf_counter()
    done = subprocess.run(sys.argv[1:], capture_output=True)
    if done.returncode:
        sys.exit(f"{' '.join(sys.argv[1:])} failed:\n{done.stderr.decode(errors='replace')[-2000:]}")
    print(json.dumps([time.perf_counter() - started, _peak_megabytes(), done.stdout[-200:].decode(errors="replace")]))
