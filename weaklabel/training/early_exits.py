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


@torch.no_grad()
def fit_exits(tagger: Tagger, network: TokenNetwork, examples: Examples, recipe: Recipe) -> None:
    """Give `network`, which is the tagger's, its exits. With little text a gate would not know the names to keep."""
    encoder, counts = network.encoder, network.tokens(examples.sentences).counts
    if counts.sum() < recipe.exit_tokens or not isinstance(encoder.transformer, Bert):
        return
    states, types, folds = _read(
        tagger.eval(), network, examples[_sample(examples, counts, recipe.exit_tokens)], recipe
    )
    exits = []
    for layer, margin in recipe.exits:
        if layer < encoder.depth:
            exits.append(EarlyExit(layer, margin, min(recipe.exit_rank, encoder.width), encoder.width, encoder.depth))
            exits[-1].gate[0] = _gate(states[:, layer], types, folds, recipe)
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


_SENTENCES_PER_TYPE = 20


def _read(tagger: Tagger, network: TokenNetwork, sample: Examples, recipe: Recipe) -> tuple[Tensor, Tensor, Tensor]:
    """For each word piece: its state in every layer, the type of entity that it may be in or -1, and one of two folds."""
    encoder, items = network.encoder, network.prepare(sample.sentences)
    counts = network.tokens(sample.sentences).counts
    parts = []
    for batch in similar_lengths(counts, 4096):
        chosen = [items[row] for row in batch]
        states, rows = encoder([item.pieces for item in chosen], range(encoder.depth + 1))
        states = states.unflatten(1, (-1, encoder.width))
        emissions = network.emissions(states[:, list(network.layers)].flatten(1), rows, chosen).cpu()
        marginals = tagger.crf.marginals(emissions / recipe.temperature, torch.from_numpy(counts[batch]))
        likeliest = torch.from_numpy(tagger.labels.tag_types[1:])[marginals[..., 1:].argmax(-1)]
        token_types = torch.where(marginals[..., 0] < 1 - recipe.exit_entity_chance, likeliest, -1)
        types, folds = torch.full((len(states),), -1), torch.zeros(len(states), dtype=torch.long)
        for row, places, item, own in zip(batch, rows, chosen, token_types, strict=True):
            types[places[item.characters]] = own[: len(item.token_lengths)].repeat_interleave(
                torch.from_numpy(item.token_lengths)
            )
            folds[places] = int(row % 2)
        parts.append((states.to("cpu", torch.float32), types, folds))
    states, types, folds = map(torch.cat, zip(*parts, strict=True))
    return states, types, folds


def _gate(states: Tensor, types: Tensor, folds: Tensor, recipe: Recipe) -> Tensor:
    """The mean of a logistic regression on each fold, with a bias that keeps nearly every piece of each type."""
    mean, scale = states.mean(0), 1 / (states.std(0) + 0.01)
    inputs, held_out, fitted = (states - mean) * scale, torch.empty(len(states)), []
    for fold in folds == 0, folds == 1:
        fitted.append(_logistic_regression(inputs[fold], (types[fold] >= 0).float(), recipe.exit_decay))
        held_out[~fold] = (inputs @ fitted[-1][:-1] + fitted[-1][-1])[~fold]
    lowest = [held_out[types == number].quantile(recipe.exit_misses) for number in types[types >= 0].unique()]
    threshold = min([recipe.exit_highest_logit, *map(float, lowest)])
    print("threshold", [round(float(x), 1) for x in lowest], round(float((held_out > threshold).float().mean()), 2))
    gate = torch.stack(fitted).mean(0)
    return torch.cat([weight := gate[:-1] * scale, gate[-1:] - weight @ mean - threshold])


def _logistic_regression(inputs: Tensor, targets: Tensor, decay: float) -> Tensor:
    """The weights, and then the bias."""
    fitted = torch.zeros(inputs.shape[1] + 1, requires_grad=True)
    optimizer = torch.optim.LBFGS([fitted], max_iter=25, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = functional.binary_cross_entropy_with_logits(inputs @ fitted[:-1] + fitted[-1], targets)
        (value := value + decay * fitted[:-1].square().sum()).backward()
        return value

    optimizer.step(loss)
    return fitted.detach()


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
