"""Compiling inner loops with Numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit


def compiler(fastmath: set[str]) -> Callable[[Any], Any]:
    """A decorator. The machine code is cached on disk, or compiled in each process if no folder can be written."""

    def compile(function: Any) -> Any:
        compiled = njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
        with suppress(RuntimeError):
            compiled.enable_caching()
        return compiled

    return compile
