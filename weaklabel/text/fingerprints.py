"""Recognising sentences without holding them."""

import hashlib
import re
from collections.abc import Iterable

import numpy as np

from weaklabel.text.characters import Ints


def fingerprints(sentences: Iterable[str]) -> Ints:
    """A 64-bit hash of each."""
    digests = [hashlib.blake2b(sentence.encode(), digest_size=8).digest() for sentence in sentences]
    return np.frombuffer(b"".join(digests), "<i8")


def sentence_hashes(sentences: Iterable[str]) -> Ints:
    """Hashes to store in a model. Digits do not count, so a guess at a number in the text cannot be confirmed."""
    return fingerprints(re.sub(r"\d", "0", sentence.strip().lower()) for sentence in sentences)
