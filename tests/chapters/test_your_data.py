"""The sentences and figures of the report."""

import numpy as np
import pandas as pd
import pytest

from logitchoice.analysis.planted import Mistakes
from logitchoice.labels import EVERY_TERM, NO_TERM
from logitchoice_book.chapters import your_data


@pytest.mark.parametrize(
    ("scores", "digits"), [([0.25, 0.21], 4), ([0.11621, 0.11624], 5), ([0.007641, 0.007643], 6)]
)
def test_brier_scores_get_the_digits_that_tell_them_apart(scores, digits):
    assert your_data._digits_to_tell_apart(scores) == digits


@pytest.mark.parametrize(
    ("useful", "level", "misses", "said"),
    [
        (["bic"], ["bic"], 0.2, "It has the lowest loss"),
        (["bic", "aic"], ["aic", "bic"], 0.2, "shares the lowest loss with AIC"),
        ([], ["bic"], 0.7, "misses most of the planted terms"),
        ([], ["bic"], 0.2, "does not clearly beat"),
    ],
)
def test_the_page_says_why_it_follows_a_strategy(useful, level, misses, said):
    rates, trivial = pd.DataFrame({"misses": [misses]}, ["bic"]), {NO_TERM: 2, EVERY_TERM: 6}
    mistakes = Mistakes(2, 0.45, 1.0, rates, pd.DataFrame(), trivial, useful, level, 100)
    assert said in your_data._why_it_is_followed(mistakes, "bic")


def test_the_forest_plot_has_a_logarithmic_axis_and_both_intervals():
    ratios = pd.DataFrame(
        [(2.0, 1.2, 3.0, True, 1.1, 3.5), (0.9, 0.5, 1.6, False, np.nan, np.nan)],
        ["age", "bmi"],
        ["odds_ratio", "low", "high", "selected", "selected_low", "selected_high"],
    )
    (axes,) = your_data._forest(ratios).axes
    plain, widened = (bars.get_segments()[0][:, 0].tolist() for bars in axes.collections[:2])
    assert (plain, widened) == ([1.2, 3.0], [1.1, 3.5])
    assert axes.get_xscale() == "log" and "logarithmic" in axes.get_xlabel()
    assert 1 in axes.get_xticks()
