"""The linear probe: one linear layer on a frozen encoder, under the CRF.

A dictionary misses whole names, and a flexible model learns that exactly those are O. The probe is too small to
memorise a name, so it tags whatever looks like the labelled ones. A fit takes a second or two.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from weaklabel.lattice.labels import LabelSet, opens
from weaklabel.model.networks.token_network import TokenHead, TokenizedSentence, TokenNetwork, token_states
from weaklabel.model.tagger import Tagger
from weaklabel.text.characters import Floats, Ints
from weaklabel.text.positions import end_to_end
from weaklabel.text.spans import Spans
from weaklabel.text.tokens import Tokens
from weaklabel.training.examples import Examples
from weaklabel.training.frozen_states import frozen_states
from weaklabel.training.loop import Fit, Schedule
from weaklabel.training.methods.recipe import Recipe
from weaklabel.training.methods.token_lattice import build_objective

_RAISE, _MOST_RAISES = 0.5, 8


@dataclass(frozen=True)
class EncodedText:
    """Sentences that the frozen encoder has read."""

    tokens: Tokens
    states: Sequence[Tensor]
    """For each sentence, its tokens' standardised states."""
    items: Sequence[TokenizedSentence]
    """For fine-tuning, which need not run the encoder's lower half again."""

    @classmethod
    @torch.no_grad()
    def of(cls, network: TokenNetwork, sentences: Sequence[str]) -> "EncodedText":
        """Also sets the standardisation of the network's head."""
        items = network.prepare(sentences)
        pieces = frozen_states(network.encoder, sentences, [item.pieces for item in items])

        def pooled(rows: Ints) -> Tensor:
            chosen = [items[row] for row in rows]
            firsts = end_to_end(np.array([len(pieces[row]) for row in rows])).starts
            places = [item.pieces.rows + first for item, first in zip(chosen, firsts, strict=True)]
            return token_states(torch.cat([pieces[row] for row in rows]), places, chosen).to(network.device)

        tokens, every = network.tokens(sentences), np.arange(len(items))
        network.head.calibrate(pooled(every[:: len(tokens) // 30_000 + 1]))
        states: list[Tensor] = []
        for rows in np.array_split(every, min(len(tokens) // 5000 + 1, len(every))):
            states += (
                network.head.standardize(pooled(rows)).to("cpu", torch.bfloat16).split(tokens.counts[rows].tolist())
            )
            for row in rows:
                lower = pieces[row][:, : network.encoder.width].clone()
                items[row], pieces[row] = (
                    items[row]._replace(pieces=replace(items[row].pieces, lower_states=lower)),
                    lower,
                )
        return cls(tokens, states, items)

    def first(self, examples: Examples, count: int) -> "tuple[EncodedText, Examples]":
        """The first sentences, up to about this many tokens, and their examples."""
        rows = min(int(np.searchsorted(np.cumsum(self.tokens.counts), count)) + 1, len(self.states))
        first = examples[np.arange(rows)]
        return EncodedText(Tokens.of(first.sentences), self.states[:rows], self.items[:rows]), first


@dataclass(frozen=True)
class Probe:
    """A fitted probe, and its emissions for the text that it was fitted on."""

    tagger: Tagger
    tokens: Tokens
    emissions: Tensor

    def find(self, type_biases: Floats | None = None) -> Spans:
        """What it tags, at flat positions, with these added to the log score of each type's entities."""
        biases = 0 if type_biases is None else self._by_tag(type_biases)
        return self.tokens.to_flat(self.tagger.decode(self.emissions + biases, self.tokens.counts))

    def find_at_least(self, wanted: Floats, labelled: Spans) -> Spans:
        """Raise each type's bias, for good, until it has this many entities other than the `labelled` ones."""
        for _ in range(_MOST_RAISES):
            found = self.find()
            too_few = np.bincount(found.types[labelled.rows_of(found) < 0], minlength=len(wanted)) < np.floor(wanted)
            if not too_few.any():
                return found
            for scores in self.emissions, self.tagger.network.get_parameter("bias").data:
                scores += self._by_tag(_RAISE * too_few)
        return self.find()

    def _by_tag(self, type_biases: Floats) -> Tensor:
        labels = self.tagger.labels
        return torch.from_numpy(type_biases[labels.tag_types] * opens(labels.tags)).float()

    def marginals(self, allowed: Tensor) -> Tensor:
        """Each tag's probability within a lattice."""
        return self.tagger.marginals(torch.where(allowed, self.emissions, -torch.inf), self.tokens.counts)


def fit_probe(text: EncodedText, examples: Examples, log_g: Floats, steps: int, recipe: Recipe, fit: Fit) -> Probe:
    """`log_g` holds, for each type, that of an unlabelled start."""
    tokens, labels = text.tokens, LabelSet(examples.types, "BIES")
    tagger = Tagger(TokenHead(text.states[0].shape[1], labels.tags), labels)
    objective = build_objective(examples, tokens, labels, log_g, recipe)
    batch = min(max(round(recipe.probe_batch_tokens / tokens.counts.mean()), 1), len(examples))
    epochs = steps / math.ceil(len(examples) / batch)
    decay = recipe.probe_decay * max(recipe.full_decay_mentions / max(len(examples.names), 1), 1) ** 0.5
    schedule = Schedule(epochs, batch, recipe.probe_rate, bias_rate=recipe.probe_bias_rate, decay=decay, anneal=True)
    fit(tagger, text.states, tokens.counts, objective, schedule)
    return Probe(tagger, tokens, tagger.emissions(text.states, tokens.counts))
