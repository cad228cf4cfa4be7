"""`import`: labelled files of any format that we read, as documents or as lattices."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from weaklabel.errors import UserError
from weaklabel.formats.conll import read_conll
from weaklabel.formats.jsonl import read_jsonl
from weaklabel.lattice.annotating import LatticeSummary
from weaklabel.lattice.labelled import to_rows
from weaklabel.lattice.store import DEFAULT_LATTICES, Header, write_rows
from weaklabel.lexicon.labeller import Labeller
from weaklabel.limits import MAX_TYPES
from weaklabel.outputs import PathLike, atomic_file
from weaklabel.progress import log
from weaklabel.text.decoding import file_format
from weaklabel.text.document import Document, in_batches
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.rewrites import DEFAULT_REWRITES, RewriteTable


def read_labelled(path: PathLike, encoding: str | None = None) -> Iterator[Document]:
    """The documents of a CoNLL or JSONL file."""
    path = Path(path)
    read = read_jsonl if file_format(path) in (".jsonl", ".ndjson", ".json") else read_conll
    empty = True
    for document in read(path, encoding):
        empty = False
        yield document
    if empty:
        raise UserError("the file holds no labelled text. Check that it is the right one.", path)


def import_labels(
    file: PathLike,
    output: PathLike = DEFAULT_LATTICES,
    *,
    complete: bool,
    rewrites: PathLike | RewriteTable = DEFAULT_REWRITES,
    encoding: str | None = None,
) -> LatticeSummary:
    """Store a labelled file as lattices. Text outside its entities is O if `complete`, and else unknown."""
    summary = LatticeSummary(Path(output))
    with atomic_file(output, [file, str(rewrites)]) as path:
        normalizer = Normalizer.load(rewrites)
        documents = list(read_labelled(file, encoding))
        types = sorted({entity.label for document in documents for entity in document.entities})
        if len(types) > MAX_TYPES:
            raise UserError(f"the file has {len(types):,} types, and the limit is {MAX_TYPES}.", file)
        rows = (to_rows(batch, normalizer, types, complete, "import") for batch in in_batches(documents))
        header = Header(types, "complete" if complete else "partial", Labeller(normalizer).settings())
        write_rows(path, summary.counting(rows), header)
    log.info("%s", summary)
    return summary
