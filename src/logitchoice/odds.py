"""Odds ratios from the full model, with intervals that hold whichever terms were chosen."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from logitchoice.encoding import event_of, to_problem
from logitchoice.errors import require
from logitchoice.intervals import Intervals
from logitchoice.labels import listed
from logitchoice.problem import Problem

# Past these limits the intervals miss too often, or say nothing. See docs/report.md.
ROWS_PER_COLUMN, EVENTS_PER_COLUMN, FEWEST_GROUPS = 5, 1, 4
_LIMITS = ["low", "high", "selected_low", "selected_high"]


def odds_ratios(
    X: Any,
    y: Any,
    selected: Any = None,
    *,
    level: float = 0.95,
    groups: Any = None,
    keep: Any = None,
) -> pd.DataFrame:
    """Every column's odds ratio, from Firth's fit of all the terms, per unit of the column.

    The intervals are from the penalised profile likelihood, as in R's ``logistf``, or with
    ``groups`` are cluster-robust. They hold if you report the whole table. If you report only the
    chosen terms, give their second interval, which is widened for the choice.

    Where the table is too small for the full model, the values are NaN and a warning says why.

    Args:
        X: The covariates, as an estimator takes them.
        y: An outcome with two values. The later is the event. Values that may mean otherwise, such
            as 1 and 2 or case and control, are refused: pass ``y == event``.
        selected: The terms that some strategy chose, such as its ``selected_``.
        level: The level of the intervals.
        groups: Labels of rows that are not independent, such as a patient's visits.
        keep: Terms that were forced in. They count as selected, and need no widening.

    Returns:
        A row for each design column, indexed by its name, with ``term``, ``odds_ratio``, ``low``,
        ``high``, ``selected``, ``selected_low`` and ``selected_high``. Its ``attrs["notes"]`` lists
        the reason for any gap or fall-back.
    """
    require(0 < level < 1, f"level must lie between 0 and 1, as 0.95 does, not {level}.")
    problem, event = to_problem(X, y, groups), event_of(y)
    table = ratios_of(problem, problem.terms.find(selected), problem.terms.find(keep), level)
    table.attrs["event"] = event
    if reason := out_of_reach(problem):
        warnings.warn(reason, stacklevel=2)
    return table


def widened(alpha: float, chosen: int, candidates: int) -> float:
    """The share of misses that each chosen interval may have (Benjamini and Yekutieli, 2005)."""
    return alpha * chosen / candidates


def out_of_reach(problem: Problem) -> str:
    """Why the full model can give no intervals, or nothing if it can."""
    columns = int(np.count_nonzero(problem.spread[1:] < np.inf))
    if columns < problem.n:  # copies of a column cost nothing
        columns = len(problem.estimable) - 1
    rarer = min(problem.events, problem.n - problem.events)
    groups = FEWEST_GROUPS if problem.groups is None else len(np.unique(problem.groups))
    if problem.n < ROWS_PER_COLUMN * columns or rarer < EVENTS_PER_COLUMN * columns:
        return (
            f"There are no odds ratios. To allow for a choice they must come from the model with "
            f"all {columns:,} columns, and its intervals hold only with at least "
            f"{ROWS_PER_COLUMN * columns:,} rows and {EVENTS_PER_COLUMN * columns:,} of each "
            f"outcome. This table has {problem.n:,} rows, and {rarer:,} of the rarer outcome. "
            "Leave out terms by what you know of the subject, not by these data."
        )
    if groups < FEWEST_GROUPS:
        return (
            f"There are no odds ratios. Intervals that allow for groups need at least "
            f"{FEWEST_GROUPS} of them, and there are {groups}. Enter so few as a factor instead."
        )
    return ""


def ratios_of(
    problem: Problem, selected: frozenset[int], keep: frozenset[int], level: float = 0.95
) -> pd.DataFrame:
    terms = problem.terms
    table = pd.DataFrame({"term": np.array(terms.names, object)[terms.of_column]})
    table[["odds_ratio", "low", "high"]] = np.nan
    table["selected"] = np.isin(terms.of_column, list(selected | keep))
    table[["selected_low", "selected_high"]] = np.nan
    table.index = pd.Index(terms.columns, name="column")
    if reason := out_of_reach(problem):
        table.attrs["notes"] = [reason]
        return table

    fit, alpha = Intervals(problem), 1 - level
    places, columns = np.arange(1, len(fit.which)), fit.which[1:] - 1
    forced = np.isin(terms.of_column[columns], list(keep))
    chosen = table["selected"].to_numpy()[columns] & ~forced
    plain = fit.limits(places, alpha)
    wide = np.where(forced[:, None], plain, np.nan)
    if chosen.any():
        wide[chosen] = fit.limits(places[chosen], widened(alpha, chosen.sum(), (~forced).sum()))
    logs = np.column_stack((fit.coef[1:], plain, wide)) / problem.spread[fit.which[1:], None]
    with np.errstate(over="ignore"):
        table.loc[table.index[columns], ["odds_ratio", *_LIMITS]] = np.exp(logs)
    table.attrs["notes"] = _notes(table, fit)
    return table


def _notes(table: pd.DataFrame, fit: Intervals) -> list[str]:
    estimated = table["odds_ratio"].notna()
    reasons = {
        "Columns that are constant or follow from earlier ones have no odds ratio, and the earlier "
        "ones stand for them too": table.index[~estimated],
        "Columns that rest on one group alone have no interval": table.index[
            estimated & table["low"].isna()
        ],
        "Wald's interval stands in where the profile would take too long": (
            table.index[fit.which[sorted(fit.by_wald)] - 1]
        ),
    }
    notes = [
        f"{why}: {listed(columns, most=10)}." for why, columns in reasons.items() if len(columns)
    ]
    if not fit.converged:
        notes.append("Firth's fit did not fully converge, so the odds ratios are approximate.")
    return notes
