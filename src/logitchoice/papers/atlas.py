"""A point of the atlas as a design that a reader can simulate, and the aims that it serves."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from logitchoice.errors import require, whole_number
from logitchoice.labels import EVERY_TERM, NO_TERM
from logitchoice.problem import Choice, Problem
from logitchoice.studies.measures import predict
from logitchoice.studies.samples import Sample, check_size, expit, solve_intercept

SETTINGS = ["n", "terms", "real_terms", "effect", "correlation", "event_rate"]
PHI = {"few false alarms": 0.25, "both mistakes alike": 1.0, "few missed effects": 4.0}
AIMS = ["ranking", "probabilities", *PHI]
_GRID = np.linspace(-6, 6, 61)  # for a mean over a normal linear predictor


def expected_gini(sample: Sample, choice: Choice) -> float:
    """The Gini on fresh rows, each of which counts as an event with its true probability."""
    link = predict(sample, choice, "link")
    if np.isnan(link).any():
        return np.nan
    _, rank = np.unique(link, return_inverse=True)
    risk = expit(sample.test_link)
    events, non_events = np.bincount(rank, risk), np.bincount(rank, 1 - risk)
    outranked = non_events.cumsum() - non_events / 2  # ties count half
    return 2 * (events @ outranked) / (events.sum() * non_events.sum()) - 1


def expected_brier(sample: Sample, choice: Choice) -> float:
    risk = expit(sample.test_link)
    error = predict(sample, choice, "probability") - risk
    return float(np.mean(error**2 + risk * (1 - risk)))


def found(sample: Sample, choice: Choice) -> float:
    """The share of the real terms that is kept."""
    return np.nan if choice.terms is None else len(choice.terms & sample.truth) / len(sample.truth)


def noise(sample: Sample, choice: Choice) -> float:
    """The share of the other terms that is kept, if there are any."""
    others = sample.problem.p - len(sample.truth)
    if choice.terms is None or others == 0:
        return np.nan
    return len(choice.terms - sample.truth) / others


@dataclass(frozen=True)
class Setting:
    n: int  # training rows
    terms: int
    real_terms: int
    effect: float
    correlation: float
    event_rate: float

    measures: ClassVar = {
        "gini": expected_gini, "brier": expected_brier, "found": found, "noise": noise,
    }  # fmt: skip

    def __post_init__(self) -> None:
        check_size(self.n, self.terms, self.event_rate)
        whole_number("real_terms", self.real_terms, 1, self.terms)
        require(abs(self.correlation) < 1, "The correlation must lie between −1 and 1.")

    @property
    def label(self) -> dict[str, Any]:
        sizes = {name: int(getattr(self, name)) for name in ("n", "terms", "real_terms")}
        rest = {
            name: float(getattr(self, name)) for name in ("effect", "correlation", "event_rate")
        }
        return sizes | rest

    @property
    def shape(self) -> tuple[int, int]:
        return self.n, self.terms

    def draw(self, rng: np.random.Generator) -> Sample:
        real = rng.permutation(self.terms)[: self.real_terms]
        coef = np.zeros(self.terms)
        coef[real] = self.effect * rng.choice([-1, 1], self.real_terms)

        lag = np.arange(self.terms)
        root = np.linalg.cholesky(self.correlation ** abs(lag - lag[:, None]))
        x = (root @ rng.standard_normal((self.terms, self.n + 1000))).T

        spread = np.linalg.norm(coef @ root)
        link = x @ coef + solve_intercept(spread * _GRID, self.event_rate, np.exp(-(_GRID**2) / 2))
        y = rng.random(self.n) < expit(link[: self.n])

        training = Problem(x[: self.n], y)
        truth = frozenset(real.tolist())
        return Sample(training, truth, test_x=x[self.n :], test_link=link[self.n :])


def losses(atlas: pd.DataFrame, aim: str) -> pd.DataFrame:
    """Each strategy's loss at each setting, with the trivial rules beside them. Lower is better."""
    wide = atlas.pivot(index=SETTINGS, columns="strategy")
    if aim == "ranking":
        return _after({NO_TERM: 0.0}, -wide["gini"].dropna(axis=1, how="all"))
    if aim == "probabilities":  # as a share of the Brier score of the overall event rate
        rate = wide.index.get_level_values("event_rate")
        relative = wide["brier"].dropna(axis=1, how="all").div(rate * (1 - rate), axis=0)
        return _after({NO_TERM: 1.0}, relative)
    some_noise = 1.0 * (
        wide.index.get_level_values("real_terms") < wide.index.get_level_values("terms")
    )
    loss = wide["noise"].fillna(0) + PHI[aim] * (1 - wide["found"])
    choosers = loss.loc[:, (wide["found"] < 1).any()]
    return _after({NO_TERM: PHI[aim], EVERY_TERM: some_noise}, choosers)


def _after(trivial: dict[str, Any], strategies: pd.DataFrame) -> pd.DataFrame:
    """The trivial rules come first, so that they win any tie."""
    return pd.DataFrame(trivial, strategies.index).join(strategies)
