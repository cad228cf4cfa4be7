"""Counting the lattices that a command writes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from weaklabel.progress import Progress


@dataclass
class LatticeSummary:
    """What was written."""

    path: Path
    documents: int = 0
    sentences: int = 0
    entities: Counter[str] = field(default_factory=Counter)

    def counting(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Pass lattice rows on, and add them to the counts."""
        progress = Progress("Writing lattices", unit="sentences")
        for batch in batches:
            self.documents += int((np.from_dlpack(batch["sentence"]) == 0).sum())
            self.sentences += len(batch)
            for row in batch["spans"].flatten().field("label").value_counts().to_pylist():
                self.entities[row["values"]] += row["counts"]
            progress.advance(len(batch))
            yield batch

    def __str__(self) -> str:
        counts = ", ".join(f"{name} {count:,}" for name, count in self.entities.most_common())
        found = f"{self.entities.total():,} entities ({counts})" if counts else "no entities"
        return f"Wrote {self.path}: {self.documents:,} documents, {self.sentences:,} sentences, {found}."
