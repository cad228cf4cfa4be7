"""Every constant of the default method. One set serves all corpora, and the accuracy benchmark varies it."""

from dataclasses import dataclass, replace

NEVER = -100.0
"""The log G of a reading that is ruled out."""


@dataclass(frozen=True)
class Recipe:
    sample_tokens: int = 400_000
    """A larger corpus is sampled."""
    random_below: float = 0.75
    """If a labelled name's other mentions are labelled less often than this, labels are missing at random."""

    few_mentions: int = 300
    """So few labelled mentions can be memorised. Fine-tuning on them would only teach that all other names are O."""

    # The lattice and the gradient weights.
    longer_name_log_g: float = -2.0
    """For each tag that reads a match as part of a longer name, or as another type."""
    rejected_log_g: float = -5.0
    """For an entity that starts where a rejected string does."""
    rejected_weight: float = 10.0
    """A rejected string weighs this times its count to `mention_exponent`. No other near miss is sure."""
    mention_exponent: float = -0.5
    """A labelled mention weighs its name's count to this power."""
    frequent_count: float = 5
    frequent_exponent: float = 0.5
    """An unlabelled token that occurs more than `frequent_count` times weighs that ratio to this power."""

    # The linear probe.
    probe_steps: int = 250
    probe_batch_tokens: int = 1500
    probe_rate: float = 1e-3
    probe_bias_rate: float = 2e-2
    probe_decay: float = 30
    full_decay_mentions: int = 2500
    """With fewer labelled mentions, the weight decay grows, by the square root of the shortfall."""

    # The estimate of coverage.
    folds: int = 3
    fold_tokens: int = 150_000
    fold_steps: int = 150
    fold_log_g: float = -0.15
    fold_biases: tuple[float, ...] = (-2, -1, 0, 1, 2, 3, 4)
    least_hidden_recall: float = 0.35
    """A bias at which the probe finds fewer of the hidden mentions than this says too little."""

    # Mining.
    mining_rounds: int = 5
    g_exponent: float = 0.55
    least_missing: float = 0.1
    """G at an unlabelled start is the share of mentions still missing, but at least this, to `g_exponent`."""
    least_found: float = 0.5
    """The bias of a type with few mentions is raised until the probe finds this share of the unlabelled ones."""
    least_confidence: float = 0.4
    rejoin: bool = True

    # Fine-tuning.
    tuning_tokens: int = 180_000
    """Less half of the share that the labels cover: the more that is, the less there is to learn."""
    tuning_passes: float = 4
    tuning_batch_tokens: int = 512
    head_rate: float = 3e-4
    encoder_rate: float = 1e-4
    tuning_frequent_exponent: float = 0.15
    """In place of `frequent_exponent`. Mining has labelled most frequent names by now."""
    marginal_weight: float = 0.4
    """The probe's log marginals times this are added to log G."""

    # Decoding.
    match_bonus: float = 2.0
    outside_penalty: float = 3.0
    temperature: float = 2.0
    """Fine-tuning makes a network too sure. This brings its scores near the share that is right."""
    most_found: float = 0.85
    entity_biases: tuple[float, ...] = (0, -0.5, -1, -1.5, -2)
    check_tokens: int = 25_000
    """Decoding takes the first of these biases that finds at most this share of the unlabelled mentions in a sample."""
    strict_below: float = 0.3
    least_missed: float = 0.01
    """If the labels miss a smaller share of a type's mentions, the log of that ratio is its unlisted names' bias."""
    score_below_coverage: float = 0.35
    highest_least_score: float = 0.3
    """An unlisted name needs a score of its type's coverage less `score_below_coverage`, or else of this."""

    # A BiLSTM has no pretrained states to probe, so it gets a constant G and augmentation instead.
    bilstm_log_g: float = -0.5
    bilstm_length_log_g: float = -0.1
    """For each unlabelled character in an entity. An untrained network would otherwise tag whole clauses."""
    bilstm_tokens: int = 2_000_000
    bilstm_passes: int = 30
    bilstm_swapped: float = 0.3
    bilstm_rate: float = 3e-3
    bilstm_entity_bias: float = -1.0
    bilstm_temperature: float = 2.0

    def for_random_labels(self) -> "Recipe":
        """For labels that are complete, or missing at random.

        They are no pieces of names and favour no name, so nothing has to be corrected for, and longer training pays.
        """
        return replace(
            self,
            longer_name_log_g=NEVER,
            mention_exponent=0,
            frequent_exponent=0,
            tuning_frequent_exponent=0,
            marginal_weight=0,
            outside_penalty=0,
            tuning_tokens=300_000,
        )


RECIPE = Recipe()
