import numpy as np
import pandas as pd

import logitchoice as lc
from logitchoice_book.chapters import methods


def test_criteria_that_agree_share_a_line():
    scores = pd.DataFrame({"terms": ["a", "a + b"], "aic": [2, 1], "bic": [1, 2], "mdl": [0, -1]})
    assert methods.winners(scores, ["aic", "bic", "mdl"]).splitlines() == [
        "- The lowest score under BIC belongs to `a`.",
        "- The lowest score under AIC and MDL belongs to `a + b`.",
    ]


def test_the_answer_counts_models_and_their_terms():
    text = methods.answer({(), ("a",), ("a", "b", "c")}, 5000)
    assert "5,000 clients" in text
    assert "**3 models**. The smallest has 0 of the four terms, and the largest 3." in text
    assert "**1 model**" in methods.answer({("a",)}, 10)


def test_the_path_is_per_standard_deviation_and_marks_the_chosen_penalty():
    rng = np.random.default_rng(1)
    X = pd.DataFrame({"a": rng.normal(0, 10, 100), "b": rng.normal(0, 1, 100)})
    lasso = lc.Lasso(random_state=1).fit(X, X["a"] + rng.normal(0, 10, 100) > 0)
    figure = methods.path_figure(lasso, np.array([10, 1]))
    path, curve = figure.axes
    first, second = path.lines[:2]  # drawn from the smallest penalty up
    assert np.allclose(first.get_ydata()[::-1], 10 * lasso.coef_path_[:, 0])
    assert first.get_linestyle() != second.get_linestyle()
    assert np.allclose(curve.lines[0].get_ydata()[::-1], lasso.cv_scores_)
    assert curve.lines[-1].get_xdata()[0] == np.log(lasso.lambda_)
    assert path.xaxis_inverted()
    assert [text.get_text() for text in figure.legends[0].texts] == ["a", "b"]
