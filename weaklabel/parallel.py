"""Applying one batch function to a stream of batches, in order, in one process or several."""

from __future__ import annotations

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor

import pyarrow as pa

from weaklabel.errors import UserError

BatchFunction = Callable[[pa.RecordBatch], pa.RecordBatch]

_function: BatchFunction


def map_batches(
    load: Callable[[], BatchFunction], batches: Iterable[pa.RecordBatch], workers: int = 1
) -> Iterator[pa.RecordBatch]:
    """Apply `load()` to each batch. `load` must be picklable, and each worker calls it once."""
    if workers < 1:
        raise UserError(f"--workers must be 1 or more, not {workers}.")
    if workers == 1:
        yield from map(load(), batches)
        return
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start, (load,)) as pool:
        pending: deque[Future[pa.RecordBatch]] = deque()
        for batch in batches:
            pending.append(pool.submit(_apply, batch))
            if len(pending) > 2 * workers:  # Bounded, so that memory does not grow with the input.
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _start(load: Callable[[], BatchFunction]) -> None:
    global _function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    _function = load()


def _apply(batch: pa.RecordBatch) -> pa.RecordBatch:
    return _function(batch)
