"""`dict export`: the word lists inside a model, as one dictionary."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from weaklabel.io.outputs import PathLike
from weaklabel.io.table_writing import write_rows
from weaklabel.lexicon.types import REJECTED

if TYPE_CHECKING:
    from weaklabel.model.model import Model

ADDED = "added by training"


def export_dictionary(model: "Model | PathLike" = "model", output: PathLike | None = None) -> list[tuple[str, ...]]:
    """A model's word lists and the names that training added, as rows of term, type, canonical, keep and source.

    They are also written to `output`, if given: a .tsv, .csv or .xlsx file, or `-`.
    """
    from weaklabel.model.storage import as_model

    loaded = as_model(model, "cpu")
    dictionary = loaded.labeller.dictionary
    rows = [
        (term, "" if name == REJECTED else name, canonical, "no" if name == REJECTED else "", words.name)
        for words in dictionary.word_lists
        for term, name, canonical, applies in zip(
            words.terms, words.types, words.canonicals, dictionary.applies(words), strict=True
        )
        if applies
    ]
    rows += [(name["name"], name["type"], "", "", ADDED) for name in loaded.record.get("new_names", [])]
    if output is not None:
        inputs = Path(model).glob("*") if isinstance(model, str | os.PathLike) else ()
        write_rows(output, [("term", "type", "canonical", "keep", "source"), *rows], inputs)
    return list(rows)
