"""A random sample of a stream, in bounded memory."""

import heapq
import math
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class StreamSample(Generic[K, V]):
    """Keeps the items of lowest rank, up to a total size. With random ranks, that is an even sample."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.items: dict[K, V] = {}
        """In the order of arrival."""
        self.cutoff = math.inf
        """An item of this rank or higher is not taken. It is infinite until an item has been left out."""
        self._highest_first: list[tuple[float, int, K, int]] = []
        self._size = self._added = 0

    def add(self, rank: float, key: K, value: V, size: int = 1) -> None:
        """An item whose key is in the sample already is ignored. One item stays, even if it exceeds the capacity."""
        if rank >= self.cutoff or key in self.items:
            return
        self.items[key], self._size, self._added = value, self._size + size, self._added + 1
        heapq.heappush(self._highest_first, (-rank, self._added, key, size))
        while self._size > self.capacity and len(self.items) > 1:
            negated, _, dropped, size = heapq.heappop(self._highest_first)
            del self.items[dropped]
            self._size, self.cutoff = self._size - size, -negated

    def by_rank(self) -> dict[K, V]:
        return {key: self.items[key] for _, _, key, _ in sorted(self._highest_first, reverse=True)}
