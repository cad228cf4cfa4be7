"""What goes on behind the page: refitting after answers, and long jobs that can be cancelled."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from weaklabel.errors import UserError
from weaklabel.lattice.store import LatticeFile
from weaklabel.reviewing.questions import Findings
from weaklabel.reviewing.session import ReviewSession
from weaklabel.reviewing.worker import Worker

if TYPE_CHECKING:
    from weaklabel.reviewing.learner import Learner

_SECONDS_BETWEEN_LOOKS = 0.2


class Refitter:
    """Opens the session, and then keeps its findings up to date with its answers."""

    def __init__(self, lattices: Path, answers: Path, model: Path, encoder: str | None, device: str | None) -> None:
        self.session: ReviewSession | None = None
        """None while a large corpus is being sampled."""
        self.is_busy, self.error, self.refits = True, "", 0
        self._lattices, self._answers, self._options = LatticeFile(lattices).path, answers, (model, encoder, device)
        self._worker, self._closed, self._wanted = Worker(), threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def again(self) -> None:
        """Refit although no answer has changed: after an error, or to score a newly trained model."""
        self._wanted.set()

    def close(self) -> None:
        self._closed.set()
        self._worker.stop()

    def _run(self) -> None:
        stamp = None
        while not self._closed.is_set():
            try:
                session = self.session
                is_current = (not session or session.files.stamp() == stamp) and not self._wanted.is_set()
                if is_current and (self.error or (session and session.findings.is_final)):
                    self.is_busy = False
                    self._closed.wait(_SECONDS_BETWEEN_LOOKS)
                    continue
                self._wanted.clear()
                if self.error:  # The process may be what failed.
                    self._worker.close()
                    self._worker = Worker()
                self.is_busy, self.error = True, ""
                session = self.session = session or ReviewSession(self._lattices, self._answers)
                stamp = session.files.stamp()
                settings = self._lattices, *self._options
                session.findings = self._worker.call(_refit, settings, *session.refit_inputs())
                self.refits += 1
            except (UserError, OSError) as error:
                self.error = str(error)
        self._worker.close()


def _refit(settings: tuple[Any, ...], *arguments: Any) -> Findings:
    """Runs in the worker, which keeps its learner from one call to the next."""
    return _learner(*settings).refit(*arguments)


@cache
def _learner(*settings: Any) -> "Learner":
    from weaklabel.reviewing.learner import Learner

    return Learner(*settings)


class Job:
    """A function that runs in a worker whenever it is started, one run at a time."""

    def __init__(self, function: Callable[[], object], when_done: Callable[[], object] = lambda: None) -> None:
        self._function, self._when_done = function, when_done
        self._lock = threading.Lock()
        self._worker: Worker | None = None
        self._state, self._error = "idle", ""

    def status(self) -> dict[str, str]:
        """The `state` is idle, running, done, failed or cancelled."""
        return {"state": self._state, "message": self._error or (self._worker.message if self._worker else "")}

    def start(self) -> None:
        with self._lock:
            if self._state != "running":
                self._worker, self._state, self._error = Worker(), "running", ""
                threading.Thread(target=self._run, args=[self._worker], daemon=True).start()

    def cancel(self) -> None:
        with self._lock:
            if self._worker and self._state == "running":
                self._state = "cancelled"
                self._worker.stop()

    def _run(self, worker: Worker) -> None:
        error = ""
        try:
            worker.call(self._function)
        except UserError as failure:
            error = str(failure)
        worker.close()
        with self._lock:
            if worker is self._worker and self._state == "running":
                self._state, self._error = "failed" if error else "done", error
        if not error:
            self._when_done()
