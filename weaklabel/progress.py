"""How library code tells people what it is doing: through the `weaklabel` logger."""

import logging
import time

log = logging.getLogger("weaklabel")


class Progress:
    """Counts work done and logs it, with the time left, at most once a second."""

    def __init__(self, title: str, total: int | None = None, unit: str = "characters") -> None:
        self.title, self.total, self.unit = title, total, unit
        self.done = 0
        self._started = self._logged = time.monotonic()

    def advance(self, amount: int = 1) -> None:
        self.done += amount
        now = time.monotonic()
        if now - self._logged < 1 or not self.done:
            return
        self._logged = now
        if self.total:
            minutes, seconds = divmod(round((now - self._started) * max(self.total / self.done - 1, 0)), 60)
            state = f"{self.done / self.total:.0%}, {minutes}:{seconds:02d} left"
        else:
            state = f"{self.done:,} {self.unit}"
        log.info("%s: %s", self.title, state, extra={"transient": True})
