"""`dict export`: the word lists inside a model, as one dictionary."""

import os
from itertools import compress
from typing import TYPE_CHECKING

from weaklabel.api.arguments import model_inputs
from weaklabel.io.outputs import PathLike
from weaklabel.io.table_writing import write_rows
from weaklabel.lexicon.building import Term, dictionary_table

if TYPE_CHECKING:
    from weaklabel.model.model import Model

ADDED = "added by training"


def export_dictionary(model: "Model | PathLike" = "model", output: PathLike | None = None) -> list[Term]:
    """A model's word lists and the names that training added. `output` is a .tsv, .csv or .xlsx file, or `-`."""
    from weaklabel.model.storage import as_model

    loaded = as_model(model, "cpu")
    dictionary = loaded.labeller.dictionary
    terms = [
        Term(*row, words.name)
        for words in dictionary.word_lists
        for row in compress(zip(words.terms, words.types, words.canonicals, strict=True), dictionary.applies(words))
    ]
    terms += [Term(name["name"], name["type"], "", ADDED) for name in loaded.record.get("new_names", [])]
    if output is not None:
        write_rows(os.fspath(output), dictionary_table(terms), model_inputs(model))
    return terms
