"""`import`: a labelled file in, lattices out."""

from collections.abc import Sequence
from pathlib import Path

from weaklabel.document import in_batches
from weaklabel.errors import UserError
from weaklabel.formats.labelled_files import labelled_inputs, read_labelled
from weaklabel.formats.output_kinds import lattice_kind
from weaklabel.io.outputs import PathLike, atomic_file
from weaklabel.lattice.documents import to_rows
from weaklabel.lattice.store import DEFAULT_LATTICES, Header, write_lattices
from weaklabel.lattice.summary import LatticeSummary
from weaklabel.lexicon.labeller import Labeller
from weaklabel.limits import MAX_TYPES
from weaklabel.progress import log
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.rewrites import DEFAULT_REWRITES, RewriteTable


def import_labels(
    file: PathLike,
    output: PathLike = DEFAULT_LATTICES,
    *,
    complete: bool,
    rewrites: PathLike | RewriteTable = DEFAULT_REWRITES,
    encoding: str | None = None,
    tag_column: str | int | None = None,
    tag_names: Sequence[str] = (),
) -> LatticeSummary:
    """Store a labelled file as lattices. Text outside its entities is O if `complete`, and else unknown.

    `tag_column` and `tag_names` are those of `read_labelled`.
    """
    summary = LatticeSummary(Path(output))
    with atomic_file(output, [*labelled_inputs(file), str(rewrites)], lattice_kind(imported=True)) as path:
        normalizer = Normalizer.load(rewrites)
        documents = list(
            read_labelled(file, encoding, unreviewed=not complete, tag_column=tag_column, tag_names=tag_names)
        )
        types = sorted({entity.label for document in documents for entity in document.entities})
        if len(types) > MAX_TYPES:
            raise UserError(f"the file has {len(types):,} types, and the limit is {MAX_TYPES}.", file)
        rows = (to_rows(batch, normalizer, types, complete, "import") for batch in in_batches(documents))
        header = Header(types, "complete" if complete else "partial", Labeller(normalizer).settings())
        write_lattices(path, summary.counting(rows), header)
    log.info("%s", summary)
    return summary
