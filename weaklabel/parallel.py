"""Applying one batch function to a stream of batches, in order: in one process, in several, or on Ray."""

from __future__ import annotations

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import pyarrow as pa

from weaklabel.errors import UserError

BatchFunction = Callable[[pa.RecordBatch], pa.RecordBatch]
Loader = Callable[[], BatchFunction]

LOCAL, RAY = ENGINES = "local", "ray"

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
        if self.name == RAY:
            from weaklabel.cluster import map_on_ray

            yield from map_on_ray(load, batches, self.workers, self.address, gpu)
        elif self.workers and self.workers > 1:
            yield from _map_in_processes(load, batches, self.workers)
        else:
            yield from map(load(), batches)


def _map_in_processes(load: Loader, batches: Iterable[pa.RecordBatch], workers: int) -> Iterator[pa.RecordBatch]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start, (load,))
    pending: deque[Any] = deque()
    try:
        for batch in batches:
            pending.append(pool.submit(_apply, batch))
            if len(pending) > 2 * workers:  # Bounded, so that memory does not grow with the input.
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise UserError(
            "a worker process ended early, perhaps for lack of memory. Try fewer --workers. "
            'A script that uses workers must start its work under `if __name__ == "__main__":`.'
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(load: Loader) -> None:
    global _load
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _load = cache(load)  # Called with the first batch, so that its errors reach the user.


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _apply(batch: pa.RecordBatch) -> pa.RecordBatch:
    return _load()(batch)
