"""Running heavy work in a process of its own, where it can neither slow the page down nor outlive it."""

import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

from weaklabel.errors import UserError
from weaklabel.progress import log

_MESSAGE, _RESULT, _ERROR = range(3)


class Worker:
    """Calls importable functions in another Python process. That process imports torch, so this one need not."""

    def __init__(self) -> None:
        self.message = ""
        """The last thing that the work has logged."""
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self._process: Any = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Wait for the result. A failure of any kind, and `stop`, raise a `UserError`."""
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            _send(self._process.stdin, (function, arguments))
            while True:
                kind, value = pickle.load(self._process.stdout)
                if kind == _RESULT:
                    return value
                if kind == _ERROR:
                    raise UserError(value)
                self.message = value
        raise UserError("the work was stopped. If the memory ran out, close other programs and try again.")

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        """For the thread that makes the calls."""
        self.stop()
        self._process.stdout.close()
        with suppress(OSError):
            self._process.stdin.close()


def serve() -> None:
    """The worker's side. It exits as soon as its standard input closes, also in the middle of a call."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What a library prints must not get among the replies.
    calls: queue.Queue[bytes] = queue.Queue()

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                calls.put(pickle.load(requests))
        os._exit(0)

    class Forward(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            _reply(replies, _MESSAGE, record.getMessage())

    threading.Thread(target=listen, daemon=True).start()
    log.addHandler(Forward())
    log.setLevel(logging.INFO)
    while True:
        try:
            function, arguments = pickle.loads(calls.get())
            _reply(replies, _RESULT, function(*arguments))
        except UserError as error:
            _reply(replies, _ERROR, str(error))
        except Exception as error:
            traceback.print_exc()
            _reply(replies, _ERROR, f"{type(error).__name__}: {error}")


def _send(stream: BinaryIO, call: object) -> None:
    """As bytes, so that the listening thread imports nothing and is always free to notice the end."""
    pickle.dump(pickle.dumps(call), stream)
    stream.flush()


def _reply(stream: BinaryIO, kind: int, value: object) -> None:
    stream.write(pickle.dumps((kind, value)))
    stream.flush()
