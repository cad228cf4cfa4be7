"""Pairing a file of predictions with the gold, document by document."""

import os
from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle

from weaklabel.document import Document
from weaklabel.errors import UserError
from weaklabel.formats.labelled_files import Labelled, as_documents
from weaklabel.lattice.documents import shifted


def aligned_predictions(gold: Sequence[Document], source: Labelled) -> list[Document]:
    """The prediction for each gold document, found by its text. Space around a text may differ.

    Copies of one text are paired by their ids if both sides have the same ones, and otherwise in order.
    """
    predicted, wanted = _by_text(as_documents(source)), _by_text(gold)
    for text, copies in wanted.items():
        by_id = {document.id: document for document in predicted[text]}
        if len({document.id for document in copies} & by_id.keys()) == len(copies):
            predicted[text] = [by_id[document.id] for document in copies]
    # A text that was predicted once serves each of its copies in the gold.
    remaining = {text: cycle(copies) for text, copies in predicted.items()}
    aligned = []
    for document in gold:
        found = next(remaining[document.text.strip()], None)
        if found is None and document.text.strip():
            raise UserError(
                f"there is no prediction for the gold's {document.id} ({document.text[:30]!r}). "
                "Predict the gold's own text, or pass --model.",
                source if isinstance(source, str | os.PathLike) else None,
            )
        entities = found.entities if found else ()
        if found and (shift := _indent(document.text) - _indent(found.text)):
            entities = shifted(entities, shift)
        aligned.append(Document(document.id, document.text, entities))
    return aligned


def _by_text(documents: Sequence[Document]) -> defaultdict[str, list[Document]]:
    copies = defaultdict(list)
    for document in documents:
        copies[document.text.strip()].append(document)
    return copies


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
