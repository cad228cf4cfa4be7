"""The default method. `docs/methods.md` explains each step, and `docs/accuracy.md` what it is worth."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np
import torch

from weaklabel.lattice.labels import LabelSet
from weaklabel.lexicon.labeller import Labeller
from weaklabel.model.decoding import Decoding
from weaklabel.model.networks.token_network import TokenNetwork
from weaklabel.model.tagger import Tagger
from weaklabel.text.characters import Floats
from weaklabel.training.encoders import load_encoder
from weaklabel.training.examples import COMPLETE, MATCHED, Examples
from weaklabel.training.loop import Fit, Objective, Schedule
from weaklabel.training.methods import mining
from weaklabel.training.methods.coverage import CoverageEstimate, estimate_coverage
from weaklabel.training.methods.probe import EncodedText, Probe, fit_probe
from weaklabel.training.methods.recipe import RECIPE, Recipe
from weaklabel.training.methods.token_lattice import allowed_tags, repetition_weights, start_log_g
from weaklabel.training.run import TrainingRun


@dataclass(frozen=True)
class MinedLabels:
    examples: Examples
    """With the mined names labelled."""
    names: list[mining.Name]
    probe: Probe
    """The last one fitted."""
    log_g: Floats
    """For each type, that of a start that is still unlabelled."""


def prior(run: TrainingRun, recipe: Recipe = RECIPE) -> Tagger:
    share = mining.labelled_share(run.examples[np.flatnonzero(run.examples.kinds != COMPLETE)])
    at_random = share < recipe.random_below
    # Labels that are missing at random were made one by one, so one mention says nothing against another.
    disputed = run.examples.names[mining.disputed(run.examples) & (not at_random)]
    examples = run.examples.without_names(disputed)
    labels = LabelSet(examples.types, "BIES")
    run.decoding = Decoding(
        recipe.match_bonus,
        tuple(dict.fromkeys(run.examples.strings(disputed))),
        temperature=recipe.temperature,
        keeps_listed=bool((examples.kinds == MATCHED).any()),
    )

    network = TokenNetwork(load_encoder(run.encoder), labels.tags).to(run.device)
    text = EncodedText.of(network, examples.sentences)

    def stage(name: str) -> Fit:
        return partial(run.fit, name)

    if at_random or not examples.unknown.any():
        log_g = np.full(len(labels.types), math.log(max(1 - share, 0.01)))
        probe = fit_probe(text, examples, log_g, recipe.probe_steps, recipe, stage("Linear probe"))
        mined = MinedLabels(examples, [], probe, log_g)
    else:
        coverage = estimate_coverage(text, examples, recipe, stage)
        run.record["coverage"] = dict(zip(labels.types, coverage.by_type.round(2).tolist(), strict=True)) | {
            "all": round(coverage.overall, 2)
        }
        mined = mine_names(text, examples, coverage, run.labeller, recipe, stage)
        run.record["new_names"] = list(map(asdict, mined.names))
    return fine_tune(run, network, text, mined, recipe)


def mine_names(
    text: EncodedText,
    examples: Examples,
    coverage: CoverageEstimate,
    labeller: Labeller,
    recipe: Recipe,
    stage: Callable[[str], Fit],
) -> MinedLabels:
    """Label the names that a probe keeps finding, and fit it again. Each round starts from the original labels."""

    def log_g(labelled: Examples) -> Floats:
        return recipe.g_exponent * np.log(np.maximum(coverage.missing(labelled), recipe.least_missing))

    enriched, names = examples, []
    for number in range(1, recipe.mining_rounds + 1):
        probe = fit_probe(text, enriched, log_g(enriched), recipe.probe_steps, recipe, stage(f"Mining, round {number}"))
        found = probe.find()
        found = mining.rejoin(examples, found) if recipe.rejoin else found
        names = [name for name in mining.mine(examples, found) if name.confidence >= recipe.least_score]
        enriched = mining.with_mined(examples, names, labeller if recipe.relabel else None)
        enriched = mining.with_enclosing(enriched, found) if recipe.enclosing else enriched
    return MinedLabels(enriched, names, probe, log_g(enriched))


def fine_tune(run: TrainingRun, network: TokenNetwork, text: EncodedText, mined: MinedLabels, recipe: Recipe) -> Tagger:
    """Train the encoder's upper half, starting from the probe as the head."""
    examples, tokens, probe = mined.examples, text.tokens, mined.probe.tagger
    tagger = Tagger(network, probe.labels)
    tagger.crf.load_state_dict(probe.crf.state_dict())
    network.head.load_state_dict(dict(probe.network.named_parameters()), strict=False)
    if not recipe.tuning_tokens:
        return tagger
    network.encoder.freeze_lower_half()
    allowed = allowed_tags(examples, tokens, probe.labels)
    log_g = start_log_g(examples, tokens, probe.labels, mined.log_g)
    unknown = torch.from_numpy(examples.unknown[examples.at(tokens), None])
    log_g += recipe.marginal_weight * mined.probe.marginals(allowed).clamp(min=1e-6).log() * unknown
    weights = repetition_weights(examples, tokens, recipe) if recipe.tuning_weights else None
    epochs = min(recipe.tuning_tokens / len(tokens), recipe.tuning_passes)
    batch = max(round(recipe.tuning_batch / tokens.counts.mean()), 1)
    schedule = Schedule(epochs, batch, recipe.head_rate, recipe.encoder_rate, anneal=True)
    run.fit("Fine-tuning", tagger, text.items, tokens.counts, Objective(allowed, log_g, weights), schedule)
    return tagger
