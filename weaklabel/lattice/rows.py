"""Laying a batch of documents out as lattice rows, one per sentence."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from weaklabel.io.arrow import integers, optional_strings, string_array, struct_lists
from weaklabel.lattice.columns import ORIGIN, PART, SCHEMA, SPAN
from weaklabel.text.characters import Ints, ranges, slices
from weaklabel.text.normalizer import Normalized
from weaklabel.text.spans import Spans


def fill(allowed: Ints, starts: Ints, ends: Ints, firsts: Ints, rests: Ints) -> None:
    """Write one value at the first position of each span, and another at the rest."""
    allowed[ranges(starts, ends)] = np.repeat(rests, ends - starts)
    allowed[starts] = firsts


def lattice_rows(
    ids: pa.Array,
    text: Normalized,
    sentences: Spans,
    spans: Spans,
    parts: Spans,
    allowed: Ints,
    *,
    types: Sequence[str],
    sources: Sequence[str],
    values: Sequence[str],
) -> pa.RecordBatch:
    """`spans`, and the matches that are `parts` of them, are at original positions.

    `allowed` holds an index into `values` for each normalised position.
    """
    documents, count = text.document_at(sentences.starts), len(sentences)
    numbers = np.arange(count) - np.searchsorted(documents, documents)
    starts = np.where(numbers == 0, text.original_bounds[documents], text.origin_starts[sentences.starts])
    # An imported span may begin with an invisible character, which then has to move to its sentence.
    following = np.append(spans.starts, len(text.original))[np.searchsorted(spans.ends, starts, side="right")]
    starts = np.minimum(starts, following)
    ends = np.minimum(np.append(starts[1:], len(text.original)), text.original_bounds[documents + 1] - 1)

    owners = np.searchsorted(starts, spans.starts, side="right") - 1
    wholes = spans.holding(parts.starts)
    fields = [
        *_columns(spans.shifted(-starts[owners]), types),
        string_array(sources).take(integers(spans.sources)),
        optional_strings(spans.canonicals.tolist()),
        struct_lists(PART, _columns(parts.shifted(-starts[owners[wholes]]), types), wholes, len(spans)),
    ]
    labels = pa.DictionaryArray.from_arrays(
        integers(np.delete(allowed, text.bounds[1:] - 1), np.int16), string_array(values), safe=False
    )
    columns = [
        ids.take(integers(documents)),
        integers(numbers),
        integers(starts - text.original_bounds[documents]),
        string_array(slices(text.original, starts, ends)),
        string_array(sentences.strings(text.string)),
        _offset_maps(text, sentences, starts),
        struct_lists(SPAN, fields, owners, count),
        pa.ListArray.from_arrays(integers(np.append(0, np.cumsum(sentences.lengths))), labels),
    ]
    return pa.RecordBatch.from_arrays(columns, schema=SCHEMA)


def _columns(spans: Spans, types: Sequence[str]) -> list[pa.Array]:
    return [integers(spans.starts), integers(spans.ends), string_array(types).take(integers(spans.types))]


def _offset_maps(text: Normalized, sentences: Spans, bases: Ints) -> pa.ListArray:
    """Only the characters that do not stand for the one original character after that of their predecessor."""
    expected = np.roll(text.origin_ends, 1)
    expected[sentences.starts] = bases
    listed = (text.origin_starts != expected) | (text.origin_ends != expected + 1)
    listed[text.bounds[1:] - 1] = False
    positions = np.flatnonzero(listed)
    owners = sentences.holding(positions)
    fields = [
        positions - sentences.starts[owners],
        text.origin_starts[positions] - bases[owners],
        text.origin_ends[positions] - bases[owners],
    ]
    return struct_lists(ORIGIN, list(map(integers, fields)), owners, len(bases))
