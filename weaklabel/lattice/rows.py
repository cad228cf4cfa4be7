"""Laying a batch of documents out as lattice rows, one per sentence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from weaklabel.lattice.columns import ORIGIN, PART, SCHEMA, SPAN, integers, optional_strings, struct_lists
from weaklabel.text.characters import Ints, ranges, slices
from weaklabel.text.corpus import string_array
from weaklabel.text.normalizer import Normalized
from weaklabel.text.sentences import Sentences


@dataclass(frozen=True)
class Marked:
    """Labelled stretches in order, as offsets into the original text of a batch."""

    starts: Ints
    ends: Ints
    labels: pa.Array


@dataclass(frozen=True)
class Origins:
    """For each span, what made it and its canonical name; and the matches in joined spans, with the span of each."""

    sources: pa.Array
    canonicals: Sequence[str]
    parts: Marked
    owners: Ints


def fill(allowed: Ints, starts: Ints, ends: Ints, firsts: Ints, rests: Ints) -> None:
    """Write one value at the first position of each span, and another at the rest."""
    allowed[ranges(starts, ends)] = np.repeat(rests, ends - starts)
    allowed[starts] = firsts


def lattice_rows(
    ids: pa.Array,
    text: Normalized,
    sentences: Sentences,
    spans: Marked,
    origins: Origins,
    allowed: Ints,
    values: Sequence[str],
) -> pa.RecordBatch:
    """`allowed` holds an index into `values` for each normalised position."""
    documents, count = sentences.documents, len(sentences.documents)
    numbers = np.arange(count) - np.searchsorted(documents, documents)
    starts = np.where(numbers == 0, text.original_bounds[documents], text.origin_starts[sentences.starts])
    # An imported span may begin with an invisible character, which then has to move to its sentence.
    following = np.append(spans.starts, len(text.original))[np.searchsorted(spans.ends, starts, side="right")]
    starts = np.minimum(starts, following)
    ends = np.minimum(np.append(starts[1:], len(text.original)), text.original_bounds[documents + 1] - 1)

    owners = np.searchsorted(starts, spans.starts, side="right") - 1
    parts = struct_lists(PART, _placed(origins.parts, starts[owners[origins.owners]]), origins.owners, len(owners))
    fields = [*_placed(spans, starts[owners]), origins.sources, optional_strings(origins.canonicals), parts]
    labels = pa.DictionaryArray.from_arrays(
        integers(np.delete(allowed, text.bounds[1:] - 1), np.int16), string_array(values), safe=False
    )
    columns = [
        ids.take(integers(documents)),
        integers(numbers),
        integers(starts - text.original_bounds[documents]),
        string_array(slices(text.original, starts, ends)),
        string_array(slices(text.string, sentences.starts, sentences.ends)),
        _offset_maps(text, sentences, starts),
        struct_lists(SPAN, fields, owners, count),
        pa.ListArray.from_arrays(integers(np.append(0, np.cumsum(sentences.ends - sentences.starts))), labels),
    ]
    return pa.RecordBatch.from_arrays(columns, schema=SCHEMA)


def _placed(marked: Marked, bases: Ints) -> list[pa.Array]:
    return [integers(marked.starts - bases), integers(marked.ends - bases), marked.labels]


def _offset_maps(text: Normalized, sentences: Sentences, bases: Ints) -> pa.ListArray:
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
