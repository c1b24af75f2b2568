"""Summaries, joined runs, frontiers and their plots."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import logitchoice as lc

BOTH = [lc.Algorithm1(100, true_terms=0), lc.Algorithm1(100)]
TWO = ["aic", "bic"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_running_sums_give_the_means_and_paired_errors_of_the_rows():
    runs, results = lc.simulate(BOTH, TWO, 600), lc.study(BOTH, TWO, 600)
    pd.testing.assert_frame_equal(results.summary, lc.summarize(runs))
    found = runs.query("true_terms == 1").pivot(index="replicate", columns="strategy")["sens2"]
    assert results.mean("aic", "sens2") == pytest.approx((found["aic"].mean(), found["aic"].sem()))
    paired = found["aic"] - found["bic"]
    difference = lc.Results.from_runs(runs).difference("aic", "bic", "sens2")
    assert difference == pytest.approx((paired.mean(), paired.sem()))


def in_order(summary):
    return summary.sort_values(["measure", "strategy"], kind="stable", ignore_index=True)


def own(**changes):
    settings = {"covariates": {"a": lc.Normal(), "b": lc.Normal()}, "effects": {"a": 1.0}}
    return lc.Design(60, **settings | {"test_rows": 50} | changes)


@pytest.mark.parametrize(
    "designs",
    [
        [lc.Algorithm1(100, 0.1), lc.Algorithm1(100, 1.5)],
        [lc.Algorithm1(100), lc.Algorithm1(100, misspecification="probit")],
        [lc.Algorithm1(100), lc.Algorithm1(100, event_rate=0.2)],
        [lc.Discrimination(5, 100), lc.Discrimination(5, 100, effect=2)],
        [own(), own(effects={"a": 2})],
        [own(), own(effects={"b": 1})],
        [own(), own(event_rate=0.3)],
        [own(), own(test_rows=80)],
        [own(correlation={("a", "b"): 0.2}), own(correlation={("a", "b"): 0.7})],
        [own(), own(covariates={"a": lc.Normal(0, 3), "b": lc.Normal()})],
        BOTH,
        [BOTH[0], lc.Discrimination(5, 100), own()],
    ],
)
def test_every_setting_reaches_the_results_in_one_call_or_in_joined_runs(designs):
    apart = [lc.simulate(design, TWO, 20) for design in designs]
    expected = pd.concat([lc.summarize(runs) for runs in apart], ignore_index=True)
    for summary in lc.study(designs, TWO, 20).summary, lc.summarize(pd.concat(apart)):
        pd.testing.assert_frame_equal(in_order(summary), in_order(expected), check_like=True)


def test_joined_runs_keep_own_measures_other_strategies_and_each_replicate_once():
    null, aic = (lc.simulate(design, ["aic"], 30) for design in BOTH)
    extra = lc.simulate(BOTH[1], ["aic"], 30, measures={"first": lambda s, c: 0 in c.terms})
    joined = pd.concat([null, aic, lc.simulate(BOTH[1], ["bic"], 30), aic.head(10), extra])
    results, together = lc.Results.from_runs(joined), lc.study(BOTH, TWO, 30)
    assert results.difference(*TWO, "size") == pytest.approx(together.difference(*TWO, "size"))
    assert results.mean("aic", "first") == pytest.approx(
        (extra["first"].mean(), extra["first"].sem())
    )
    with pytest.raises(lc.InputError, match="its own label"):
        lc.summarize(pd.concat([aic, lc.simulate(BOTH[1], {"aic": "bic"}, 30)]))


def test_a_constant_measure_of_ones_own_is_no_setting_and_rows_from_before_still_open():
    plain = lc.simulate(BOTH[1], ["aic"], 30)
    own = lc.simulate(BOTH[1], ["aic"], 30, measures={"one": lambda s, c: 1})
    assert lc.Results.from_runs(pd.concat([plain, own])).mean("aic", "one") == (1, 0)
    own = lc.simulate(BOTH[1], ["aic"], 30, measures={"first": lambda s, c: 0 in c.terms})
    joined = pd.concat([plain, own, lc.simulate(lc.Discrimination(5, 100), ["aic"], 5)])
    pd.testing.assert_frame_equal(
        lc.summarize(joined.drop(columns="measures")), lc.summarize(joined)
    )


def test_rows_survive_a_csv_file(tmp_path):
    runs = lc.simulate(BOTH, ["mdl", "bic"], 30)
    runs.to_csv(tmp_path / "runs.csv", index=False)
    again = lc.summarize(pd.read_csv(tmp_path / "runs.csv"))
    pd.testing.assert_frame_equal(again, lc.summarize(runs))


def test_a_paired_difference_uses_the_replicates_that_both_have():
    design, rivals = own(effects={"a": 0.5}), ["lasso", "bic"]  # an empty model has no slope
    slopes = lc.simulate(design, rivals, 200).pivot(index="replicate", columns="strategy")["slope"]
    paired = (slopes["lasso"] - slopes["bic"]).dropna()
    assert len(paired) < slopes.count().min()
    difference = lc.study(design, rivals, 200).difference(*rivals, "slope")
    assert difference == pytest.approx((paired.mean(), paired.sem()))


def test_the_frontier_is_the_lower_envelope():
    frontier = lc.Frontier(lc.study(BOTH, lc.KARHUNEN, 400))
    segments = frontier.segments(5)
    assert len(segments) > 1 and (segments["start"].iloc[0], segments["end"].iloc[-1]) == (0, 5)
    for phi in np.linspace(0.013, 4.99, 200):
        winner = segments.query("start <= @phi < end")["strategy"].item()
        assert frontier.loss(winner, phi) == min(frontier.loss(name, phi) for name in lc.KARHUNEN)


@pytest.mark.parametrize("sensitivity", ["sens1", "sens2"])
@pytest.mark.parametrize("names", [lc.KARHUNEN, ["mdl"], ["full"]])
def test_the_useful_range_is_where_a_strategy_beats_both_trivial_rules(sensitivity, names):
    frontier = lc.Frontier(lc.study(BOTH, names, 400), sensitivity=sensitivity)
    low, high = frontier.useful_range()
    for phi in np.linspace(0.013, 4.99, 200):
        bar = min(phi, 1 if sensitivity == "sens2" else 1 + phi)
        assert (frontier.lowest(phi) < bar) == (low < phi < high)


def drawn(axes, label):
    (line,) = (line for line in axes.lines if line.get_label() == label)
    return line


def test_a_plot_draws_the_measures_against_whatever_varied():
    effects = [0.2, 0.5, 1.0]
    rivals = {"bic": "bic", "mine": "aic", "yours": "wald"}
    results = lc.study([lc.Algorithm1(n, e) for n in (50, 99) for e in effects], rivals, 20)
    figure = results.plot("sens2")
    assert [axes.get_title("left") for axes in figure.axes] == ["(a) n = 50", "(b) n = 99"]
    expected = [results.where(n=99, effect=e).mean("mine", "sens2").value for e in effects]
    assert drawn(figure.axes[1], "mine").get_xydata().T.tolist() == [effects, expected]
    assert len({drawn(figure.axes[0], name).get_color() for name in ("BIC", "mine", "yours")}) == 3
    assert results.plot("sens2", x="n").axes[0].get_xlabel() == "n"
    rows = results.where(n=50, effect=1.0).plot().axes[0].get_yticklabels()
    assert [row.get_text() for row in rows] == ["BIC", "mine", "yours"]


def test_a_frontier_plot_pairs_each_design_with_its_null_and_draws_the_trivial_rules():
    nulls = [lc.Algorithm1(n, true_terms=0) for n in (50, 99)]
    results = lc.study(nulls + [lc.Algorithm1(n, e) for n in (99, 50) for e in (0.3, 1)], TWO, 50)
    axes = lc.Frontier(results).plot(2).axes[1]
    assert axes.get_title("left") == "(b) n = 99, effect = 1"
    alarms = 1 - results.where(n=99).mean("aic", "spec").value
    misses = 1 - results.where(n=99, effect=1).mean("aic", "sens2").value
    assert drawn(axes, "AIC").get_ydata().tolist() == [alarms, alarms + 2 * misses]
    assert drawn(axes, "Keep no term").get_ydata().tolist() == [0, 2]
    assert drawn(axes, "Keep every term").get_ydata().tolist() == [1, 1]
    with pytest.raises(lc.InputError, match="a design with no effect"):
        lc.Frontier(results.where(true_terms=1)).plot()


def test_a_frontier_may_run_to_infinity():
    frontier = lc.Frontier(lc.study(BOTH, lc.KARHUNEN, 200))
    assert list(frontier.segments(np.inf)["strategy"]) == list(frontier.segments(1e6)["strategy"])


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda results: results.where(efect=0.45), "Did you mean 'effect'"),
        (lambda results: lc.Frontier(results.where(true_terms=1)).segments(3), "true_terms=0"),
        (lambda results: lc.Frontier(results, ["aicx"]).segments(3), "Did you mean 'aic'"),
        (lambda results: lc.Frontier(results, sensitivity="sens3").lowest(1), "one of sens1"),
        (lambda results: lc.Frontier(results).segments(-1), "must be positive"),
    ],
)
def test_a_slip_in_a_question_to_the_results_is_named(ask, message):
    with pytest.raises(lc.InputError, match=message):
        ask(lc.study(BOTH, TWO, 20))


def test_a_setting_is_known_in_a_joined_run_that_lacks_its_first_replicates():
    first, second = (lc.simulate(own(effects={name: 1}), TWO, 9) for name in "ab")
    summary = lc.summarize(pd.concat([first, second.query("replicate > 2")]))
    assert "effect[b]" in summary and set(summary["replicates"]) == {9, 6}


@pytest.mark.parametrize("run", [lc.simulate, lc.study])
@pytest.mark.parametrize("name", ["error", "notes", "n", "seed"])
def test_a_measure_may_not_take_the_name_of_a_column(run, name):
    with pytest.raises(lc.InputError, match="Rename that measure"):
        run(BOTH[1], TWO, 2, measures={name: "size"})


def test_an_infinite_measure_has_an_infinite_mean():
    measures = {"size": "size", "odds": lambda sample, choice: np.inf}
    results = lc.study(BOTH[1], ["aic"], 1, measures=measures)
    assert results.mean("aic", "odds").value == np.inf
    assert np.isfinite(results.mean("aic", "size").value)


def test_frontiers_of_custom_designs_are_paired_and_titled():
    null = own(covariates={"a": lc.Normal(0, 1), "b": lc.Normal()}, effects={})
    results = lc.study([null, own(), own(effects={"b": 1})], TWO, 20)
    titles = [axes.get_title("left") for axes in lc.Frontier(results).plot().axes]
    assert titles == ["(a) effect[a] = 1", "(b) effect[a] = 0"]
    with pytest.raises(lc.InputError, match="No design has"):
        results.where(n=61).usable()


def test_questions_that_would_get_a_misleading_answer_are_refused():
    aic, bic = (lc.study(BOTH[1], [name], 20) for name in TWO)
    with pytest.raises(lc.InputError, match="from_runs"):
        (aic + bic).difference(*TWO, "sens2")
    with pytest.raises(lc.InputError, match="same n"):
        lc.Frontier(aic + lc.study(lc.Algorithm1(500, true_terms=0), ["aic"], 20)).advice(3)
    with pytest.raises(lc.InputError, match="not a design"):
        lc.study(lc.Algorithm1, TWO)
    with pytest.raises(lc.InputError, match="concat"):
        lc.summarize([lc.simulate(BOTH, TWO, 2)])


def test_a_setting_is_found_up_to_rounding_and_saved_row_numbers_are_none(tmp_path):
    runs = lc.simulate([lc.Algorithm1(50, e) for e in np.arange(0.1, 0.5, 0.1)], TWO, 5)
    runs.to_csv(tmp_path / "runs.csv")
    for rows in runs, pd.read_csv(tmp_path / "runs.csv"), runs.reset_index():
        assert lc.Results.from_runs(rows).where(effect=0.3).summary["used"].tolist() == [5] * 6


def test_the_best_brier_score_is_the_lowest():
    results = lc.study(lc.Discrimination(30, 100), ["full", "ridge"], 20, measures=["brier"])
    assert results.best("brier") == ["ridge"] and results.best("brier", highest=True) == ["full"]


def test_a_sweep_over_one_pairs_correlation_has_it_on_the_axis():
    designs = [own(correlation={("b", "a"): value}) for value in (0.6, 0, 0.3)]
    (axes,) = lc.study(designs, ["bic"], 5).plot("sens2").axes
    assert axes.get_xlabel() == "correlation[a,b]"
    assert list(drawn(axes, "BIC").get_xdata()) == [0, 0.3, 0.6]
