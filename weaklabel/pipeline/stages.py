"""Running a stage only if its settings, its inputs or its result have changed."""

import json
import platform
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from weaklabel.io.digests import digest
from weaklabel.io.outputs import text_output
from weaklabel.progress import log
from weaklabel.version import __version__

STAGES = "stages"
RECORD, RECORD_FORMAT = "run.json", "weaklabel-run"
"""The file that records a whole run, and the mark in it by which a later run knows the folder."""
_PACKAGES = ("weaklabel", "torch", "transformers", "numpy", "numba", "pyarrow", "jieba", "opencc")


class Stages:
    """Each stage has a record file of its own, so that processes can run different stages at once."""

    def __init__(self, output: Path) -> None:
        self.output = output
        self.records: dict[str, dict[str, Any]] = {}
        """Of the stages met so far, whether they ran or were skipped."""

    def run(self, result: str, settings: Any, inputs: Mapping[str, Path], make: Callable[[Path], object]) -> Path:
        """Have `make` write `result`, a path in the output folder. The keys of `inputs` do not change if they move."""
        path, record_path = self.output / result, self.output / STAGES / f"{result}.json"
        if result in self.records:
            return path
        hashes = {name: digest(file) for name, file in inputs.items()}
        key = json.loads(json.dumps({"weaklabel": __version__, "settings": settings, "inputs": hashes}))
        with suppress(OSError, ValueError, KeyError, TypeError):  # A missing or damaged record only costs a new run.
            record = json.loads(record_path.read_bytes())
            # As text, because the order of dictionaries and rewrites matters.
            if json.dumps(record["key"]) == json.dumps(key) and path.exists() and record["result"] == digest(path):
                log.info("%s is up to date.", result)
                self.records[result] = record
                return path
        started = time.monotonic()
        make(path)
        self.records[result] = {
            "key": key,
            "result": digest(path),
            "seconds": round(time.monotonic() - started, 1),
            "versions": {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES},
        }
        write_json(record_path, self.records[result])
        return path


def write_json(path: Path, values: Any) -> None:
    with text_output(path) as file:
        file.write(json.dumps(values, ensure_ascii=False, indent=2) + "\n")
