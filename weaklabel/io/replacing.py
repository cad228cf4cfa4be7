"""Which existing files an output may replace: only an unedited earlier output of the same kind."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from weaklabel.errors import UserError
from weaklabel.io.digests import digest

# Suffixes that promise a format. Any other, such as .out or none, suits every kind of output.
_FORMAT_SUFFIXES = {
    *(".txt", ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".conll", ".spacy", ".pubtator", ".ann", ".parquet"),
    *(".xlsx", ".xlsm", ".xls", ".ods", ".doc", ".docx", ".pdf", ".html", ".htm", ".xml", ".toml", ".md"),
    *(".svg", ".png", ".jpg", ".gz", ".zip"),
}
_WAY_OUT = "so it is left alone. Choose another name with -o, or delete the file if you no longer need it."

FileTest = Callable[[Path], bool]


@dataclass(frozen=True)
class OutputKind:
    """One kind of file that weaklabel writes.

    Each file that is written is recorded, with its kind and its hash, in the user's cache folder. A file with no
    record, because it was moved or comes from another machine or release, is judged by `recognises`.
    """

    name: str
    """Completes "this file does not hold ...". It also identifies the kind in the records."""
    suffixes: Sequence[str]
    recognises: FileTest | None = None
    """Whether a file looks as we write this kind. None if people's own files look the same."""
    nothing_to_lose: FileTest | None = None
    """Whether a file may be replaced although it has changed: it is damaged, or the writer keeps the edits."""

    def check_suffix(self, output: str | os.PathLike[str]) -> None:
        suffix = Path(output).suffix.lower()
        if suffix in _FORMAT_SUFFIXES and suffix not in self.suffixes:
            raise UserError(
                f"the suffix {suffix} names a format that is not written here. "
                f"For {self.name}, use {', '.join(self.suffixes)}.",
                output,
            )

    def objection(self, path: Path, new: Path | None = None) -> str | None:
        """Why `path` must not be replaced, if so. `new` is the file that would replace it, once that is written."""
        if not path.is_file() or not path.stat().st_size:
            return None
        records, current = _records(path), digest(path.absolute())
        if (current, self.name) in records or _passes(self.nothing_to_lose, path):
            return None
        if other := next((name for known, name in records if known == current), None):
            return f"this file holds {other}, not {self.name}, {_WAY_OUT}"
        if records and records[-1][1] == self.name:
            return f"this file has been changed since weaklabel wrote it, {_WAY_OUT}"
        if self.recognises is None:
            is_ours = new is None or digest(new) == current
        else:
            is_ours = not records and _passes(self.recognises, path)
        return None if is_ours else f"this file exists and does not hold {self.name} that weaklabel wrote, {_WAY_OUT}"

    def record(self, path: Path, new: Path) -> None:
        """Note that `new` is about to become `path`. Earlier records stay true if the run is stopped before that."""
        entry, file = (digest(new), self.name), _record_file(path)
        with suppress(OSError):  # Without a cache folder, `recognises` decides the next time.
            if _records(path)[-1:] != [entry]:
                file.parent.parent.mkdir(0o700, parents=True, exist_ok=True)
                file.parent.mkdir(0o700, exist_ok=True)
                file.touch(0o600)
                with file.open("a", encoding="utf-8") as lines:
                    lines.write(" ".join(entry) + "\n")


def cache_folder() -> Path:
    return Path(os.environ.get("WEAKLABEL_CACHE") or platformdirs.user_cache_dir("weaklabel", False))


def _record_file(path: Path) -> Path:
    return cache_folder() / "outputs" / hashlib.sha256(os.fsencode(os.path.normcase(path.resolve()))).hexdigest()


def _records(path: Path) -> list[tuple[str, str]]:
    """The hash and the kind of each file that was written to `path`, the latest last."""
    try:
        return [line.partition(" ")[::2] for line in _record_file(path).read_text("utf-8").splitlines()]
    except (OSError, ValueError):
        return []


def _passes(test: FileTest | None, path: Path) -> bool:
    with suppress(Exception):  # A file of another kind can make a reader raise nearly any error.
        return test is not None and test(path)
    return False
