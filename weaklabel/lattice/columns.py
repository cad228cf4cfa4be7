"""The columns of a lattice file, and Arrow arrays made from NumPy ones."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from weaklabel.text.characters import Ints
from weaklabel.text.corpus import string_array

NAME = pa.dictionary(pa.int16(), pa.string())
_PLACE = [("start", pa.int32()), ("end", pa.int32())]
ORIGIN = pa.struct([("at", pa.int32()), *_PLACE])
PART = pa.struct([*_PLACE, ("label", pa.string())])
SPAN = pa.struct([*PART, ("source", pa.string()), ("canonical", pa.string()), ("parts", pa.list_(PART))])

SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("sentence", pa.int32()),
        ("offset", pa.int32()),
        ("text", pa.string()),
        ("normalized", pa.string()),
        ("offset_map", pa.list_(ORIGIN)),
        ("spans", pa.list_(SPAN)),
        ("allowed", pa.list_(NAME)),
    ]
)


def integers(values: Ints, dtype: Any = np.int32) -> pa.Array:
    """`pyarrow.array` would import pandas, which takes longer than a small job."""
    buffer = pa.py_buffer(np.ascontiguousarray(values, dtype))
    return pa.Array.from_buffers(pa.from_numpy_dtype(dtype), len(values), [None, buffer])


def chosen(names: Sequence[str], indices: Ints) -> pa.Array:
    return string_array(names).take(integers(indices))


def optional_strings(strings: Sequence[str]) -> pa.Array:
    """With null for each empty string."""
    _, offsets, data = string_array(strings).buffers()
    filled = np.packbits(np.diff(np.frombuffer(offsets, np.int32)) > 0, bitorder="little")
    return pa.StringArray.from_buffers(len(strings), offsets, data, pa.py_buffer(filled))


def struct_lists(kind: pa.StructType, fields: Sequence[pa.Array], owners: Ints, count: int) -> pa.ListArray:
    """`count` lists of structs. `owners`, in order, says which list each struct goes in."""
    offsets = integers(np.searchsorted(owners, np.arange(count + 1)))
    return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(fields, fields=list(kind)))
