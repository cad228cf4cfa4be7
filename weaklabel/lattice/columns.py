"""The columns of a lattice file."""

import pyarrow as pa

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
