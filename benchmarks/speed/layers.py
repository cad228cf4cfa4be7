"""The Partial-CRF, Viterbi and an epoch of the paper's BiLSTM, beside pytorch-crf and pytorch-partial-crf."""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import Any

import numpy as np
import pytorch_partial_crf
import torch
import torchcrf
from inputs import Inputs
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from weaklabel import PartialCRF
from weaklabel.lattice.labels import LabelSet
from weaklabel.model.networks.bilstm import WordNetwork
from weaklabel.model.tagger import Tagger
from weaklabel.training.loop import Batch, Objective, Schedule, fit

HEADINGS = "Work", "weaklabel", "Peer", "Its time", "Ratio"
_SENTENCES = 2000


def rows(inputs: Inputs) -> Iterator[Sequence[object]]:
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    for shape in (20, 60, 9), (64, 100, 17):
        yield from _crf_rows(*shape)
    ours, theirs = (_epoch(inputs.lines[:_SENTENCES], packed) for packed in (False, True))
    peer = "packed, with pytorch-partial-crf"
    yield f"BiLSTM epoch, {_SENTENCES:,} sentences", f"{ours:.1f} s", peer, f"{theirs:.1f} s", f"{theirs / ours:.1f}x"


def _crf_rows(batch: int, length: int, tags: int) -> Iterator[Sequence[object]]:
    """pytorch-crf takes complete labels only, so its loss is less work than the other two."""
    crf = PartialCRF(LabelSet(tuple(f"T{number}" for number in range(tags // 2))).tags)
    plain, partial = torchcrf.CRF(tags, batch_first=True), pytorch_partial_crf.PartialCRF(tags)
    emissions, lengths = torch.randn(batch, length, tags, requires_grad=True), torch.full((batch,), length)
    labels, mask = crf.decode(torch.randn_like(emissions), lengths), torch.ones(batch, length, dtype=torch.bool)
    unknown = torch.rand(batch, length) < 0.8
    allowed, known = nn.functional.one_hot(labels, tags).bool() | unknown[..., None], labels.masked_fill(unknown, -1)

    ours = _milliseconds(lambda: crf(emissions, lengths, allowed).sum().backward())
    theirs, peer = min(
        (_milliseconds(lambda: plain(emissions, labels, mask).backward()), "pytorch-crf"),
        (_milliseconds(lambda: partial(emissions, known, mask).backward()), "pytorch-partial-crf"),
    )
    size = f"{batch} x {length} x {tags}"
    yield f"Loss and gradient, {size}", f"{ours:.2f} ms", peer, f"{theirs:.1f} ms", f"{theirs / ours:.1f}x"
    scores = emissions.detach()
    with torch.no_grad():
        ours = _milliseconds(lambda: crf.decode(scores, lengths))
        theirs = _milliseconds(lambda: plain.decode(scores, mask))
    yield f"Viterbi, {size}", f"{ours:.2f} ms", "pytorch-crf", f"{theirs:.1f} ms", f"{theirs / ours:.1f}x"


def _milliseconds(work: Callable[[], object]) -> float:
    """The median of a second's calls, after a first one."""
    work()
    times: list[float] = []
    while sum(times) < 1:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return 1000 * median(times)


class _Packed(nn.LSTM):
    def forward(self, inputs: Any, lengths: Any = None) -> Any:
        return pad_packed_sequence(super().forward(pack_padded_sequence(inputs, lengths, True, False))[0], True)[0]


class _PeerLoss(Objective):
    def __init__(self, allowed: Tensor) -> None:
        super().__init__(allowed)
        self.crf = pytorch_partial_crf.PartialCRF(allowed.shape[1])
        self.labels = torch.where(allowed.all(1), -1, allowed.byte().argmax(1))

    def forward(self, tagger: Tagger, emissions: Tensor, batch: Batch) -> Tensor:
        mask = torch.arange(emissions.shape[1]) < batch.lengths[:, None]
        return self.crf(emissions, self.labels[batch.positions], mask)


def _epoch(sentences: list[str], packed: bool) -> float:
    """Both go through weaklabel's loop, so the peer too gets batches of similar lengths and a fused optimiser."""
    labels = LabelSet(("DISEASE", "PEST", "PESTICIDE", "PLANT"))
    network: Any = WordNetwork.for_text(sentences, labels.tags)
    if packed:
        network.character_lstm, network.token_lstm = (_Packed(*n, bidirectional=True) for n in [(100, 50), (200, 128)])
        network.dropout = nn.Dropout(0.5)
    items, lengths = network.prepare(sentences), np.array(list(map(len, sentences)))
    allowed = (torch.rand(int(lengths.sum()), 1) < 0.8).repeat(1, len(labels))
    allowed[:, 0] = True
    job = Tagger(network, labels), items, lengths, (_PeerLoss if packed else Objective)(allowed)
    fit(*job, Schedule(0.03))
    started = time.perf_counter()
    fit(*job, Schedule(1))
    return time.perf_counter() - started
