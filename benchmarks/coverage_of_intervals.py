"""How often the odds ratios' intervals hold a known truth, and where they stop doing so."""

import sys

import joblib
import numpy as np
from timing import HERE

import logitchoice as lc
from logitchoice.intervals import Intervals
from logitchoice.odds import widened
from logitchoice.studies.samples import solve_intercept

sys.path.append(str(HERE.parent / "tests"))
from known_truths import DESIGNS, trials

COLUMNS = 50


def designs(replicates=1000):
    work = (joblib.delayed(trials)(design, replicates) for design in DESIGNS.values())
    for name, rows in zip(DESIGNS, joblib.Parallel(-1, return_as="generator")(work), strict=True):
        shown = {key: f"{rows[key].mean():.3f} ({rows[key].sem():.3f})" for key in rows}
        yield {"design": name, "datasets": len(rows)} | shown


def fits(rows, rate, effect, replicates):
    """Datasets with two equal effects, fitted whether or not they are within the limits."""
    rng = np.random.default_rng(1)
    intercept = solve_intercept(np.sqrt(2) * effect * rng.standard_normal(20_000), rate)
    for _ in range(replicates):
        x = rng.standard_normal((rows, COLUMNS))
        y = intercept + effect * x[:, :2].sum(axis=1) + rng.logistic(size=rows) > 0
        problem = lc.Problem(x, y)
        yield Intervals(problem), problem.spread


def limit(replicates=300, strong=2.8):
    for rate, per_column in (0.5, 2), (0.5, 3), (0.5, 4), (0.5, 5), (0.1, 3), (0.1, 5), (0.1, 10):
        rows, covered, missed = per_column * COLUMNS, [], []
        for fit, spread in fits(rows, rate, strong, replicates):
            ((low, high),) = fit.limits(np.array([1]), 0.05) / spread[1]
            covered.append(low < strong < high)
        for fit, _ in fits(rows, rate, 0, replicates):  # the worst choice: the most significant
            chosen = 1 + np.abs(fit.coef / fit.errors)[1:].argmax(keepdims=True)
            ((low, high),) = fit.limits(chosen, widened(0.05, 1, COLUMNS))
            missed.append(not low < 0 < high)
        yield {
            "rows a column": per_column,
            "events a column": rate * per_column,
            "coverage of a strong effect": float(np.mean(covered)),
            "false coverage on noise": float(np.mean(missed)),
        }
