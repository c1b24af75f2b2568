import numpy as np
import pytest

import logitchoice as lc
from logitchoice_book.chapters import algorithm_1


@pytest.fixture(scope="module")
def runs():
    designs = [lc.Algorithm1(n, 0.45, d) for n in (60, 200) for d in (0, 1)]
    return lc.simulate(designs, ["aic", "bic"], 30, seed=1, jobs=1)


def test_each_column_is_split_in_two():
    problem = lc.draw(lc.Algorithm1(200), 1).problem
    (axes,) = algorithm_1.shares_figure(problem).axes
    names = [text.get_text() for text in axes.get_yticklabels()]
    assert names[:6] == ["x1 ≤ 0", "x1 > 0", "x2 ≤ 0", "x2 > 0", "x3 = 0", "x3 = 1"]
    events = problem.y[problem.x[:, 2] == 1]
    reach = 2 * events.std(ddof=1) / len(events) ** 0.5
    dots, *bars = axes.lines
    assert dots.get_xdata()[5] == pytest.approx(events.mean())
    assert np.allclose(bars[5].get_xdata(), events.mean() + np.array([-reach, reach]))


def test_specificity_runs_from_the_first_ten_datasets_to_all(runs):
    (axes,) = algorithm_1.settling_figure(runs, 200).axes
    for line, name in zip(axes.lines, ["aic", "bic"], strict=False):
        spec = runs[(runs["n"] == 200) & (runs["strategy"] == name)]["spec"].dropna()
        assert np.allclose(line.get_xydata()[[0, -1]], [[10, spec[:10].mean()], [30, spec.mean()]])


def test_the_answer_gives_the_rates_at_one_size(runs):
    rate = runs[runs["n"] == 200].groupby("strategy")[["spec", "sens2"]].mean().map("{:.0%}".format)
    text = algorithm_1.answer(lc.Results.from_runs(runs), 200, 0.45)
    assert "first test in {} of datasets and the second in {}.".format(*rate.loc["aic"]) in text
    assert "BIC passes them in {} and {}.".format(*rate.loc["bic"]) in text
