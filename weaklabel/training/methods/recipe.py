"""Every constant of the default method. One set serves all corpora; the accuracy benchmark varies it for ablations."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    sample_tokens: int = 400_000
    """A larger corpus is sampled."""
    random_below: float = 0.75
    """If a labelled name's other mentions are labelled less often than this, labels are missing at random."""

    probe_steps: int = 250
    probe_batch: int = 1500
    probe_rate: float = 1e-3
    probe_bias_rate: float = 2e-2
    probe_decay: float = 40
    mention_exponent: float = -0.5
    frequent_count: float = 5
    frequent_exponent: float = 0.3

    folds: int = 3
    fold_steps: int = 150
    fold_log_g: float = -0.15
    fold_tokens: int = 150_000
    hidden_recall: float = 0.5

    mining_rounds: int = 3
    g_exponent: float = 0.6
    least_missing: float = 0.1
    least_score: float = 0.5
    relabel: bool = True
    rejoin: bool = True
    enclosing: bool = True

    tuning_tokens: int = 120_000
    tuning_passes: float = 4
    tuning_batch: int = 512
    head_rate: float = 3e-4
    encoder_rate: float = 1e-4
    marginal_weight: float = 0.3
    swapped: float = 0.0
    tuning_weights: bool = False

    match_bonus: float = 3.0
    temperature: float = 1.0


RECIPE = Recipe()
