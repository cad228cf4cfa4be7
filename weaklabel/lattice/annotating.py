"""`annotate` and `normalize`: a whole corpus through the batch function."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from weaklabel.lattice.annotator import Annotator
from weaklabel.lattice.store import DEFAULT_LATTICES, Header, write_rows
from weaklabel.lexicon.dictionary import Dictionaries, dictionary_files
from weaklabel.lexicon.labeller import Labeller
from weaklabel.lexicon.rules import DEFAULT_RULES
from weaklabel.outputs import PathLike, atomic_file
from weaklabel.parallel import LOCAL, Engine
from weaklabel.progress import Progress, log
from weaklabel.shards import Batches, check_folder, in_groups, names_folder, read_batches, write_shards
from weaklabel.text.corpus import Corpus
from weaklabel.text.normalizer import Normalizer
from weaklabel.text.rewrites import DEFAULT_REWRITES, RewriteTable
from weaklabel.text.settings import BUILTIN
from weaklabel.text.skipping import skipping_bad

_BATCH_CHARACTERS = 500_000
_SHARD_CHARACTERS = 10_000_000


@dataclass
class LatticeSummary:
    """What was written."""

    path: Path
    documents: int = 0
    sentences: int = 0
    entities: Counter[str] = field(default_factory=Counter)

    def counting(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Pass lattice rows on, and add them to the counts."""
        progress = Progress("Writing lattices", unit="sentences")
        for batch in batches:
            self.documents += int((np.from_dlpack(batch["sentence"]) == 0).sum())
            self.sentences += len(batch)
            for row in batch["spans"].flatten().field("label").value_counts().to_pylist():
                self.entities[row["values"]] += row["counts"]
            progress.advance(len(batch))
            yield batch

    def __str__(self) -> str:
        counts = ", ".join(f"{name} {count:,}" for name, count in self.entities.most_common())
        found = f"{self.entities.total():,} entities ({counts})" if counts else "no entities"
        return f"Wrote {self.path}: {self.documents:,} documents, {self.sentences:,} sentences, {found}."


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
) -> LatticeSummary:
    """Match dictionaries and rules against a corpus (paths, a DataFrame or a `Corpus`), and store the lattices.

    An `output` that is a folder, or has no suffix, gets shards of about `shard_size` characters, and a rerun skips
    the finished ones. With `skip_bad`, rows that cannot be read go to `OUTPUT.bad.jsonl`.
    """
    runner, files = Engine(workers, engine, address), dictionary_files(dictionaries)
    summary = LatticeSummary(Path(output))
    with ExitStack() as stack:
        corpus = stack.enter_context(skipping_bad(Corpus.of(corpus), output, skip_bad))
        if sharded := names_folder(output, shard_size):
            check_folder(output, corpus)
        else:
            inputs = [*corpus.files(), *(file.path for file in files), rules, str(rewrites)]
            path = stack.enter_context(atomic_file(output, inputs))
        labeller = Labeller.load(files, rules, rewrites, corpus.encoding)
        _describe(labeller)
        header = Header(labeller.types, "matched", labeller.settings())

        def work(batches: Batches) -> Iterator[pa.RecordBatch]:
            return summary.counting(runner.map(partial(Annotator, labeller), batches))

        if sharded:
            groups = in_groups(corpus, shard_size or _SHARD_CHARACTERS, _BATCH_CHARACTERS)
            _, reused = write_shards(output, groups, work, write_rows, header.values())
            deque(summary.counting(read_batches(reused, ["sentence", "spans"])), 0)
        else:
            write_rows(path, work(corpus.batches(_BATCH_CHARACTERS)), header)
    log.info("%s", summary)
    if not summary.entities:
        log.warning("Nothing matched. Check that the dictionaries hold names that occur in the text.")
    return summary


def normalize(corpus: Any, *, rewrites: PathLike | RewriteTable = DEFAULT_REWRITES) -> Iterator[str]:
    """Each document as matching and training see it, on one line."""
    normalizer = Normalizer.load(rewrites)
    for batch in Corpus.of(corpus).batches():
        for text in normalizer.strings(batch["text"].to_pylist()):
            yield text.replace("\n", " ")


def _describe(labeller: Labeller) -> None:
    word_lists = labeller.dictionary.word_lists
    log.info("Dictionaries: %s.", ", ".join(f"{words.name} ({len(words.terms):,} terms)" for words in word_lists))
    log.info("Types: %s.", ", ".join(labeller.types) or "none")
    if not any(words.name.startswith(BUILTIN) for words in word_lists):
        log.info("To add the bundled plant, pest and pesticide names, also pass --dict builtin:all.")
