"""Odds ratios equal R's, and their intervals hold a known truth."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from known_truths import DESIGNS, trials
from scipy import linalg, stats
from tables import TROUBLES, table

import logitchoice as lc
from logitchoice import intervals
from logitchoice.data.datasets import load

INPUTS = Path(__file__).parent / "inputs"
LOGISTF = {
    "clinic": [
        (0.067374, 0.024850, 0.114782),
        (0.082505, -0.010032, 0.180619),
        (0.430603, -0.566697, 1.438737),
        (1.594226, 0.646450, 2.617803),
        (0.192721, -0.620389, 1.021012),
    ],
    "quasi-separation": [(1.609438, -1.510193, 6.735523)],
}


def read(name):
    X = pd.read_csv(INPUTS / f"{name}.csv")
    return X, X.pop(X.columns[-1])


@pytest.mark.parametrize("name", LOGISTF)
def test_estimates_and_intervals_are_logistfs(name):
    ratios = lc.odds_ratios(*read(name))
    np.testing.assert_allclose(
        np.log(ratios[["odds_ratio", "low", "high"]]), LOGISTF[name], atol=2e-4
    )
    expected = [row[0] for row in LOGISTF[name]]
    np.testing.assert_allclose(lc.Firth().fit(*read(name)).coef_, expected, atol=2e-6)
    assert not ratios["selected"].any() and ratios["selected_low"].isna().all()


def test_skewed_columns_get_logistfs_limits_too():
    credit = load("credit")
    X = credit.X.sample(800, random_state=0)
    limits = np.log(lc.odds_ratios(X / X.std(), credit.y[X.index])[["low", "high"]])
    expected = {"BILL_AMT5": (-1.18, 2.16), "PAY_AMT1": (-2.77, 0.03), "PAY_AMT3": (-0.26, 0.82)}
    np.testing.assert_allclose(limits.loc[list(expected)], list(expected.values()), atol=0.006)


def test_chosen_columns_are_widened_by_their_share_and_forced_ones_are_not():
    X, y = read("clinic")
    wide = ["selected_low", "selected_high"]
    for keep, share in (None, 2 / 5), (["age"], 2 / 4):
        ratios = lc.odds_ratios(X, y, ["ward"], keep=keep)
        expected = lc.odds_ratios(X, y, level=1 - 0.05 * share)[["low", "high"]]
        np.testing.assert_allclose(ratios[wide][2:4], expected[2:4])
    assert ratios["selected"].tolist() == [True, False, True, True, False]
    assert ratios.loc["age", wide].tolist() == ratios.loc["age", ["low", "high"]].tolist()


@pytest.mark.parametrize("name", DESIGNS)
def test_the_intervals_hold_a_known_truth(name):
    rows = trials(DESIGNS[name], replicates=25)
    means, errors = rows.mean(), rows.sem()
    assert len(rows) == 25 and means.pop("coverage") > 0.95 - 3 * errors.pop("coverage")
    assert (means <= 0.05 + 3 * errors).all()


def test_with_groups_the_interval_is_bell_and_mccaffreys():
    X, y = table(2, n=120, p=2)
    groups = np.tile(np.sqrt(np.arange(120)).astype(int), 3)
    X, y = pd.concat([X] * 3), np.tile(y, 3)
    fit = lc.Firth().fit(X, y)
    risk = fit.predict_proba(X)[:, 1]
    spread = np.sqrt(risk * (1 - risk))
    x = np.column_stack((np.ones(360), X)) * spread[:, None]
    bread = np.linalg.inv(x.T @ x)
    rest = np.eye(360) - x @ bread @ x.T
    for column, row in enumerate(lc.odds_ratios(X, y, groups=groups).itertuples(), 1):
        weights = np.zeros((360, groups.max() + 1))
        for group in range(groups.max() + 1):
            own = groups == group
            weights[own, group] = np.linalg.solve(
                linalg.sqrtm(rest[own][:, own]), x[own] @ bread[column]
            )
        error = np.linalg.norm(weights.T @ ((y - risk) / spread))
        products = weights.T @ rest @ weights
        reach = stats.t.ppf(0.975, products.trace() ** 2 / (products**2).sum()) * error
        assert np.log(row.high / row.odds_ratio) == pytest.approx(reach, rel=1e-3)


def test_a_column_that_one_group_determines_has_no_interval():
    X, y = table(0, n=300, p=2)
    site = np.arange(300) % 5
    ratios = lc.odds_ratios(X.assign(site=pd.Categorical(site)), y, groups=site)
    assert ratios["low"].notna().tolist() == [True] * 2 + [False] * 4
    assert "one group alone" in ratios.attrs["notes"][0]


@pytest.mark.parametrize(
    ("rows", "events", "groups", "said"),
    [(49, 24, None, "50 rows"), (200, 9, None, "10 of each"), (200, 90, 3, "at least 4")],
)
def test_out_of_reach_there_is_no_interval_and_a_reason(rows, events, groups, said):
    X = np.random.default_rng(0).standard_normal((rows, 10))
    with pytest.warns(UserWarning, match=said):
        ratios = lc.odds_ratios(
            X, np.arange(rows) < events, [0], groups=groups and np.arange(rows) % groups
        )
    assert ratios.select_dtypes(float).isna().all(axis=None) and ratios["selected"].sum() == 1


@pytest.mark.parametrize("trouble", TROUBLES)
def test_an_awkward_table_gets_intervals_around_its_estimates(trouble):
    X, y = table(1, trouble, n=200)
    ratios = lc.odds_ratios(X, y, X.columns[:2]).dropna(subset="odds_ratio")
    assert len(ratios) > 2 and ratios["odds_ratio"].between(ratios["low"], ratios["high"]).all()
    chosen = ratios[ratios["selected"]]
    assert (chosen["selected_low"] <= chosen["low"]).all() and len(chosen)


def test_on_a_large_table_walds_interval_is_used_only_where_it_agrees(monkeypatch):
    X, y = table(0, n=20_000, p=4)
    X["rare"] = (np.arange(20_000) % 2000 == 0) * 1.0
    profiled = np.log(lc.odds_ratios(X, y)[["low", "high"]])
    monkeypatch.setattr(intervals, "_ALWAYS_PROFILED", 0)
    mixed = np.log(lc.odds_ratios(X, y)[["low", "high"]])
    gaps = (mixed - profiled).abs().max(axis=1) / (profiled["high"] - profiled["low"])
    assert gaps.pop("rare") == 0 and gaps.between(1e-9, 0.01).all()


@pytest.mark.parametrize("values", [("control", "case"), (1, 2)])
def test_an_outcome_whose_later_value_may_not_be_the_event_is_refused(values):
    X, y = table(0)
    for use in lc.odds_ratios, lc.analyse:
        with pytest.raises(lc.InputError, match="y == event"):
            use(X, np.array(values)[y])
