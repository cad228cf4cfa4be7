"""Running the frozen encoder once over the training text, through the cache."""

import hashlib
import json
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from weaklabel.model.hardware import choose_precision, predicts_in_int8
from weaklabel.model.networks.base import similar_lengths
from weaklabel.model.networks.encoder import Encoder, piece_counts
from weaklabel.model.networks.word_pieces import WordPieces
from weaklabel.progress import Progress, log
from weaklabel.training.state_cache import StateCache

_PIECES_PER_FILE = 30_000


@torch.no_grad()
def frozen_states(encoder: Encoder, sentences: Sequence[str], items: Sequence[WordPieces]) -> list[Tensor]:
    """For each sentence, the states of the middle and the top layer side by side, with a row for each word piece."""
    cache, counts = StateCache(_identity(encoder.eval())), piece_counts(items)
    states = dict(cache.read(sentences))
    if states:
        log.info("The cache has the encoder's states for %s of the sentences.", f"{len(states) / len(sentences):.0%}")
    missing = np.array([row for row in range(len(sentences)) if row not in states], np.int64)
    progress = Progress("Encoding the text", int(counts[missing].sum()))
    fresh: list[int] = []
    for batch in similar_lengths(counts[missing], 4096):
        rows = missing[batch].tolist()
        flat = encoder([items[row] for row in rows], (encoder.middle, encoder.depth))[0].to("cpu", torch.bfloat16)
        states.update(zip(rows, flat.split(counts[rows].tolist()), strict=True))
        progress.advance(len(flat))
        fresh += rows
        if len(states) == len(sentences) or counts[fresh].sum() >= _PIECES_PER_FILE:
            cache.write([sentences[row] for row in fresh], [states[row] for row in fresh])
            fresh = []
    return [states[row] for row in range(len(sentences))]


def _identity(encoder: Encoder) -> str:
    """A hash of everything that the states depend on."""
    device = encoder.transformer.device
    arithmetic = [str(choose_precision(device)), predicts_in_int8(device), device.type]
    digest = hashlib.sha256(json.dumps(["word pieces", encoder.settings(), arithmetic]).encode())
    for weights in encoder.parameters():
        digest.update(weights.numpy(force=True).data)
    return digest.hexdigest()[:16]
