"""The lattice, G and gradient weights of the default method, as tables with a row for each token."""

import numpy as np
import torch
from torch import Tensor

from weaklabel.lattice.labels import LabelSet, opens
from weaklabel.text.characters import CharacterSet, Floats, Ints, lookup, ranges, to_codes
from weaklabel.text.fingerprints import fingerprints
from weaklabel.text.spans import Spans
from weaklabel.text.tokens import Tokens, is_word_character
from weaklabel.training.examples import COMPLETE, Examples
from weaklabel.training.loop import Objective
from weaklabel.training.methods.recipe import Recipe

_is_clause_mark = CharacterSet(lambda character: character in ',。;:!?、《》【】()[]"“”\n')


def build_objective(
    examples: Examples, tokens: Tokens, labels: LabelSet, start_log_g: Floats, recipe: Recipe
) -> Objective:
    """`start_log_g` holds, for each type, log G of an entity that starts at an unlabelled token."""
    allowed, log_g = strict_lattice(examples, tokens, labels), start_weights(examples, tokens, labels, start_log_g)
    rejected = tokens.from_flat(examples.occurrences(examples.rejected))
    rejected = rejected[examples.unknown[examples.at(tokens)[rejected.starts]]]
    log_g[torch.from_numpy(rejected.starts)] = recipe.rejected_log_g * torch.from_numpy(opens(labels.tags))

    # A match is often a piece of a longer name, as 玉米螟 is of 亚洲玉米螟. At a price, it may be read as one.
    names = tokens.from_flat(examples.names[examples.kinds_at(examples.names.starts) != COMPLETE])
    wider, following = allowed.clone(), torch.from_numpy(names.ends[names.ends < len(tokens)])
    wider[torch.from_numpy(ranges(names.starts, names.ends)), 1:] = True
    wider[following, 1:] |= allowed[following, 1:].any(1, keepdim=True)
    log_g += torch.where(wider & ~allowed, recipe.longer_name_log_g, 0)
    return Objective(wider, log_g, _repetition_weights(examples, tokens, rejected, recipe))


def strict_lattice(examples: Examples, tokens: Tokens, labels: LabelSet) -> Tensor:
    """The allowed tags if a labelled name ends where its label does, and no other name holds a clause mark."""
    allowed, codes = examples.allowed_closed(labels, tokens), to_codes(examples.text)
    word = is_word_character(codes)
    marks = _is_clause_mark(codes) & ~(np.roll(word, 1) & np.roll(word, -1))  # 2,4-D holds one.
    allowed[torch.from_numpy((marks & examples.unknown)[examples.at(tokens)]), 1:] = False
    return allowed


def start_weights(examples: Examples, tokens: Tokens, labels: LabelSet, by_type: Floats) -> Tensor:
    """A log G that is `by_type` at each unlabelled start of an entity, and 0 elsewhere."""
    by_tag = (by_type[labels.tag_types] * opens(labels.tags)).astype(np.float32)
    return torch.from_numpy(examples.unknown[examples.at(tokens), None] * by_tag)


def _repetition_weights(examples: Examples, tokens: Tokens, rejected: Spans, recipe: Recipe) -> Tensor:
    """Gradient weights that count names more than mentions.

    Without them, a few frequent names are all that a model learns, and a frequent unlisted name is learnt as O.
    """
    codes = to_codes(examples.lowered).astype(np.int64)
    words = np.flatnonzero(is_word_character(codes[tokens.spans.starts]))
    keys = codes[tokens.spans.starts] << 21 | lookup(codes, tokens.spans.ends)
    keys[words] = fingerprints(tokens.spans[words].strings(examples.lowered))
    weights = np.minimum(recipe.frequent_count / _counts(keys), 1) ** recipe.frequent_exponent
    by_rejection = _counts(rejected.terms) ** recipe.mention_exponent
    weights[ranges(rejected.starts, rejected.ends)] = np.repeat(recipe.rejected_weight * by_rejection, rejected.lengths)
    if names := tokens.from_flat(examples.names):
        by_mention = _counts(fingerprints(examples.strings(examples.names))) ** recipe.mention_exponent
        weights[ranges(names.starts, names.ends)] = np.repeat(by_mention / by_mention.mean(), names.lengths)
    return torch.from_numpy(weights.astype(np.float32))


def _counts(keys: Ints) -> Floats:
    """How often each key occurs among them all."""
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[inverse].astype(float)
