"""Where the files are that a pipeline names."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from weaklabel.corpus.corpus import Corpus
from weaklabel.errors import UserError
from weaklabel.io.settings import BUILTIN, locate
from weaklabel.lexicon.files.sources import DictionaryFile, dictionary_files
from weaklabel.pipeline.schema import CorpusStep

DATA = "{data}"


@dataclass(frozen=True)
class PathResolver:
    pipeline: Path
    data: Path | None
    """What `{data}` stands for."""

    def path(self, spec: str) -> Path:
        """A file or folder that must exist."""
        return self._existing(spec, self._path(spec))

    def _existing(self, spec: str, path: Path) -> Path:
        if not path.exists():
            raise UserError(f"it names {spec}, but there is no {path}. Paths start at this file.", self.pipeline)
        return path

    def corpus(self, step: CorpusStep) -> Corpus:
        # Absolute, so that a file named `-` is not standard input, which has no hash.
        sources = [self.path(spec).absolute() for spec in step.corpus]
        return Corpus(sources, step.text_column, step.encoding, unit=step.unit)

    def dictionaries(self, specs: Sequence[str]) -> list[DictionaryFile]:
        files = dictionary_files(specs, self._path)
        for file in files:
            self._existing(file.name, file.path)
        return files

    def table(self, spec: str, folder: str) -> Path:
        """A TOML file of rules, rewrites or relations, which may be a bundled one."""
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
