"""`export`: lattices or predictions in other tools' formats."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from weaklabel.api.arguments import refuse_same_file
from weaklabel.document import Document
from weaklabel.errors import UserError
from weaklabel.formats.brat import brat_files
from weaklabel.formats.conll import write_conll
from weaklabel.formats.docbin import docbin_bytes
from weaklabel.formats.doccano import write_doccano
from weaklabel.formats.held_out import Sentence, cut_into_sentences, draw_sentences, without
from weaklabel.formats.jsonl import write_jsonl
from weaklabel.formats.label_studio import labelling_config, write_tasks
from weaklabel.formats.labelled_files import labelled_inputs, read_labelled
from weaklabel.formats.output_kinds import CONVERTED_JSONL, EXPORTS, LABELLING_CONFIG, lattice_kind
from weaklabel.io.outputs import PathLike, atomic_file, text_output
from weaklabel.io.text_files import STDIN, file_format, open_bytes
from weaklabel.lattice.documents import DOCUMENT_COLUMNS, to_documents, to_sentences, with_blocked
from weaklabel.lattice.store import DEFAULT_LATTICES, LatticeFile, write_lattices
from weaklabel.lattice.summary import LatticeSummary
from weaklabel.progress import log

_LINE_WRITERS: dict[str, Callable[..., None]] = {"jsonl": write_jsonl, "conll": write_conll, "doccano": write_doccano}
_SUFFIX_FORMATS = {".conll": "conll", ".bio": "conll", ".spacy": "spacy"}


def export(
    source: PathLike = DEFAULT_LATTICES,
    output: PathLike | None = None,
    *,
    format: str | None = None,
    sample: int | None = None,
    rest: PathLike | None = None,
    seed: int = 0,
    encoding: str | None = None,
    tag_column: str | int | None = None,
    tag_names: Sequence[str] = (),
) -> None:
    """Write a lattice file, or a labelled file such as `predict` writes, to `output` or to standard output.

    Without `format`, a name that ends in .conll or .spacy gets that format, and any other JSONL.
    `sample` draws that many distinct sentences instead. `rest` then gets the lattices without them, to train on.
    `encoding`, `tag_column` and `tag_names` are those of `read_labelled`.
    """
    format = (format or _SUFFIX_FORMATS.get(Path(output or "").suffix.lower(), "jsonl")).lower().replace("_", "-")
    output = None if str(output) in (STDIN, "") else output
    if format not in EXPORTS:
        raise UserError(f"there is no format {format!r}. Use one of {', '.join(EXPORTS)}.")
    if format == "spacy" and output is None:
        raise UserError("a DocBin is not text. Name a file for it, as in -o train.spacy.")
    if sample is not None and sample < 1:
        raise UserError(f"--sample must be 1 or more, not {sample}.")
    labels = (
        _Lattices(source, blocked=format == "spacy")
        if _holds_lattices(source)
        else _Labelled(source, encoding, tag_column, tag_names)
    )
    if rest and not (sample and isinstance(labels, _Lattices)):
        raise UserError("--rest takes the lattices that a sample leaves. Export a lattice file with --sample N.")
    refuse_same_file([output, rest], "-o and --rest")

    inputs = [source, *labelled_inputs(source), *Path(source).glob("*")]  # A folder of shards holds several.
    with ExitStack() as stack:
        drawn = draw_sentences(labels.sentences(), sample, seed) if sample else {}
        if rest and isinstance(labels, _Lattices):
            kind = lattice_kind(imported=labels.file.header.labels != "matched")
            staged = stack.enter_context(atomic_file(rest, inputs, kind))
            summary = LatticeSummary(Path(rest))
            write_lattices(staged, summary.counting(without(labels.file.batches(), drawn.keys())), labels.file.header)
        _write(drawn.values() if sample else labels.documents(), labels, format, output, inputs)
    if rest:
        log.info("Drew %s sentences. %s Train on that file.", f"{len(drawn):,}", summary)
    elif sample:
        log.info("Drew %s sentences. To keep a test set out of training, use --rest.", f"{len(drawn):,}")


class _Labelled:
    """A labelled file as the source. Nothing in such a file says that its labels are complete."""

    complete = False
    types: Iterable[str] = ()

    def __init__(
        self, path: PathLike, encoding: str | None, tag_column: str | int | None, tag_names: Sequence[str]
    ) -> None:
        self.path, self.encoding, self.tag_column, self.tag_names = path, encoding, tag_column, tag_names

    def documents(self) -> Iterator[Document]:
        return read_labelled(
            self.path, self.encoding, unreviewed=True, tag_column=self.tag_column, tag_names=self.tag_names
        )

    def sentences(self) -> Iterator[Sentence]:
        return cut_into_sentences(self.documents())


class _Lattices:
    """Lattices as the source. With `blocked`, their blocked phrases come out too, as spans of the type O."""

    def __init__(self, path: PathLike, blocked: bool) -> None:
        self.file = LatticeFile(path)
        self.types, self.complete = self.file.header.types, self.file.header.labels == "complete"
        self._read = with_blocked if blocked and not self.complete else to_sentences
        self._columns = [*DOCUMENT_COLUMNS, *(["allowed", "offset_map"] if self._read is with_blocked else [])]

    def documents(self) -> Iterator[Document]:
        with self.file.reading():
            yield from to_documents(self.file.batches(self._columns), self._read)

    def sentences(self) -> Iterator[Sentence]:
        with self.file.reading():
            for batch in self.file.batches([*self._columns, "normalized"]):
                yield from zip(
                    batch["normalized"].to_pylist(), batch["sentence"].to_pylist(), self._read(batch), strict=True
                )


def _holds_lattices(path: PathLike) -> bool:
    if str(path) == STDIN or any(file.suffix.lower() == ".ann" for file in brat_files(Path(path))):
        return False
    if file_format(Path(path)) == ".parquet" or Path(path).is_dir():
        return True
    with open_bytes(Path(path)) as file:
        return file.read(4) == b"PAR1"


def _write(
    documents: Iterable[Document],
    labels: _Labelled | _Lattices,
    format: str,
    output: PathLike | None,
    inputs: list[PathLike],
) -> None:
    if format in _LINE_WRITERS:
        kind = CONVERTED_JSONL if format == "jsonl" and isinstance(labels, _Labelled) else EXPORTS[format]
        with text_output(output, inputs, kind=kind) as file:
            _LINE_WRITERS[format](documents, file)
        if output:
            log.info("Wrote %s.", output)
    elif output and format == "spacy":
        with atomic_file(output, inputs, EXPORTS[format]) as path:
            path.write_bytes(docbin_bytes(documents, labels.complete))
        log.info("Wrote %s.", output)
    else:
        with text_output(output, inputs, kind=EXPORTS[format]) as file:
            types = write_tasks(documents, file)
        config = labelling_config(types.union(labels.types))
        if output:
            _write_config(Path(output), config, inputs)
        else:
            log.info("Paste this into the project's labelling interface:\n%s", config)


def _write_config(tasks: Path, config: str, inputs: list[PathLike]) -> None:
    """The user did not name this file, so one that cannot be replaced does not stop the export."""
    path = tasks.with_name(f"{tasks.stem}.config.xml")
    try:
        with text_output(path, inputs, kind=LABELLING_CONFIG) as file:
            file.write(config)
    except UserError as error:
        log.warning("%s\nWrote %s. These tasks need the labels of this config:\n%s", error, tasks, config)
    else:
        log.info("Wrote %s. Paste %s into the project's labelling interface, then import the tasks.", tasks, path)
