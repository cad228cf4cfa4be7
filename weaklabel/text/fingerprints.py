"""Recognising sentences without holding them."""

import hashlib
from collections.abc import Iterable

import numpy as np

from weaklabel.text.characters import Ints


def fingerprints(sentences: Iterable[str]) -> Ints:
    """A 64-bit hash of each."""
    digests = [hashlib.blake2b(sentence.encode(), digest_size=8).digest() for sentence in sentences]
    return np.frombuffer(b"".join(digests), "<i8")
