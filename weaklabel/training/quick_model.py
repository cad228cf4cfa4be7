"""The default method without its fine-tuning, kept up to date while labels change. A refit takes a few seconds."""

import time
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from weaklabel.lexicon.labeller import Labeller
from weaklabel.model.hardware import choose_device
from weaklabel.model.model import Model
from weaklabel.model.networks.token_network import TokenHead, TokenNetwork
from weaklabel.model.tagger import Tagger
from weaklabel.text.tokens import Tokens
from weaklabel.training.encoders import load_encoder
from weaklabel.training.examples import Examples
from weaklabel.training.loop import fit
from weaklabel.training.methods import mining
from weaklabel.training.methods.coverage import CoverageEstimate, estimate_coverage
from weaklabel.training.methods.prior import mining_round
from weaklabel.training.methods.prior_decoding import matches_as_evidence, wary_of_unlisted
from weaklabel.training.methods.probe import EncodedText, Probe
from weaklabel.training.methods.recipe import RECIPE

_PORTION_TOKENS = 25_000


class _CalibratedOnce(TokenHead):
    """All portions of the text are standardised as the first one was."""

    def calibrate(self, states: Tensor) -> None:
        if not self.mean.any():
            super().calibrate(states)


class QuickModel:
    probe: Probe
    coverage: CoverageEstimate

    def __init__(self, encoder: str, device: str | None = None) -> None:
        torch.manual_seed(0)
        self._network = TokenNetwork(load_encoder(encoder), [])
        self._network.head = _CalibratedOnce(len(self._network.head.mean), [])
        self._network.to(choose_device(device))
        self.states: dict[str, Tensor] = {}
        """Of each sentence that the encoder has read."""
        self._mined: list[mining.RankedName] = []
        self._density: dict[str, float] = {}
        """For each type, the estimated number of mentions per token."""
        self._estimated_on = 0

    def read(self, sentences: Sequence[str], seconds: float) -> None:
        """Encode the sentences that are new, in order, and stop after the portion in which the time runs out."""
        deadline = time.monotonic() + seconds
        unread = [sentence for sentence in sentences if sentence not in self.states]
        portions = np.cumsum(Tokens.of(unread).counts) // _PORTION_TOKENS
        for number in np.unique(portions):
            portion = [unread[row] for row in np.flatnonzero(portions == number)]
            self.states.update(zip(portion, EncodedText.of(self._network, portion).states, strict=True))
            if time.monotonic() > deadline:
                break

    def refit(self, examples: Examples, labeller: Labeller) -> None:
        """One more round of mining, on sentences that have been read."""
        text = EncodedText(Tokens.of(examples.sentences), [self.states[s] for s in examples.sentences], [])
        size, labelled = len(text.tokens), examples.type_counts
        if tuple(self._density) != examples.types or min(size, RECIPE.fold_tokens) > 2 * self._estimated_on:
            mentions = estimate_coverage(text, examples, labeller, RECIPE, lambda _: fit).mentions
            self._density, self._estimated_on = dict(zip(examples.types, mentions / size, strict=True)), size
        self.coverage = CoverageEstimate(labelled, np.maximum(size * np.array([*self._density.values()]), labelled))

        settled = {*examples.rejected, *examples.strings(examples.names)}
        mined = [name for name in self._mined if name.name not in settled and name.type in examples.types]
        result = mining_round(text, examples, mining.with_mined(examples, mined), self.coverage, RECIPE, fit)
        self.probe, self._mined = result.probe, result.names

    def model(self, labeller: Labeller) -> Model:
        """The last probe on its encoder, for text that has not been read."""
        probe = self.probe.tagger
        network = TokenNetwork(self._network.encoder, probe.labels.tags).to(self._network.device)
        network.head.load_state_dict(dict(probe.network.named_parameters()) | dict(self._network.head.named_buffers()))
        tagger = Tagger(network, probe.labels)
        tagger.crf = probe.crf
        decoding = wary_of_unlisted(matches_as_evidence(labeller, RECIPE), probe.labels.types, self.coverage, RECIPE)
        return Model(tagger.eval(), labeller, decoding=decoding)
