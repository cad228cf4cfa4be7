"""Fitting a trained network's early exits to its own output, on a sample of its training text."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from weaklabel.model.networks.base import similar_lengths
from weaklabel.model.networks.bert import Bert
from weaklabel.model.networks.early_exit import EarlyExit
from weaklabel.model.networks.token_network import TokenNetwork
from weaklabel.model.tagger import Tagger
from weaklabel.text.characters import Ints
from weaklabel.training.examples import Examples
from weaklabel.training.methods.recipe import Recipe

_SENTENCES_PER_TYPE = 20
_FOLD_PIECES = 256
"""The two folds take turns in runs of this many word pieces."""


@torch.no_grad()
def fit_exits(tagger: Tagger, network: TokenNetwork, examples: Examples, recipe: Recipe) -> None:
    """Give `network`, which is the tagger's, its exits. From little text a gate would not learn what to keep."""
    encoder, counts = network.encoder, network.tokens(examples.sentences).counts
    if counts.sum() < recipe.exit_tokens or not isinstance(encoder.transformer, Bert):
        return
    sample = examples[_sample(examples, counts, recipe.exit_tokens)]
    states, types = _states_and_types(tagger.eval(), network, sample.sentences, recipe)
    exits = []
    for layer, margin, threshold in recipe.exits:
        if layer >= encoder.depth:
            break
        gate, kept = _fit_gate(states[:, layer], types, margin, threshold, recipe)
        if kept > recipe.exit_most_kept:
            break
        exits.append(EarlyExit(layer, margin, min(recipe.exit_rank, encoder.width), encoder.width, encoder.depth))
        exits[-1].gate[:] = gate
        _fit_estimates(exits[-1], states[types < 0, layer:])
    encoder.set_exits(exits)


def _sample(examples: Examples, counts: Ints, tokens: int) -> Ints:
    """Random sentences of about this many tokens, among them some for each type, however rare it is."""
    ranks = np.random.default_rng(0).random(len(examples))
    holders = np.searchsorted(examples.starts, examples.names.starts, side="right") - 1
    for number in range(len(examples.types)):
        rows = np.unique(holders[examples.names.types == number])
        ranks[rows[np.argsort(ranks[rows])[:_SENTENCES_PER_TYPE]]] -= 1
    order = np.argsort(ranks)
    return order[: np.searchsorted(np.cumsum(counts[order]), tokens) + 1]


def _states_and_types(
    tagger: Tagger, network: TokenNetwork, sentences: list[str], recipe: Recipe
) -> tuple[Tensor, Tensor]:
    """For each word piece, its state in every layer, and the type of the entity that it may be in or else -1."""
    encoder, items, counts = network.encoder, network.prepare(sentences), network.tokens(sentences).counts
    all_states, all_types = [], []
    for batch in similar_lengths(counts, 4096):
        chosen = [items[row] for row in batch]
        states, rows = encoder([item.pieces for item in chosen], range(encoder.depth + 1))
        states = states.unflatten(1, (-1, encoder.width))
        emissions = network.emissions(states[:, list(network.layers)].flatten(1), rows, chosen).cpu()
        marginals = tagger.crf.marginals(emissions / recipe.temperature, torch.from_numpy(counts[batch])).numpy()
        likeliest = tagger.labels.tag_types[1:][marginals[..., 1:].argmax(-1)]
        token_types = np.where(1 - marginals[..., 0] > recipe.exit_entity_chance, likeliest, -1)
        types = np.full(len(states), -1)
        for places, item, own in zip(rows, chosen, token_types, strict=True):
            types[places[item.characters]] = own[: len(item.token_lengths)].repeat(item.token_lengths)
        all_states.append(states.to("cpu", torch.float32))
        all_types.append(torch.from_numpy(types))
    return torch.cat(all_states), torch.cat(all_types)


def _fit_gate(states: Tensor, types: Tensor, margin: int, threshold: float, recipe: Recipe) -> tuple[Tensor, float]:
    """The mean of a logistic regression on each of two folds, and the share of held-out pieces that it keeps.

    The threshold is lowered if it would lose too many held-out pieces of some type.
    """
    mean, scale = states.mean(0), 1 / (states.std(0) + 0.01)
    inputs, targets = (states - mean) * scale, (types >= 0).float().expand(2, -1)
    in_fold = torch.arange(len(states)) // _FOLD_PIECES % 2 == torch.arange(2)[:, None]
    weights, biases = torch.zeros(2, 3, states.shape[1], requires_grad=True), torch.zeros(2, 1, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights, biases], max_iter=25, line_search_fn="strong_wolfe")

    def scores() -> Tensor:
        own, for_next, for_previous = (weights @ inputs.T).unbind(1)
        return own + for_next.roll(1, 1) + for_previous.roll(-1, 1) + biases

    def loss() -> Tensor:
        optimizer.zero_grad()
        errors = functional.binary_cross_entropy_with_logits(scores()[in_fold], targets[in_fold])
        (value := errors + recipe.exit_decay * weights.square().sum()).backward()
        return value

    optimizer.step(loss)
    held_out = functional.max_pool1d((scores() * ~in_fold).sum(0, keepdim=True), 2 * margin + 1, 1, margin)[0]
    lowest = (held_out[types == number].quantile(recipe.exit_misses).item() for number in types[types >= 0].unique())
    threshold = min([threshold, *lowest])
    slopes = weights.mean(0) * scale
    gate = torch.cat([slopes, -slopes @ mean[:, None]], 1)
    gate[0, -1] += biases.mean() - threshold
    return gate, (held_out > threshold).float().mean().item()


def _fit_estimates(early_exit: EarlyExit, states: Tensor) -> None:
    """Least squares from the principal components of `states[:, 0]` to the states in the layers above."""
    means = states.mean(0)
    centred = states[:, 0] - means[0]
    variances, directions = torch.linalg.eigh(centred.T @ centred / len(centred))
    # Scaled to unit variance, the components are uncorrelated, and all keep their precision in 8 bits.
    projection = (directions / (variances.clamp(min=0) + 1e-3 * variances.mean()).sqrt())[:, -early_exit.rank :]
    early_exit.projection[:] = torch.cat([projection, -means[:1] @ projection]).T
    slopes = (centred @ projection).T @ states[:, 1:].flatten(1) / len(centred)
    early_exit.estimates[:] = torch.cat([slopes.T.unflatten(0, means[1:].shape), means[1:, :, None]], -1)
