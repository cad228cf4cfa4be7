"""`export`: lattices in other tools' formats."""

from __future__ import annotations

from weaklabel.errors import UserError
from weaklabel.formats.conll import write_conll
from weaklabel.formats.jsonl import write_jsonl
from weaklabel.lattice.labelled import DOCUMENT_COLUMNS, to_documents
from weaklabel.lattice.store import DEFAULT_LATTICES, LatticeFile
from weaklabel.outputs import PathLike, text_output

_WRITERS = {"jsonl": write_jsonl, "conll": write_conll}


def export(lattices: PathLike = DEFAULT_LATTICES, output: PathLike | None = None, *, format: str = "jsonl") -> None:
    """Write the documents of a lattice file with their spans, to standard output if `output` is None."""
    if format.lower() not in _WRITERS:
        raise UserError(f"there is no format {format!r}. Use one of {', '.join(_WRITERS)}.")
    file = LatticeFile(lattices)
    with text_output(output, [lattices]) as stream:
        _WRITERS[format.lower()](to_documents(file.batches(DOCUMENT_COLUMNS)), stream)
