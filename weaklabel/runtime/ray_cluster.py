"""`--engine ray`: batches through Ray Data. The nodes need weaklabel, and none of the user's files."""

from __future__ import annotations

import logging
import os
import pickle
import secrets
import socket
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from itertools import islice
from typing import Any
from unittest.mock import patch

import pyarrow as pa

from weaklabel.errors import UserError
from weaklabel.progress import log
from weaklabel.runtime.batch_functions import BatchFunction, Loader

_BATCHES_PER_WORKER = 32
"""In one round. A dataset cannot be fed while it runs, so the stream goes through one dataset after another."""

_loaded: dict[str, BatchFunction] = {}


def map_on_ray(
    load: Loader, batches: Iterable[pa.RecordBatch], workers: int | None, address: str | None, gpu: bool
) -> Iterator[pa.RecordBatch]:
    """As `Engine.map`. Ray runs a batch again if its worker dies."""
    with connection(address, workers) as ray:
        available = int(ray.cluster_resources().get("GPU" if gpu else "CPU", 0))
        if gpu and not available:
            raise UserError("the Ray cluster has no GPU. Use --device cpu.")
        log.info("Running on Ray, with %d workers.", min(workers or available, available))
        job = secrets.token_hex(8), [ray.put(load)]  # In a list, so that only a new worker fetches it.
        stream = ({"batch": pickle.dumps(batch)} for batch in batches)
        while items := list(islice(stream, _BATCHES_PER_WORKER * (workers or max(available, 1)))):
            dataset = ray.data.from_items(items, override_num_blocks=len(items))
            dataset.context.execution_options.preserve_order = True
            dataset.context.enable_progress_bars = dataset.context.print_on_execution_start = False
            pool = ray.data.TaskPoolStrategy(workers)
            # Ray would otherwise end a GPU worker after each task.
            for row in dataset.map(_apply, fn_args=job, compute=pool, num_gpus=int(gpu), max_calls=0).iter_rows():
                if isinstance(result := pickle.loads(row["batch"]), UserError):
                    raise result
                yield result


def _apply(row: dict[str, bytes], job: str, load: list[Any]) -> dict[str, bytes]:
    import ray

    try:
        if job not in _loaded:
            _loaded.clear()
            _loaded[job] = ray.get(load[0])()
        return {"batch": pickle.dumps(_loaded[job](pickle.loads(row["batch"])))}
    except UserError as error:
        return {"batch": pickle.dumps(error)}


@contextmanager
def connection(address: str | None = None, cores: int | None = None) -> Iterator[Any]:
    """The `ray` module, connected: as the caller left it, or to `address`, or to a cluster of its own."""
    if not find_spec("ray"):
        raise UserError('--engine ray needs Ray. In the weaklabel folder, run: pip install ".[ray]"')
    with patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"), ExitStack() as stack:
        import ray.data

        if not ray.is_initialized():
            stack.callback(ray.shutdown)
            if not address:
                _keep_private(stack)
            logging.getLogger("ray.data").setLevel(logging.ERROR)
            options = {"address": address} if address else {"address": "local", "num_cpus": cores}
            try:
                if address and address != "auto":  # Ray itself would wait for many minutes.
                    host, _, port = address.removeprefix("ray://").rpartition(":")
                    socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
                ray.init(**options, include_dashboard=False, logging_level=logging.ERROR, log_to_driver=False)
            except (OSError, ValueError, OverflowError, RuntimeError) as error:
                reason = str(error).strip().split("\n")[0][:200].rstrip(".")
                raise UserError(f"Ray could not be reached ({reason}). --address takes HOST:PORT, or auto.") from error
        yield ray


def _keep_private(stack: ExitStack) -> None:
    """Make the next cluster listen on loopback only, and call nobody. Ray has no public switch for either."""
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
    # The API server asks the clouds' metadata services where it runs, even with usage reporting off.
    stack.enter_context(patch("ray._private.node.Node.start_api_server"))
