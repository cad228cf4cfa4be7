"""Applying one batch function to a stream of batches, in order: in one process, in several, or on Ray."""

import gc
import os
import shutil
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from weaklabel.errors import UserError
from weaklabel.progress import log
from weaklabel.runtime.batch_functions import Loader

LOCAL, RAY = ENGINES = "local", "ray"

_MOST_WINDOWS_WORKERS = 61  # Windows cannot wait on more processes at once.

_load: Loader


@dataclass(frozen=True)
class Engine:
    """Where batches are worked on. Without `workers`, that is this process, or on Ray every core of the cluster."""

    workers: int | None = None
    name: str = LOCAL
    address: str | None = None
    """Of a running Ray cluster. Without it, a private one is started on this machine."""

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise UserError(f"--workers must be 1 or more, not {self.workers}.")
        if self.name not in ENGINES:
            raise UserError(f"there is no engine {self.name!r}. Use {' or '.join(ENGINES)}.")
        if self.address and self.name != RAY:
            raise UserError("--address names a Ray cluster. Also pass --engine ray.")

    def map(self, load: Loader, batches: Iterable[pa.RecordBatch], gpu: bool = False) -> Iterator[pa.RecordBatch]:
        """Apply `load()` to each batch. `load` must be picklable, and each worker calls it once."""
        _keep_memory()
        if self.name == RAY:
            from weaklabel.runtime.ray_cluster import map_on_ray

            yield from map_on_ray(load, batches, self.workers, self.address, gpu)
        elif self.workers and self.workers > 1:
            yield from _map_in_processes(load, batches, _usable(self.workers))
        else:
            yield from map(load(), batches)


def _usable(workers: int) -> int:
    if sys.platform == "win32" and workers > _MOST_WINDOWS_WORKERS:
        log.info("Using %d workers, the most that Windows allows.", _MOST_WINDOWS_WORKERS)
        return _MOST_WINDOWS_WORKERS
    return workers


def _map_in_processes(load: Loader, batches: Iterable[pa.RecordBatch], workers: int) -> Iterator[pa.RecordBatch]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    # Batches pass through a few reused files, which takes a third of the time that a pipe does.
    folder = TemporaryDirectory(prefix="weaklabel-")
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start, (load, folder.name, gc.get_threshold()))
    paths = [Path(folder.name, str(number)) for number in range(2 * workers + 1)]
    pending: deque[Any] = deque()
    try:
        for batch, path in zip(batches, cycle(paths)):
            pending.append(pool.submit(_apply, _put(batch, path)))
            if len(pending) == len(paths):  # Bounded, so that memory does not grow with the input.
                yield _get(pending.popleft().result())
        while pending:
            yield _get(pending.popleft().result())
    except BrokenProcessPool:
        raise UserError(
            "a worker process ended early, perhaps for lack of memory. Try fewer --workers. "
            'A script that uses workers must start its work under `if __name__ == "__main__":`.'
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)
        folder.cleanup()


def _keep_memory() -> None:
    """Once it has freed a block this large, glibc keeps a batch's arrays for the next instead of unmapping them."""
    bytes(30 << 20)  # Never touched, so it costs no memory.


def _start(load: Loader, folder: str, thresholds: tuple[int, int, int]) -> None:
    global _load
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    threading.Thread(target=_end_with_parent, args=[folder], daemon=True).start()
    _keep_memory()
    gc.set_threshold(*thresholds)
    _load = cache(load)  # Called with the first batch, so that its errors reach the user.


def _end_with_parent(folder: str) -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)


def _apply(path: Path) -> Path:
    return _put(_load()(_get(path)), path)


def _put(batch: pa.RecordBatch, path: Path) -> Path:
    # Writing over the old bytes spares the system new pages. A reader stops at the stream's end mark.
    with path.open("r+b" if path.exists() else "wb") as file, pa.ipc.new_stream(file, batch.schema) as writer:
        writer.write_batch(batch)
    return path


def _get(path: Path) -> pa.RecordBatch:
    with path.open("rb") as file:
        return pa.ipc.open_stream(file).read_next_batch()
