"""Reading and writing Parquet files with checksums."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

Batches = Iterable[pa.RecordBatch]


def read_batches(paths: Iterable[Path], columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
    """Stream the rows of Parquet files in order, and raise on any damage."""
    for path in paths:
        with path.open("rb") as stream:
            file = open_parquet(stream)
            missing = file.metadata.num_rows
            # One row group at a time: each has dictionaries of its own.
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(20_000, [group], columns):
                    batch.validate(full=True)
                    missing -= len(batch)
                    yield batch
            if missing:  # A page's own header has no checksum, and Arrow skips a page of an unknown kind.
                raise ValueError(f"{path} has other rows than its footer counts")


def open_parquet(stream: Any) -> pq.ParquetFile:
    return pq.ParquetFile(stream, page_checksum_verification=True, thrift_string_size_limit=2**31 - 1)


def is_damaged_parquet(path: Path) -> bool:
    """Whether a file starts as Parquet does, and cannot be read to its end."""
    with path.open("rb") as stream:
        return stream.read(4) == b"PAR1" and not is_whole_parquet(path)


def is_whole_parquet(path: Path) -> bool:
    try:
        deque(read_batches([path]), 0)
    except (OSError, ValueError, pa.ArrowException):
        return False
    return True


def write_parquet(path: Path, batches: Batches, schema: pa.Schema, repetitive: list[str], small: bool = True) -> None:
    """`repetitive` names the columns that have few distinct values. Unless `small`, only those are compressed."""
    options = {"use_dictionary": repetitive, "write_statistics": False, "write_page_checksum": True}
    compression = "zstd" if small else dict.fromkeys(["id", *repetitive], "snappy")
    with (
        path.open("wb") as file,
        pq.ParquetWriter(file, schema, compression=compression, **options) as writer,
        ThreadPoolExecutor(1) as thread,  # Arrow writes one batch while the next is being made.
    ):
        writing = None
        for batch in batches:
            if writing:
                writing.result()
            writing = thread.submit(writer.write_batch, batch)
        if writing:
            writing.result()
