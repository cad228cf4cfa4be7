"""Threads that each use one core. That spreads all of the work, where torch would spread the products alone."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Barrier

import torch


def thread_pool() -> ThreadPoolExecutor:
    return _threads(torch.get_num_threads(), os.getpid())  # A forked server process has none of its parent's threads.


@cache
def _threads(count: int, process: int) -> ThreadPoolExecutor:
    everyone = Barrier(count)

    def confine(_: int) -> None:
        torch.get_num_threads()  # A thread takes the process's setting at its first call.
        torch.set_num_threads(1)
        everyone.wait()

    pool = ThreadPoolExecutor(count)
    list(pool.map(confine, range(count)))
    torch.set_num_threads(count)
    return pool
