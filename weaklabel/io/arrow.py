"""Building Arrow arrays without `pyarrow.array`, which imports pandas and so takes longer than a small job."""

from array import array
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def string_array(strings: Sequence[str]) -> pa.StringArray:
    encoded = list(map(str.encode, strings))
    offsets = array("i", accumulate(map(len, encoded), initial=0))
    return pa.StringArray.from_buffers(len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def integers(values: NDArray[Any], dtype: Any = np.int32) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(values, dtype))
    return pa.Array.from_buffers(pa.from_numpy_dtype(dtype), len(values), [None, buffer])


def optional_floats(values: Sequence[float | None]) -> pa.Array:
    filled = np.packbits(np.array([value is not None for value in values], bool), bitorder="little")
    buffers = [pa.py_buffer(filled), pa.py_buffer(np.array(values, np.float64))]
    return pa.Array.from_buffers(pa.float64(), len(values), buffers)


def optional_strings(strings: Sequence[str]) -> pa.Array:
    """With null for each empty string."""
    _, offsets, data = string_array(strings).buffers()
    filled = np.packbits(np.diff(np.frombuffer(offsets, np.int32)) > 0, bitorder="little")
    return pa.StringArray.from_buffers(len(strings), offsets, data, pa.py_buffer(filled))


def struct_lists(kind: pa.StructType, fields: Sequence[pa.Array], owners: NDArray[Any], count: int) -> pa.ListArray:
    """`count` lists of structs. `owners`, in order, says which list each struct goes in."""
    offsets = integers(np.searchsorted(owners, np.arange(count + 1)))
    return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(fields, fields=list(kind)))
