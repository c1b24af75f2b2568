"""Designs, measures and the runner."""

import weakref

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import special, stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import brier_score_loss, roc_auc_score
from tables import table

import logitchoice as lc
from logitchoice.analysis.planted import Planted
from logitchoice.encoding import to_problem
from logitchoice.studies.atlas import Setting

pytestmark = pytest.mark.usefixtures("own_cache")
BOTH = [lc.Algorithm1(100, true_terms=0), lc.Algorithm1(100)]
THREE = {name: lc.Normal() for name in "abc"}


def test_algorithm_1_has_its_stated_effects():
    for replicate in range(8):
        sample = lc.draw(lc.Algorithm1(60_000, 0.45), 1, replicate)
        problem, (term,) = sample.problem, sample.truth
        expected = 0.45 * (np.arange(5) == [0, 1, 2, 4][term])
        np.testing.assert_allclose(problem.ml_model(np.arange(6)).coef, expected, atol=0.08)
        np.testing.assert_allclose(problem.x.mean(axis=0), [0, 0, 1 / 2, 1 / 3, 1 / 3], atol=0.02)


def test_the_second_design_has_its_stated_correlations_rate_and_split():
    design = lc.Discrimination(10, 200_000, 0.9, 0.2)
    problem = lc.draw(design).problem
    assert list(design.coef) == [0] * 8 + [0.5, -0.5] and problem.n == 140_000
    np.testing.assert_allclose(np.cov(problem.x.T)[0], (-0.9) ** np.arange(10), atol=0.02)
    assert problem.y.mean() == pytest.approx(0.2, abs=0.005)


def test_a_custom_design_is_what_was_asked_for():
    covariates = {
        "age": lc.Normal(60, 10),
        "bmi": lc.Normal(),
        "smoker": lc.Binary(0.25),
        "ward": lc.Factor({"n": 0.5, "s": 0.3, "w": 0.2}),
    }
    effects = {"age": 0.05, "ward": {"w": 1}}
    sample = lc.draw(lc.Design(200_000, covariates, effects, {("bmi", "age"): 0.4}, 0.1))
    problem = sample.problem
    assert sample.truth == {0, 3} and problem.y.mean() == pytest.approx(0.1, abs=0.004)
    np.testing.assert_allclose(problem.x.mean(axis=0), [60, 0, 0.25, 0.3, 0.2], 0.002, 0.01)
    assert np.corrcoef(problem.x.T)[0, 1] == pytest.approx(0.4, abs=0.01)
    np.testing.assert_allclose(problem.ml_model(np.arange(6)).coef, [0.05, 0, 0, 0, 1], atol=0.06)
    with pytest.raises(lc.InputError, match="cannot all hold"):
        lc.Design(100, covariates, correlation=-0.9)


def test_planted_effects_are_per_standard_deviation_or_per_level():
    X, _ = table(0, n=50_000, p=2)
    X = X.assign(v0=7 * X["v0"], v1=np.where(X["v1"] > 1, 5.0, 3.0))
    problem = to_problem(X, np.arange(len(X)) % 2)
    design = Planted(problem.x, problem.terms, [0, 1], 0.2, 1, 0.8)
    samples = {min(s.truth): s.problem for s in (lc.draw(design, 1, r) for r in range(8))}
    for term, unit in enumerate([X["v0"].std(), 2]):
        assert samples[term].y.mean() == pytest.approx(0.2, abs=0.01)
        coef = samples[term].ml_model(np.arange(3)).coef
        assert abs(coef[term]) * unit == pytest.approx(0.8, abs=0.1)


def test_splits_keep_groups_whole():
    groups = np.arange(200) // 4
    X = pd.DataFrame({"group": groups})
    sample = lc.draw(lc.Splits(X, np.arange(200) % 2, "people", groups))
    assert sample.problem.n == 140 and set(sample.problem.x[:, 0]).isdisjoint(sample.test_x[:, 0])


def test_splits_need_a_group_for_every_row():
    x, y = np.arange(40.0)[:, None], np.arange(40) % 2
    for groups in np.arange(30), [None, *range(39)]:
        with pytest.raises(lc.InputError, match="group"):
            lc.Splits(x, y, groups=groups)


def test_aics_specificity_matches_theory():
    found = lc.study(lc.Algorithm1(1000, true_terms=0), ["aic"], 2000, jobs=1).mean("aic", "spec")
    expected = stats.chi2.cdf(2, 1) ** 3 * stats.chi2.cdf(4, 2)
    assert abs(found.value - expected) < 3 * found.error


def test_results_depend_on_the_seed_but_not_on_the_workers():
    rivals = ["bic", "lasso", RandomForestClassifier(2)]
    design = lc.Design(80, THREE, {"a": 1}, 0.5, test_rows=50)
    one, two = (lc.simulate(design, rivals, 25, jobs=jobs, cache=False) for jobs in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    assert not one["gini"].equals(lc.simulate(design, rivals, 25, seed=2, jobs=1)["gini"])


def test_a_dask_cluster_gives_identical_results():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(processes=True, host="127.0.0.1", **options) as cluster:
        remote = lc.simulate(
            BOTH, lc.KARHUNEN, 300, scheduler=cluster.scheduler_address, cache=False
        )
        assert cluster.scheduler.n_tasks > 0
    pd.testing.assert_frame_equal(
        remote, lc.simulate(BOTH, lc.KARHUNEN, 300, jobs=1), check_exact=True
    )


def test_a_failed_replicate_is_counted_for_every_method_with_its_seed():
    design = lc.Discrimination(5, 30, event_rate=0.15)
    runs = lc.simulate(design, lc.METHODS, 60, seed=7, jobs=1)
    failed = runs[runs["error"] != ""]
    assert len(failed) and failed["gini"].isna().all()
    assert (failed.groupby("replicate").size() == 3).all()
    row = lc.summarize(runs).query("strategy == 'step_ml' and measure == 'gini'").iloc[0]
    assert (row["replicates"], row["failed"], row["used"]) == (
        60,
        len(failed) / 3,
        60 - len(failed) / 3,
    )
    failures = lc.study(design, lc.METHODS, 60, seed=7, jobs=1).failures
    one_class = failures[failures["error"].str.contains("test rows")].iloc[0]
    assert not lc.draw(design, one_class["seed"], one_class["replicate"]).test_y.any()


def omitted(signal, x1):
    noise = stats.norm.ppf((np.arange(40) + 0.5) / 40)
    return special.expit(signal[:, None] + noise).mean(axis=1)


@pytest.mark.parametrize(
    ("kind", "truth"),
    [
        (None, lambda signal, x1: special.expit(signal)),
        ("omitted", omitted),
        ("squared", lambda signal, x1: special.expit(signal + (x1**2 - 1) / np.sqrt(2))),
        ("probit", lambda signal, x1: stats.norm.cdf(signal)),
        ("cloglog", lambda signal, x1: 1 - np.exp(-np.exp(signal))),
    ],
)
def test_two_effects_and_each_misspecification_give_their_stated_probabilities(kind, truth):
    sample = lc.draw(lc.Algorithm1(200_000, 0.8, 2, kind))
    x, y = sample.problem.x, sample.problem.y
    risk = truth(0.8 * x[:, [[0, 1, 2, 4][term] for term in sample.truth]].sum(axis=1), x[:, 0])
    tenths = np.array_split(risk.argsort(), 10)
    assert len(sample.truth) == 2
    assert max(abs(y[rows].mean() - risk[rows].mean()) for rows in tenths) < 0.012


@pytest.mark.parametrize("kind", [None, "probit"])
def test_algorithm_1_has_its_event_rate(kind):
    problem = lc.draw(lc.Algorithm1(200_000, 0.45, 0, kind, event_rate=0.1)).problem
    assert problem.y.mean() == pytest.approx(0.1, abs=0.003)


def test_the_measures_of_prediction_are_scikit_learns_and_statsmodels():
    design = lc.Design(80, THREE, {"a": 1}, event_rate=0.3)
    row, sample = lc.simulate(design, ["full"], 1).iloc[0], lc.draw(design)
    fit = sm.Logit(sample.problem.y, sm.add_constant(sample.problem.x)).fit(disp=False)
    risk, y = fit.predict(sm.add_constant(sample.test_x)), sample.test_y
    slope = sm.Logit(y, sm.add_constant(special.logit(risk))).fit(disp=False).params[1]
    expected = 2 * roc_auc_score(y, risk) - 1, brier_score_loss(y, risk), slope
    assert (row["gini"], row["brier"], row["slope"]) == pytest.approx(expected, abs=1e-6)


def test_an_atlas_setting_is_what_it_says_and_its_scores_are_expectations():
    design = Setting(200_000, 6, 2, 0.7, 0.6, 0.1)
    sample = lc.draw(design)
    choice = sample.problem.ml_choice(range(6))
    assert sample.problem.y.mean() == pytest.approx(0.1, abs=0.003)
    assert np.corrcoef(sample.problem.x.T)[0] == pytest.approx(0.6 ** np.arange(6), abs=0.01)
    assert abs(choice.model.coef) == pytest.approx(
        0.7 * np.isin(range(6), [*sample.truth]), abs=0.05
    )
    choice = sample.problem.ml_choice([min(sample.truth), min({*range(6)} - sample.truth)])
    risk, ours = (
        special.expit(sample.test_link),
        np.tile(choice.model.probability(sample.test_x), 2),
    )
    y, weights = np.repeat([1, 0], 1000), {"sample_weight": np.r_[risk, 1 - risk]}
    expected = 2 * roc_auc_score(y, ours, **weights) - 1, brier_score_loss(y, ours, **weights)
    scores = [measure(sample, choice) for measure in design.measures.values()]
    assert scores == pytest.approx([*expected, 1 / 2, 1 / 4])


def test_separation_is_counted_whatever_is_measured():
    design = lc.Discrimination(12, 40, effect=1.5)
    few, all_ = (lc.study(design, lc.METHODS, 30, measures=m).notes for m in (["size"], None))
    assert set(few.query("note == 'separated'")["strategy"]) == {"lasso_ml", "step_ml"}
    pd.testing.assert_frame_equal(few, all_)


def test_a_design_follows_changes_to_it_but_not_to_what_it_was_made_from():
    effects = {"a": 1.0}
    design = lc.Design(80, THREE, effects)
    effects["b"] = 1.0
    assert lc.draw(design).truth == {0}
    design.effects["c"], design.event_rate = 2.0, 0.2
    same = lc.Design(80, THREE, {"a": 1.0, "c": 2.0}, event_rate=0.2)
    assert design.label == same.label and (lc.draw(design).test_y == lc.draw(same).test_y).all()


@pytest.mark.parametrize(
    "too_large",
    [
        lambda: lc.study(BOTH, ["aic"], 10**10),
        lambda: lc.simulate(BOTH, lc.KARHUNEN, 10**7),
        lambda: lc.Discrimination(1000, 1_000_000),
        lambda: lc.Design(1_000_000, {f"x{j}": lc.Normal() for j in range(1000)}),
        lambda: lc.Algorithm1(10**9),
    ],
)
def test_sizes_that_cannot_fit_are_refused(too_large):
    with pytest.raises(lc.InputError, match=r"whole number from|too many"):
        too_large()


@pytest.mark.parametrize("name", ["wald", "lrt", "mdl", "adaptive_lasso", "step_ml", "ridge"])
def test_a_dataset_is_freed_as_soon_as_it_is_done_with(name):
    for _ in range(2):  # loading a kernel holds on to its first arguments
        problem = lc.draw(BOTH[1]).problem
        lc.resolve(name)[name].choose(problem)
        watcher, problem = weakref.ref(problem), None
    assert watcher() is None


def test_predictions_cannot_be_scored_without_test_rows():
    with pytest.raises(lc.InputError, match="no test rows"):
        lc.study(BOTH, ["aic"], 2, measures=["gini"])
