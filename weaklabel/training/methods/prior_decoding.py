"""How a model of the default method decodes: what matches count for, and how strict it is with other names."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from weaklabel.lexicon.labeller import Labeller
from weaklabel.model.decoding import Decoding
from weaklabel.model.tagger import Tagger
from weaklabel.training.examples import Examples
from weaklabel.training.methods.coverage import CoverageEstimate
from weaklabel.training.methods.probe import EncodedText
from weaklabel.training.methods.recipe import Recipe
from weaklabel.training.run import LABELLED_NAMES


def matches_as_evidence(labeller: Labeller, recipe: Recipe) -> Decoding:
    """The user's lists bind. A list that was made of imported labels only counts as evidence."""
    listed = LABELLED_NAMES not in labeller.dictionary.sources
    return Decoding(recipe.match_bonus, outside_penalty=recipe.outside_penalty, keeps_listed=listed)


def wary_of_unlisted(decoding: Decoding, types: Sequence[str], coverage: CoverageEstimate, recipe: Recipe) -> Decoding:
    """The more of a type the lists cover, the likelier that a name they lack is none."""
    biases = np.log(np.clip(1 - coverage.by_type, recipe.least_missed, recipe.strict_below) / recipe.strict_below)
    scores = np.clip(coverage.by_type - recipe.score_below_coverage, 0, recipe.highest_least_score)
    type_biases, least_scores = (dict(zip(types, values.round(3).tolist(), strict=True)) for values in (biases, scores))
    return replace(decoding, type_biases=type_biases, least_scores=least_scores)


def strict_enough(
    decoding: Decoding, tagger: Tagger, text: EncodedText, sample: Examples, coverage: CoverageEstimate, recipe: Recipe
) -> Decoding:
    """With biases against unlisted names, so that the model finds no more of them than the estimate allows."""
    emissions = tagger.emissions(text.items, text.tokens.counts)
    unlabelled = len(sample.names) * (1 / coverage.overall - 1)
    decoding = wary_of_unlisted(decoding, sample.types, coverage, recipe)
    for bias in recipe.entity_biases:
        decoding = replace(decoding, type_biases={name: min(own, bias) for name, own in decoding.type_biases.items()})
        found = decoding(tagger, emissions.clone(), text.tokens, sample.names, np.zeros(0, np.int64))
        if (~sample.names.touch(found)).sum() <= recipe.most_found * unlabelled:
            break
    return decoding


def soften(tagger: Tagger, decoding: Decoding, temperature: float) -> Decoding:
    """Divide the transitions too, so that the best path stays as it is and only its probabilities change."""
    with torch.no_grad():
        for parameter in tagger.crf.parameters():
            parameter.div_(temperature)
    return replace(decoding, temperature=temperature)
