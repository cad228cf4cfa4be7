"""Output as a folder of Parquet shards, which a rerun takes up where it stopped.

A shard is named for a hash of its documents and of the settings, so it can stand only for the same work. The index
is replaced last: until then the folder still holds, and is read as, the whole of its previous result.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from weaklabel.errors import UserError
from weaklabel.io.outputs import PathLike, atomic_file, write_errors
from weaklabel.io.parquet import Batches, is_whole_parquet, open_parquet
from weaklabel.progress import log
from weaklabel.version import __version__

if TYPE_CHECKING:
    from weaklabel.corpus.corpus import Corpus

INDEX = "_index.json"
"""pandas, Spark and Ray pass over names that start with an underscore."""

_SHARD = re.compile(r"part-\d{7,}-[0-9a-f]{24}\.parquet")


def names_folder(output: PathLike | None, shard_size: int | None = None) -> bool:
    """Whether an output stands for shards: it is a folder, or it is new and has no suffix."""
    path = Path(output or "-")
    is_new = str(path) != "-" and not path.exists()
    folder = path.is_dir() or (is_new and (not path.suffix or str(output).endswith(("/", "\\"))))
    if shard_size is not None and not (folder and shard_size > 0):
        raise UserError("--shard-size takes a number of characters above 0, and needs a folder: -o FOLDER.")
    return folder


def check_folder(output: PathLike, corpus: Corpus) -> None:
    """Make the folder, unless it holds other files or lies among the input."""
    folder = Path(output).resolve()
    if any(folder.is_relative_to(Path(source).resolve()) for source in corpus.sources) or any(
        Path(source).resolve().parent == folder and _SHARD.fullmatch(Path(source).name) for source in corpus.sources
    ):
        raise UserError(
            "the shards would be read as input by the next run. Choose a folder outside it with -o.", output
        )
    with write_errors(output):
        folder.mkdir(parents=True, exist_ok=True)
        names = {path.name for path in folder.iterdir() if not path.name.startswith(".")}
    if names and not any(map(_SHARD.fullmatch, names)):
        raise UserError("this is a folder that holds other files. Name a file, or a new folder, with -o.", output)


@contextmanager
def shard_folder(output: PathLike, corpus: Corpus, predictions: bool) -> Iterator[None]:
    """Hold a folder for one run. It must not be in use, and lattices and predictions never replace each other."""
    check_folder(output, corpus)
    with write_errors(output):
        descriptor = _lock(Path(output))
    try:
        if _holds_predictions(Path(output)) == (not predictions):
            found = "lattices" if predictions else "predictions"
            raise UserError(f"this folder holds {found}, so it is left alone. Choose another folder with -o.", output)
        yield
    finally:
        os.close(descriptor)


def _lock(folder: Path) -> int:
    """A descriptor that keeps other runs out until it is closed, or this process ends."""
    busy = UserError("another run is writing to this folder. Wait for it, or choose another with -o.", folder)
    if sys.platform == "win32":
        try:
            return os.open(folder / ".weaklabel-run", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
        except FileExistsError:
            raise busy from None
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise busy from None
    except OSError:  # Some network disks have no locks.
        pass
    return descriptor


def _holds_predictions(folder: Path) -> bool | None:
    """By the first shard that can be opened, so that an unfinished folder is told too. None if there is none."""
    for path in folder.iterdir():
        if _SHARD.fullmatch(path.name):
            with suppress(OSError, pa.ArrowException), path.open("rb") as stream:
                return "entities" in open_parquet(stream).schema_arrow.names
    return None


def write_shards(
    output: PathLike,
    groups: Iterable[list[pa.RecordBatch]],
    work: Callable[[Batches], Iterator[pa.RecordBatch]],
    write: Callable[[Path, Batches], None],
    settings: dict[str, Any],
) -> tuple[list[Path], list[Path]]:
    """Write one shard for each group of batches. Returns them all, and those that an earlier run had finished.

    `work` gives one batch for each, in order. `settings` go into the index, and hold all else that the rows depend on.
    """
    folder, index = Path(output), {**settings, "weaklabel": __version__}
    basis = hashlib.sha256(json.dumps(index).encode())
    shards: list[Path] = []
    reused: list[Path] = []
    waiting: deque[tuple[Path, int]] = deque()

    def unfinished() -> Iterator[pa.RecordBatch]:
        for number, group in enumerate(groups):
            digest = basis.copy()
            for batch in group:
                digest.update(batch.schema.serialize())
                digest.update(batch.serialize())
            shards.append(path := folder / f"part-{number:07d}-{digest.hexdigest()[:24]}.parquet")
            if is_whole_parquet(path):
                reused.append(path)
                continue
            waiting.append((path, len(group)))
            while group:
                yield group.pop(0)

    results = work(unfinished())
    for first in results:
        path, size = waiting.popleft()
        with atomic_file(path) as staged:
            write(staged, chain([first], islice(results, size - 1)))
    with atomic_file(folder / INDEX) as staged:
        staged.write_text(json.dumps({"shards": [path.name for path in shards], **index}), encoding="utf-8")
    with write_errors(output):
        for path in set(folder.iterdir()) - set(shards):
            if _SHARD.fullmatch(path.name):
                path.unlink()
    if reused:
        log.info("Skipped %d of %d shards, which an earlier run had finished.", len(reused), len(shards))
    return shards, reused


def in_groups(corpus: Corpus, shard_size: int, batch_size: int) -> Iterator[list[pa.RecordBatch]]:
    """The corpus as groups of batches, each group of about `shard_size` characters."""
    per_shard = -(-shard_size // batch_size)
    batches = corpus.batches(shard_size // per_shard)
    return iter(lambda: list(islice(batches, per_shard)), [])


def read_index(folder: Path) -> tuple[list[Path], dict[str, Any]]:
    """A finished folder's shards in order, and its settings."""
    if not (folder / INDEX).is_file():
        raise UserError("this is not a finished folder of shards. If a run was stopped, run it again.", folder)
    index = json.loads((folder / INDEX).read_bytes())
    return [folder / Path(name).name for name in index.pop("shards")], index
