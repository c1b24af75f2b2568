"""Ways of calling the library that are easy to misread."""

import datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from tables import table

import logitchoice as lc

INPUTS = Path(__file__).parent / "inputs"


def test_ridge_goes_below_its_grid_for_a_year_and_its_square():
    X = pd.read_csv(INPUTS / "year-squared.csv")
    y = X.pop("y")
    for rows in 2000, 300:  # in the smaller table, the best of the usual grid is not its last
        own = X[:rows], y[:rows]
        ridge, full = lc.Ridge().fit(*own), lc.FullModel().fit(*own)
        scores = [roc_auc_score(own[1], fit.decision_function(own[0])) for fit in (ridge, full)]
        assert scores[0] == pytest.approx(scores[1], abs=0.005) and scores[0] > 0.7
        assert ridge.lambda_ < 1e-6 and not ridge.notes_


def test_ridge_says_when_separation_drives_its_penalty_down():
    assert "separated" in lc.Ridge().fit(*table(0, "separated")).notes_[0]


@pytest.mark.parametrize("shape", [(200, 8), (40, 120)])
def test_ridge_leaves_kept_terms_unpenalised(shape):
    X, y = table(3, "none", *shape)
    model = lc.Ridge(keep=["v1", "v4"]).fit(X, y)
    spread, residual = X.std(ddof=0), y - expit(model.decision_function(X))
    score = ((X - X.mean()) / spread).T @ residual / len(y)
    penalty = (model.lambda_ * model.coef_ * spread).mask(X.columns.isin(["v1", "v4"]), 0)
    np.testing.assert_allclose(score, penalty, atol=2e-5)


def test_a_correlation_table_is_read_by_its_labels():
    covariates, names = dict.fromkeys("abc", lc.Normal()), list("cab")
    matrix = pd.DataFrame([[1, 0.8, 0], [0.8, 1, 0], [0, 0, 1]], names, names)
    for given in matrix, matrix[list("abc")], matrix.reset_index(drop=True):
        x = lc.draw(lc.Design(5000, covariates, correlation=given)).problem.x
        np.testing.assert_allclose(np.corrcoef(x.T)[0], [1, 0, 0.8], atol=0.04)
    with pytest.raises(lc.InputError, match="labelled c, z, b"):
        lc.Design(100, covariates, correlation=matrix.rename(index={"a": "z"}))


def test_keep_may_be_a_mask():
    X, y = table(0, p=3)
    y = np.random.default_rng(0).permutation(y)
    by_label = pd.Series([True, False, False], ["v2", "v1", "v0"])
    for mask in [False, False, True], X.columns == "v2", by_label:
        assert lc.BestSubset(keep=mask).fit(X, y).selected_ == ["v2"]
    with pytest.raises(lc.InputError, match="each of the 3 terms"):
        lc.BestSubset(keep=[True]).fit(X, y)


def test_an_outcome_in_another_order_is_refused():
    X, y = table(0)
    shuffled = pd.Series(y).sample(frac=1, random_state=0)
    for use in lc.Lasso().fit, lc.Splits, lambda X, y: lc.score_subsets(X, y, ["aic"]):
        with pytest.raises(lc.InputError, match="different indexes"):
            use(X, shuffled)
    with pytest.raises(lc.InputError, match="X and groups"):
        lc.Lasso().fit(X, y, groups=shuffled)


@pytest.mark.parametrize(
    "convert",
    [lambda t: t, lambda t: t.to_pandas(), lambda t: t.to_pandas(types_mapper=pd.ArrowDtype)],
)
def test_arrows_types_keep_their_meaning(convert):
    y = np.arange(60) % 7 < 3
    columns = {
        "dose": pa.DictionaryArray.from_arrays(
            [1, 0, 2] * 20, ["low", "mid", "high"], ordered=True
        ),
        "price": [Decimal(text) for text in ("1.5", "2.5", "2.5", "9.0")] * 15,
    }
    model = lc.FullModel().fit(convert(pa.table(columns)), y)
    assert model.columns_ == ["dose[mid]", "dose[high]", "price"]
    assert model.predict_proba(convert(pa.table(columns))).shape == (60, 2)
    columns["seen"] = [datetime.date(2020, 1, day) for day in (1, 2)] * 30
    with pytest.raises(lc.InputError, match=r"'seen' (holds dates|is date)"):
        lc.FullModel().fit(convert(pa.table(columns)), y)


def test_a_polars_categorical_of_codes_is_a_factor():
    codes = pl.Series([str(100 + row % 15) for row in range(300)], dtype=pl.Categorical)
    model = lc.FullModel().fit(pl.DataFrame({"site": codes.reverse()}), np.arange(300) % 7 < 3)
    assert model.columns_ == [f"site[{code}]" for code in range(101, 115)]


def test_selecting_nothing_warns_and_does_not_stop_a_study():
    X, y = table(0)
    with pytest.warns(UserWarning, match="No features were selected"):
        lc.UnivariateWald(1e-300).fit(X, y).transform(X)
    pipeline = make_pipeline(lc.BestSubset("bic"), LogisticRegression())
    noise = lc.Design(100, dict.fromkeys("abcd", lc.Normal()), test_rows=0)
    results = lc.study(noise, {"piped": pipeline, "bic": "bic"}, 30)
    assert results.difference("piped", "bic", "spec") == (0, 0)
    assert results.notes["count"].item() == round(30 * results.mean("bic", "spec").value)


def test_the_best_slope_is_the_nearest_to_one():
    rng = np.random.default_rng(0)
    slopes = {"timid": 1.5, "bold": 0.6, "just over": 1.1, "just under": 0.901}
    noise = np.tile([-0.2, 0.2], 20)
    rows = [
        (1, replicate, name, slope + error, "", "")
        for name, slope in slopes.items()
        for replicate, error in enumerate(rng.permutation(noise))
    ]
    runs = pd.DataFrame(rows, columns=["seed", "replicate", "strategy", "slope", "notes", "error"])
    results = lc.Results.from_runs(runs)
    assert results.best("slope") == ["just under", "just over"]
    assert results.best("slope", highest=True) == ["timid"]
