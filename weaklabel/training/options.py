"""The options of `train` that only some methods take."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weaklabel.errors import UserError
from weaklabel.io.digests import digest
from weaklabel.io.outputs import PathLike

_EMPIRICAL = ("empirical-frozen", "empirical-finetune")


@dataclass(frozen=True)
class Options:
    source: PathLike | None = None
    word_vectors: PathLike | None = None
    epochs: float | None = None
    temperature: float | None = None

    def check(self, method: str, encoder: PathLike | None) -> None:
        """Refuse what would have no effect, or no meaning."""
        if self.source is None and method == "transfer":
            raise UserError("transfer starts from a source model. Name its folder, or a tagged corpus, with --source.")
        if self.source is not None and method not in ("transfer", *_EMPIRICAL):
            raise UserError(f"{method} takes no --source. Use --method transfer, {' or '.join(_EMPIRICAL)}.")
        if self.temperature is not None and method not in _EMPIRICAL:
            raise UserError(f"{method} takes no --temperature. Use --method {' or '.join(_EMPIRICAL)}.")
        if self.epochs is not None and method == "prior":
            raise UserError("prior sets its own number of epochs. Leave out --epochs, or choose another --method.")
        if self.word_vectors is not None and encoder != "bilstm":
            raise UserError("only the BiLSTM takes --word-vectors. Add --encoder bilstm.")
        if self.word_vectors is not None and method == "transfer" and Path(self.source or "").is_dir():
            raise UserError("transfer takes its word vectors from the source model. Pass them to `train-source`.")
        for name, value in ("epochs", self.epochs), ("temperature", self.temperature):
            if value is not None and not 0.01 <= value < math.inf:
                raise UserError(f"--{name} must be a number of at least 0.01, not {value}.")

    def record(self) -> dict[str, Any]:
        """Those that are set, as JSON values. A file stands as its name and hash."""
        values: dict[str, Any] = {"epochs": self.epochs, "temperature": self.temperature}
        for name, path in ("source", self.source), ("word_vectors", self.word_vectors):
            values[name] = None if path is None else {"name": Path(path).name, "sha256": digest(path)}
        return {name: value for name, value in values.items() if value is not None}
