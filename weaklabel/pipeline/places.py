"""Where the files are that a pipeline names."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from weaklabel.errors import UserError
from weaklabel.lexicon.dictionary import DictionaryFile, dictionary_files
from weaklabel.pipeline.schema import Reading
from weaklabel.text.corpus import Corpus
from weaklabel.text.settings import BUILTIN, locate

DATA = "{data}"


@dataclass(frozen=True)
class Places:
    pipeline: Path
    data: Path | None
    """What `{data}` stands for."""

    def path(self, spec: str) -> Path:
        """A file or folder that must exist."""
        path = self._path(spec)
        if not path.exists():
            raise UserError(f"it names {spec}, but there is no {path}. Paths start at this file.", self.pipeline)
        return path

    def corpus(self, reading: Reading) -> Corpus:
        # Absolute, so that a file named `-` is not standard input, which has no hash.
        return Corpus([self.path(spec).absolute() for spec in reading.corpus], reading.text_column, reading.encoding)

    def dictionaries(self, spec: str) -> list[DictionaryFile]:
        name, _, place = spec.partition("=") if "=" in spec and not self._path(spec).exists() else ("", "", spec)
        if place.lower().startswith(BUILTIN):
            return dictionary_files(spec)
        return [DictionaryFile(self.path(place).name, self.path(place), name or None)]

    def table(self, spec: str, folder: str) -> Path:
        """A TOML file of rules or rewrites, which may be a bundled one."""
        return locate(spec, f"dictionaries/{folder}") if spec.lower().startswith(BUILTIN) else self.path(spec)

    def encoder(self, spec: str | None) -> str | Path | None:
        """A folder if there is one of this name, and else the name."""
        return self._path(spec) if spec and spec != "bilstm" and self._path(spec).is_dir() else spec

    def _path(self, spec: str) -> Path:
        spec = spec.replace("\\", "/")  # A file written on Windows also runs elsewhere.
        if not spec.startswith(DATA):
            return self.pipeline.parent / spec
        if self.data is None:
            raise UserError(f"it names {spec}. Say which folder {DATA} stands for, with --data.", self.pipeline)
        return self.data / spec.removeprefix(DATA).lstrip("/")
