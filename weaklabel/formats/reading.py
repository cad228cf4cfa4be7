"""What the readers of one labelled file share: the user's options, and a count of what was not read as written."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from weaklabel.bundled_files import bundled
from weaklabel.progress import log

WORDS = tomllib.loads(bundled("dictionaries/labelled-files.toml").read_text("utf-8"))


@dataclass
class LabelledSource:
    path: Path
    encoding: str | None = None
    tag_column: str | None = None
    """The number or the name of the column, or the JSON key, that holds the labels."""
    tag_names: Sequence[str] = ()
    """The names of tags that are written as numbers."""
    notes: Counter[str] = field(default_factory=Counter)
    _examples: dict[str, str] = field(default_factory=dict)

    def note(self, what: str, example: str = "") -> None:
        """Count one more of `what`, a plural such as "names left out because ..."."""
        self.notes[what] += 1
        self._examples.setdefault(what, example)

    def report(self) -> None:
        for what, count in self.notes.items():
            example = f" (such as {self._examples[what][:40]!r})" if self._examples[what] else ""
            log.warning("%s: %s: %s%s.", self.path, what, f"{count:,}", example)


def conversion(option: str) -> str:
    """The way out that works whichever command read the file. Only `import` and `export` take the options on tags."""
    return f"convert the file first: `weaklabel export FILE {option} -o labels.jsonl`. `import` has that option too."


def choose_column(problem: str, choice: str) -> str:
    return f"{problem} To choose one, {conversion(f'--tag-column {choice}')}"
