"""`annotate`: a corpus and dictionaries in, lattices out."""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from weaklabel.api.review_answers import answered_labeller
from weaklabel.corpus.bad_rows import skipping_bad
from weaklabel.corpus.corpus import Corpus
from weaklabel.formats.output_kinds import lattice_kind
from weaklabel.io.outputs import PathLike, atomic_file
from weaklabel.io.parquet import Batches, read_batches
from weaklabel.io.settings import BUILTIN
from weaklabel.lattice.annotator import Annotator
from weaklabel.lattice.store import DEFAULT_LATTICES, Header, write_lattices
from weaklabel.lattice.summary import LatticeSummary
from weaklabel.lexicon.files.sources import Dictionaries, dictionary_files
from weaklabel.lexicon.labeller import Labeller
from weaklabel.lexicon.rules import DEFAULT_RULES
from weaklabel.progress import log
from weaklabel.runtime.engine import LOCAL, Engine
from weaklabel.runtime.shards import in_groups, names_folder, shard_folder, write_shards
from weaklabel.text.rewrites import DEFAULT_REWRITES, RewriteTable

_BATCH_CHARACTERS = 500_000
_SHARD_CHARACTERS = 10_000_000


def annotate(
    corpus: Any,
    dictionaries: Dictionaries = None,
    output: PathLike = DEFAULT_LATTICES,
    *,
    rules: PathLike = DEFAULT_RULES,
    rewrites: PathLike | RewriteTable = DEFAULT_REWRITES,
    workers: int | None = None,
    engine: str = LOCAL,
    address: str | None = None,
    shard_size: int | None = None,
    skip_bad: bool = False,
    answers: PathLike | None = ".",
) -> LatticeSummary:
    """Match dictionaries and rules against a corpus (paths, a DataFrame or a `Corpus`), and store the lattices.

    An `output` that is a folder, or has no suffix, gets shards of about `shard_size` characters, and a rerun skips
    the finished ones. With `skip_bad`, rows that cannot be read go to `OUTPUT.bad.jsonl`.
    `answers` is a review's file of answers, a folder to look for one in, or None.
    """
    runner, files = Engine(workers, engine, address), dictionary_files(dictionaries)
    summary = LatticeSummary(Path(output))
    with ExitStack() as stack:
        corpus = stack.enter_context(skipping_bad(Corpus.of(corpus), output, skip_bad))
        if sharded := names_folder(output, shard_size):
            stack.enter_context(shard_folder(output, corpus, predictions=False))
        else:
            inputs = [*corpus.files(), *(file.path for file in files), rules, str(rewrites)]
            path = stack.enter_context(atomic_file(output, inputs, lattice_kind(imported=False)))
        labeller = Labeller.load(files, rules, rewrites, corpus.encoding)
        _describe(labeller)
        labeller = answered_labeller(labeller, answers)
        header = Header(labeller.types, "matched", labeller.settings())

        def work(batches: Batches) -> Iterator[pa.RecordBatch]:
            return summary.counting(runner.map(partial(Annotator, labeller), batches))

        if sharded:
            groups = in_groups(corpus, shard_size or _SHARD_CHARACTERS, _BATCH_CHARACTERS)
            _, reused = write_shards(output, groups, work, write_lattices, header.values())
            deque(summary.counting(read_batches(reused, ["sentence", "spans"])), 0)
        else:
            write_lattices(path, work(corpus.batches(_BATCH_CHARACTERS)), header)
    log.info("%s", summary)
    if not summary.entities:
        log.warning("Nothing matched. Check that the dictionaries hold names that occur in the text.")
    return summary


def _describe(labeller: Labeller) -> None:
    word_lists = labeller.dictionary.word_lists
    log.info("Dictionaries: %s.", ", ".join(f"{words.name} ({len(words.terms):,} terms)" for words in word_lists))
    log.info("Types: %s.", ", ".join(labeller.types) or "none")
    if not any(words.name.startswith(BUILTIN) for words in word_lists):
        log.info("To add the bundled plant, pest and pesticide names, also pass --dict builtin:all.")
