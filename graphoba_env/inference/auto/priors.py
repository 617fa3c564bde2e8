"""Every prior of `auto`, in one place. `docs/auto.md` has the equations that use them."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class LogNormal:
    """The prior of a variance: its median, and the standard deviation of its logarithm."""

    median: float
    spread: float

    def times(self, factor: float) -> LogNormal:
        """Return the prior of this variance multiplied by `factor`."""
        return LogNormal(self.median * factor, self.spread)


@dataclass(frozen=True)
class Priors:
    """The priors. A count of answers or items is the weight of a prior, in pseudo-observations."""

    # The variance of each kernel component, where an item's own noise has variance 1.
    base_rate: LogNormal = LogNormal(0.5, 1.8)
    # With two classes and features. One is often rare, and the features must not stand in for that.
    base_rate_of_two: LogNormal = LogNormal(3.0, 1.5)
    position: LogNormal = LogNormal(0.2, 1.0)
    connected_components: LogNormal = LogNormal(5.0, 0.6)
    like_neighbours: LogNormal = LogNormal(4.0, 0.6)
    unlike_neighbours: LogNormal = LogNormal(0.3, 1.5)
    regions: LogNormal = LogNormal(6.0, 0.6)
    communities: LogNormal = LogNormal(0.3, 2.0)
    opposite_sides: LogNormal = LogNormal(0.2, 2.0)
    patches: LogNormal = LogNormal(2.0, 1.5)
    couplings: LogNormal = LogNormal(100.0, 1.0)
    own_features: LogNormal = LogNormal(3.0, 1.5)
    sparse_features: LogNormal = LogNormal(2.0, 1.5)
    smoothed_features: LogNormal = LogNormal(20.0, 1.2)
    neighbours_features: LogNormal = LogNormal(1.0, 1.5)
    nearest_neighbours: LogNormal = LogNormal(2.0, 1.5)
    feature_regions: LogNormal = LogNormal(2.0, 1.5)
    source_classes: LogNormal = LogNormal(2.0, 1.5)
    features_without_edges: float = 3.0  # multiplies the features' variances
    group_spread: float = 1.2  # edges, or features, may all be weak or strong together

    # The link from the field to classes.
    log_odds_of_structure: float = 1.0  # that edges or features say anything
    sharpness: float = 1.1  # with two classes, if they do
    sharpness_per_doubling: float = 0.25  # of the number of classes
    sharpness_spread: float = 0.4
    intercept_spread: float = 0.3
    outliers: float = 0.2  # their share, over the share of errors that the field itself expects
    outliers_shape: float = 3.0
    # How far picked items understate the sharpness, by how uncertain they are
    uncertain_power: float = 0.3
    central_power: float = 0.9  # and by their low variance

    # Annotators.
    skill: float = 0.95  # the chance of not guessing
    skill_answers: float = 5.0
    crowd_answers: float = 15.0  # for the mean skill
    habit_answers: float = 5.0
    slips: float = 0.13  # the chance that one who does not guess names a label at random
    max_slips: float = 1.6  # a slip falls on a label at most so many times as often as an answer
    shared_column_answers: float = 20.0
    anchor: float = 0.3  # the share of a single answer that counts as given, for class sizes
    anchor_alone: float = 0.2  # times this, where one annotator gives them all
    repeat_discount: float = 0.9  # of a second answer about an item, where one annotator gives all
    gold_items: float = 20.0  # those that halve the uncertainty about what only gold reveals
    column_answers: float = 15.0
    ambiguous_share: float = 0.1
    ambiguous_items: float = 20.0
    ambiguous_answers: float = 8.0
    ambiguous_worth: float = 0.6  # of all the answers about an ambiguous item, in answers
    misleading_share: float = 0.16  # at most: it rises with the annotators' own error
    misleading_error: float = 0.09  # the own error at which it is 63% of that
    misleading_shape: float = 1.2

    # Sources, and errors in patches.
    dominance: float = 2.0  # a source has so many times the answers of all the rest
    source_answers: int = 30  # and more than so many
    source_coverage: tuple[float, float] = (0.5, 0.1)  # of the items: beside people, beside gold
    sound_hidden_errors: float = 0.25  # with fewer, one who dominates is no source
    sound_deviations: float = 1.5  # unless it misses so much more gold than it expects to
    source_weight: float = 0.16  # of its logits, beside other answers
    source_weight_alone: float = 0.65  # and before any
    source_alone_items: float = 4.0  # the answered items at which it is halfway between
    source_spreads: tuple[float, float] = (0.4, 1.5)  # of its field's and own answers' weights
    source_fallback: float = 0.4  # of its logits, where nothing foresees the other answers
    chance_foreseen: float = 0.015  # so little can be foreseen by chance
    patch_error: float = 0.09  # with fewer errors in sight, the rest are taken to lie in patches
    patch_foreseen: float = 0.4  # less so, where the field foresees less than this
    patch_noise: float = 5.0  # of an answer in the consensus, over the field's variance
    patch_discount: float = 0.66  # of an item's own logits, where all errors lie in patches
    patch_sharpness: float = 3.5  # of the consensus, over the log of the number of classes
    shared_discount: float = 0.45  # of all logits, where the field has learnt an annotator's errors
    shared_guesses: float = 0.19  # one who seems to guess more often has few errors left to share

    # The model's own error, as standard deviations of the logit of the accuracy.
    accuracy_spread: float = 0.3
    accuracy_spread_one_item: float = 3.2  # falls with the root of the answered items
    prior_items: float = 5.0  # what the priors alone are worth, in answered items
    accuracy_spread_unchecked: float = 0.7  # where no answer can be checked
    accuracy_spread_patches: float = 0.35
    accuracy_spread_shared: float = 0.3  # where the field has learnt an annotator's errors


PRIORS = Priors()
