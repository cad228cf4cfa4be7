"""`dict build`: raw word lists in, one clean dictionary out."""

from collections import Counter

from weaklabel.api.arguments import refuse_same_file
from weaklabel.errors import UserError
from weaklabel.io.folders import folder_files
from weaklabel.io.outputs import PathLike
from weaklabel.io.replacing import OutputKind
from weaklabel.io.table_writing import WORD_LIST_SUFFIXES, write_rows
from weaklabel.io.tables import TABLE_FORMATS
from weaklabel.lexicon.building import BuiltDictionary, Dropped, clean_names, dictionary_table, merge_names
from weaklabel.lexicon.files.sources import Dictionaries, DictionaryFile, dictionary_files
from weaklabel.lexicon.types import REJECTED
from weaklabel.progress import log
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.rewrites import DEFAULT_REWRITES

_FORMATS = (".txt", ".dic", ".dict", ".jsonl", *TABLE_FORMATS)


def build_dictionary(
    lists: Dictionaries,
    output: PathLike | None = None,
    *,
    column: str | int | None = None,
    min_count: int = 0,
    separate: bool = False,
    dropped_output: PathLike | None = None,
    rewrites: PathLike = DEFAULT_REWRITES,
    encoding: str | None = None,
) -> BuiltDictionary:
    """Clean and merge word lists (files, folders or `TYPE=file`), and write them to `output`, if given.

    The names of one row are aliases of the first, unless `separate` is set. Rows with a count below `min_count` are
    dropped. Of the spellings that normalise alike, the first is kept.
    """
    files = [file for given in dictionary_files(lists) for file in _files(given)]
    for path in output, dropped_output:
        if path is not None:
            OutputKind("a word list", WORD_LIST_SUFFIXES).check_suffix(path)
    refuse_same_file([output, dropped_output], "-o and --dropped")
    dropped: list[Dropped] = []
    chosen = None if column is None else str(column)
    names = [name for file in files for name in clean_names(file, chosen, min_count, separate, encoding, dropped)]
    terms = merge_names(names, Normalizer.load(rewrites), dropped)
    order = {file.name: position for position, file in enumerate(files)}
    dropped.sort(key=lambda row: (order[row.file], row.line))
    _report_dropped(dropped)
    if not terms:
        raise UserError("no name is left. Choose the column that holds them with --column.", files[0].path)
    inputs = [*(file.path for file in files), rewrites]
    if dropped_output is not None:
        write_rows(dropped_output, [Dropped._fields, *((*row[:3], str(row.line)) for row in dropped)], inputs)
    if output is not None:
        write_rows(output, dictionary_table(terms), inputs)
    counts = Counter("rejected" if term.type == REJECTED else term.type for term in terms)
    types = ", ".join(f"{name} {count:,}" for name, count in counts.most_common(20))
    aliases = sum(bool(term.canonical) for term in terms)
    log.info("Kept %s terms (%s), of which %s are aliases.", f"{len(terms):,}", types, f"{aliases:,}")
    return BuiltDictionary(terms, dropped)


def _files(given: DictionaryFile) -> list[DictionaryFile]:
    if not given.path.is_dir():
        return [given]
    folder = given.path.resolve().name
    return [DictionaryFile(f"{folder}/{name}", path, given.type) for path, name in folder_files(given.path, _FORMATS)]


def _report_dropped(dropped: list[Dropped]) -> None:
    for reason, count in Counter(row.reason for row in dropped).most_common():
        rows = [row for row in dropped if row.reason == reason][:3]
        examples = "; ".join(f"{row.term[:40]!r} in {row.file}, line {row.line}" for row in rows)
        log.info("Dropped %s (%s): %s%s", f"{count:,}", reason, examples, "; ..." if count > 3 else ".")
