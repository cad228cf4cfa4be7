"""Reading and checking the arguments that several public functions share."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from weaklabel.corpus.corpus import Corpus
from weaklabel.errors import UserError
from weaklabel.io.outputs import PathLike
from weaklabel.lexicon.files.sources import Dictionaries, dictionary_files


def corpus_with_columns(corpus: Any, keep: str | Sequence[str], text_column: str | None) -> Corpus:
    """The corpus, with further columns to keep and perhaps another column of text."""
    source = Corpus.of(corpus)
    keep = [*source.keep, *([keep] if isinstance(keep, str) else keep)]
    return replace(source, keep=keep, text_column=text_column or source.text_column)


def kept_columns(corpus: Corpus) -> list[str]:
    """The input columns to carry along, besides the id."""
    if "entities" in corpus.keep:
        raise UserError("a column named 'entities' cannot be kept: the predictions take that name. Rename it.")
    return [name for name in dict.fromkeys(corpus.keep) if name != "id"]


def model_inputs(model: object, dictionaries: Dictionaries = None) -> list[Path]:
    """The files of a model's folder and of the lists on top of it, which no output may replace."""
    files = list(Path(model).glob("*")) if isinstance(model, str | os.PathLike) else []
    return files if dictionaries is None else [*files, *(file.path for file in dictionary_files(dictionaries))]


def refuse_same_file(outputs: Iterable[PathLike | None], options: str) -> None:
    """`options` says in the message where the outputs were named."""
    seen = set()
    for output in filter(None, outputs):
        key = str(Path(output).resolve()).casefold()  # Windows and macOS do not tell file names apart by case.
        if key in seen:
            raise UserError(f"{options} name the same file. Give each its own.", output)
        seen.add(key)
