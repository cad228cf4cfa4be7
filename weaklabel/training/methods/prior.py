"""The default method. `docs/methods.md` explains each step, and `docs/accuracy.md` what it reaches."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from weaklabel.lattice.labels import LabelSet
from weaklabel.model.networks.bilstm import BILSTM
from weaklabel.model.networks.token_network import TokenNetwork
from weaklabel.model.tagger import Tagger
from weaklabel.progress import log
from weaklabel.text.characters import Floats
from weaklabel.training.augmentation import augmented, batch_size
from weaklabel.training.encoders import load_encoder
from weaklabel.training.examples import COMPLETE, Examples
from weaklabel.training.loop import Fit, Objective, Schedule
from weaklabel.training.methods import mining
from weaklabel.training.methods.coverage import CoverageEstimate, estimate_coverage
from weaklabel.training.methods.mining import RankedName
from weaklabel.training.methods.prior_decoding import matches_as_evidence, soften, strict_enough
from weaklabel.training.methods.probe import EncodedText, Probe, fit_probe
from weaklabel.training.methods.recipe import RECIPE, Recipe
from weaklabel.training.methods.token_lattice import build_objective, start_weights, strict_lattice
from weaklabel.training.run import TrainingRun


class CheckedLabels(NamedTuple):
    examples: Examples
    missing_at_random: float | None
    """The share of mentions that the labels miss at random, or None if they miss whole names."""
    distrusted: tuple[str, ...]
    """Listed terms that the completely labelled sentences contradict. `examples` no longer labels them."""


@dataclass(frozen=True)
class MinedLabels:
    examples: Examples
    """With the mined names labelled."""
    names: list[RankedName]
    probe: Probe
    """The last one fitted."""
    log_g: Floats
    """For each type, that of an entity that starts at a token that is still unlabelled."""


def prior(run: TrainingRun, recipe: Recipe = RECIPE) -> Tagger:
    examples, missing_at_random, distrusted = _checked_labels(run, recipe)
    recipe = recipe if missing_at_random is None else recipe.for_random_labels()
    run.decoding = replace(matches_as_evidence(run.labeller, recipe), distrusted=distrusted)
    if run.encoder == BILSTM:
        return _train_bilstm(run, examples, missing_at_random, recipe)
    network = TokenNetwork(load_encoder(run.encoder), LabelSet(examples.types, "BIES").tags).to(run.device)
    text = EncodedText.of(network, examples.sentences)

    def stage(name: str) -> Fit:
        return partial(run.fit, name)

    if missing_at_random is not None:
        log_g = np.full(len(examples.types), math.log(missing_at_random))
        probe = fit_probe(text, examples, log_g, recipe.probe_steps, recipe, stage("Linear probe"))
        mined = MinedLabels(examples, [], probe, log_g)
        tagger = fine_tune(run, network, text, mined, recipe.tuning_tokens, recipe)
    else:
        coverage = estimate_coverage(text, examples, run.labeller, recipe, stage)
        mined = mine_names(text, examples, coverage, recipe, stage)
        _record(run, examples, coverage, mined)
        tagger = fine_tune(run, network, text, mined, round(recipe.tuning_tokens * (1 - coverage.overall / 2)), recipe)
        sample = text.first(examples, recipe.check_tokens)
        run.decoding = strict_enough(run.decoding, tagger, *sample, coverage, recipe)
    run.decoding = soften(tagger, run.decoding, recipe.temperature)
    return tagger


def mine_names(
    text: EncodedText, examples: Examples, coverage: CoverageEstimate, recipe: Recipe, stage: Callable[[str], Fit]
) -> MinedLabels:
    """Label the names that a probe keeps finding, and fit it again. Each round starts from the original labels."""
    enriched = examples
    for number in range(1, recipe.mining_rounds + 1):
        mined = mining_round(text, examples, enriched, coverage, recipe, stage(f"Mining, round {number}"))
        enriched = mined.examples
    return mined


def mining_round(
    text: EncodedText, examples: Examples, enriched: Examples, coverage: CoverageEstimate, recipe: Recipe, fit: Fit
) -> MinedLabels:
    """Fit a probe on `enriched`, which is `examples` with the names mined so far, and mine afresh with it."""

    def log_g(labelled: Examples) -> Floats:
        return recipe.g_exponent * np.log(np.maximum(coverage.missing(labelled), recipe.least_missing))

    probe = fit_probe(text, enriched, log_g(enriched), recipe.probe_steps, recipe, fit)
    wanted = recipe.least_found * (coverage.mentions - coverage.labelled) * (coverage.labelled < recipe.few_mentions)
    found = probe.find_at_least(wanted, examples.names)
    found = mining.rejoin(examples, found) if recipe.rejoin else found
    names = [name for name in mining.mine(examples, found) if name.confidence >= recipe.least_confidence]
    enriched = mining.with_enclosing(mining.with_mined(examples, names), found)
    return MinedLabels(enriched, names, probe, log_g(enriched))


def fine_tune(
    run: TrainingRun, network: TokenNetwork, text: EncodedText, mined: MinedLabels, budget: int, recipe: Recipe
) -> Tagger:
    """Train the encoder's upper half on `budget` tokens, with the probe as the first head."""
    examples, tokens, probe = mined.examples, text.tokens, mined.probe.tagger
    tagger = Tagger(network, probe.labels)
    tagger.crf.load_state_dict(probe.crf.state_dict())
    network.head.load_state_dict(dict(probe.network.named_parameters()), strict=False)
    if not budget or (examples.unknown.any() and len(examples.names) < recipe.few_mentions):
        return tagger
    network.encoder.freeze_lower_half()
    weighting = replace(recipe, frequent_exponent=recipe.tuning_frequent_exponent)
    objective = build_objective(examples, tokens, probe.labels, mined.log_g, weighting)
    log_marginals = mined.probe.marginals(strict_lattice(examples, tokens, probe.labels)).clamp(min=1e-6).log()
    unknown = torch.from_numpy(examples.unknown[examples.at(tokens), None])
    objective.add_log_g(recipe.marginal_weight * log_marginals * unknown)
    epochs = min(budget / len(tokens), recipe.tuning_passes)
    batch = batch_size(tokens.counts, recipe.tuning_batch_tokens, epochs)
    schedule = Schedule(epochs, batch, recipe.head_rate, recipe.encoder_rate, anneal=True, rows=examples.one_pass())
    run.fit("Fine-tuning", tagger, text.items, tokens.counts, objective, schedule)
    return tagger


def _checked_labels(run: TrainingRun, recipe: Recipe) -> CheckedLabels:
    share = mining.labelled_share(run.examples[np.flatnonzero(run.examples.kinds != COMPLETE)])
    at_random = share < recipe.random_below
    # Labels that are missing at random were made one by one, so one mention says nothing against another.
    disputed = run.examples.names[mining.disputed(run.examples) & (not at_random)]
    examples = replace(run.examples.without_names(disputed), rejected=run.labeller.dictionary.rejected_terms)
    distrusted = tuple(dict.fromkeys(run.examples.strings(disputed)))
    if not examples.unknown.any():
        log.info("The labels are complete.")
        return CheckedLabels(examples, 1.0, distrusted)
    if at_random:
        log.info("The labels miss about %.0f%% of the mentions, at random.", 100 * (1 - share))
    return CheckedLabels(examples, 1 - share if at_random else None, distrusted)


def _record(run: TrainingRun, examples: Examples, coverage: CoverageEstimate, mined: MinedLabels) -> None:
    by_type = dict(zip(examples.types, coverage.by_type.round(2).tolist(), strict=True))
    shown = ", ".join(f"{name} {share:.0%}" for name, share in by_type.items())
    log.info("The labels seem to cover %.0f%% of the text's mentions (%s).", 100 * coverage.overall, shown)
    # Names are mined in lower case, and reported as the text first has them.
    mentions = mined.examples.names[np.arange(len(mined.examples.names))[::-1]]
    written = dict(zip(mined.examples.strings(mentions), mentions.strings(examples.text), strict=True))
    names = [replace(name, name=written[name.name]) for name in mining.ranked(mined.names) if name.name in written]
    some = f", such as {', '.join(name.name for name in names[:8])}" if names else ""
    log.info("Added %s names that recur%s.", f"{len(names):,}", some)
    run.record["coverage"] = by_type | {"all": round(coverage.overall, 2)}
    run.record["new_names"] = list(map(asdict, names))
    run.record["doubted_names"] = list(map(asdict, mining.doubt(examples, mined.probe.find())))


def _train_bilstm(run: TrainingRun, examples: Examples, missing_at_random: float | None, recipe: Recipe) -> Tagger:
    labels = LabelSet(examples.types, "BIES")
    tagger = run.new_tagger(labels)
    text = augmented(
        examples, run.labeller, recipe.bilstm_tokens, recipe.bilstm_passes, recipe.bilstm_swapped, run.seed
    )
    tokens = tagger.network.tokens(text.sentences)
    start = recipe.bilstm_log_g if missing_at_random is None else math.log(missing_at_random)
    log_g = start_weights(text, tokens, labels, np.full(len(labels.types), start))
    log_g[:, 1:] += recipe.bilstm_length_log_g * torch.from_numpy(text.unknown)[:, None]
    schedule = Schedule(1, batch_size(tokens.counts), recipe.bilstm_rate, anneal=True)
    objective = Objective(strict_lattice(text, tokens, labels), log_g)
    run.fit("Training", tagger, tagger.network.prepare(text.sentences), tokens.counts, objective, schedule)
    biases = dict.fromkeys(labels.types, recipe.bilstm_entity_bias)
    run.decoding = replace(run.decoding, type_biases=biases, temperature=recipe.bilstm_temperature)
    return tagger
