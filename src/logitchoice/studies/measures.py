"""How one choice is scored against its sample. NaN means that a measure does not apply."""

from collections.abc import Callable

import numpy as np

from logitchoice.errors import DegenerateSample, require
from logitchoice.fitting.auc import auc
from logitchoice.fitting.layout import Array
from logitchoice.problem import Choice, Problem
from logitchoice.studies.samples import Sample

Measure = Callable[[Sample, Choice], float]
# Freshly compiled kernels can differ from cached ones in the last bit. Continuous measures are
# rounded, so that it does not matter which process ran a replicate.
_DECIMALS = 8


def exactly_the_truth(sample: Sample, choice: Choice) -> float:
    return np.nan if choice.terms is None else choice.terms == sample.truth


def includes_the_truth(sample: Sample, choice: Choice) -> float:
    return np.nan if choice.terms is None else choice.terms.issuperset(sample.truth)


def gini(y: Array, scores: Array) -> float:
    """2 AUC − 1, for outcomes that are true or false."""
    events, non_events = scores[y], scores[~y]
    if len(events) == 0 or len(non_events) == 0:
        raise DegenerateSample("The test rows hold only one class of the outcome.")
    if np.isnan(scores).any():
        return np.nan
    events_first = np.concatenate((events, non_events), dtype=float)
    return 2 * auc(events_first, len(events), len(y)) - 1


def predict(sample: Sample, choice: Choice, scale: str) -> Array:
    """The test rows' ``"link"`` or ``"probability"``. If any is NaN, the choice gets a note."""
    has_rows = sample.test_x is not None and len(sample.test_x)
    require(has_rows, "This design has no test rows, so predictions cannot be scored.")
    values = getattr(choice.model, scale)(sample.test_x)
    if np.isnan(values).any() and "no_scores" not in choice.notes:
        choice.notes += ("no_scores",)
    return values


def brier(sample: Sample, choice: Choice) -> float:
    errors = predict(sample, choice, "probability") - sample.test_y
    return round(float(np.mean(errors**2)), _DECIMALS)


def calibration_slope(sample: Sample, choice: Choice) -> float:
    """The test outcome's slope on the linear predictor. A constant prediction has none."""
    link = predict(sample, choice, "link")
    if not np.isfinite(link).all():
        return np.nan
    test = Problem(link[:, None], sample.test_y)
    if test.full_fit.rank < 2 or not test.full_fit.finite:
        return np.nan
    return round(test.ml_model(np.arange(2)).coef[0], _DECIMALS)


MEASURES: dict[str, Measure] = {
    "spec": exactly_the_truth,
    "sens1": exactly_the_truth,
    "sens2": includes_the_truth,
    "size": lambda sample, choice: np.nan if choice.terms is None else len(choice.terms),
    "gini": lambda sample, choice: gini(sample.test_y, predict(sample, choice, "link")),
    "gini_probability": lambda sample, choice: gini(
        sample.test_y, predict(sample, choice, "probability")
    ),
    "brier": brier,
    "slope": calibration_slope,
    # These two describe the sample, so every strategy shares their values.
    "ceiling": lambda sample, choice: gini(sample.test_y, sample.test_link),
    "separated": lambda sample, choice: not sample.problem.full_fit.finite,
}
