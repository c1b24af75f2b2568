"""How well each strategy predicts rows that it has not seen, and which to recommend."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from logitchoice.analysis.repeating import Repeated, followed, patient, repeat, splits_of
from logitchoice.analysis.table import Table
from logitchoice.problem import Choice
from logitchoice.studies.chunks import draw
from logitchoice.studies.samples import Sample

PREDICTORS = ("ridge", "lasso")
_COLUMNS = """c_statistic c_low c_high brier brier_event_rate explained explained_low explained_high
    explained_error wins slope gini sd mcse splits"""


def hold_out(table: Table, splits: int | None) -> Repeated:
    """Repeat each whole choice on 70% of the rows, and score it on the rest."""
    measures = {"gini": "gini", "brier": "brier", "slope": "slope", "baseline": _event_rates_brier}
    design, names = splits_of(table), list(table.choices)
    return repeat(table, [design], names, splits, 100, measures, lambda term: partial(_keeps, term))


def _event_rates_brier(sample: Sample, choice: Choice) -> float:
    """No model's score. Like a model, it knows only the training rows."""
    return float(np.mean((sample.test_y - sample.problem.events / sample.problem.n) ** 2))


def _keeps(term: int, sample: Sample, choice: Choice) -> float:
    return np.nan if choice.terms is None else term in choice.terms


def standard_error(values: pd.Series) -> float:
    """That of a mean over splits, which allows for the luck of the sample too.

    The splits overlap, so more of them do not shrink it to nothing (Nadeau and Bengio, 2003).
    """
    return float(values.std() * np.sqrt(1 / len(values) + 0.3 / 0.7))


def with_interval(values: pd.Series) -> np.ndarray:
    """A mean over splits, and its 95% interval."""
    reach = special.stdtrit(len(values) - 1, 0.975) * standard_error(values)
    return values.mean() + np.array([0, -reach, reach])


def scores(done: Repeated) -> pd.DataFrame:
    """A row for each strategy that was scored on at least two splits."""
    rows = {}
    for name, runs in done.runs.groupby("strategy", sort=False) if done.scored >= 2 else ():
        gini, baseline = runs["gini"], runs["baseline"].mean()
        explained = (runs["baseline"] - runs["brier"]) / baseline
        rows[name] = [
            *np.clip(with_interval((1 + gini) / 2), 0, 1),
            runs["brier"].mean(),
            baseline,
            *np.minimum(with_interval(explained), 1),
            standard_error(explained),
            (explained > 0).mean(),
            runs["slope"].dropna().median(),
            gini.mean(),
            gini.std(),
            gini.sem(),
            len(runs),
        ]
    table = pd.DataFrame.from_dict(rows, "index", columns=_COLUMNS.split())
    return table.rename_axis("strategy")


def recommend(validation: pd.DataFrame) -> str | None:
    """The better of ridge and the lasso by Brier score, if it beats no model by an error."""
    candidates = validation[validation.index.isin(PREDICTORS)].sort_values("brier")
    if candidates.empty:
        return None
    best = candidates.iloc[0]
    # On pure noise, one table in eight has a model that gains a little by luck.
    return str(best.name) if best["explained"] > best["explained_error"] else None


def stability(table: Table, done: Repeated) -> pd.DataFrame:
    """The share of the splits in which each strategy kept each term."""
    terms = followed(table)
    index = pd.Index(table.names(terms), name="term")
    if done.scored < 2:
        return pd.DataFrame(index=index)
    shares = done.runs.groupby("strategy", sort=False)[[f"term {term}" for term in terms]].mean()
    return shares.T.set_axis(index).rename_axis(columns=None).dropna(axis=1, how="all")


def calibration(table: Table, done: Repeated, name: str) -> pd.DataFrame:
    """Held-out rows in groups of like risk: its mean, their share of events, and its error."""
    n, design, strategy = table.problem.n, splits_of(table), patient(table.strategies[name])
    parts = []
    for split in done.runs["replicate"].unique()[: np.clip(100_000 // n, 1, 30)]:
        sample = draw(design, table.seed, split)
        risk = strategy.choose(sample.problem).model.probability(sample.test_x)
        parts.append(pd.DataFrame({"predicted": risk, "observed": sample.test_y}))
    pooled = pd.concat(parts, ignore_index=True)
    bins = pooled.groupby(np.ceil(np.clip(n // 40, 3, 10) * pooled["predicted"].rank(pct=True)))
    points, cases = bins.mean(), bins.size() * min(n / len(pooled), 1)  # a row counts only once
    points["error"] = np.sqrt(points["observed"] * (1 - points["observed"]) / cases)
    return points.reset_index(drop=True)
