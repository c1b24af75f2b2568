from unittest.mock import Mock

import pandas as pd
import pytest

from logitchoice.labels import NO_TERM
from logitchoice_book.chapters import index as show

FRONTIER = pd.DataFrame(
    [(100, NO_TERM, 0, 1), (100, "aic", 1, 3), (1000, "bic", 0, 1.5), (1000, "aic", 1.5, 3)],
    columns=["n", "strategy", "start", "end"],
)
GINIS = pd.DataFrame(
    [
        (10, 1000, "lasso", "probability", 0.5),
        (10, 1000, "step_ml", "probability", 0.51),
        (50, 100, "lasso", "probability", 0.6),
        (50, 100, "step_ml", "probability", 0.3),
        (50, 100, "step_ml", "link", 0.9),
    ],
    columns=["p", "n", "method", "scored_on", "gini"],
)


def test_the_figure_draws_each_range_and_shortfall_under_our_names():
    figure = show.answers(FRONTIER, show.shortfalls(GINIS))
    left, right = figure.axes
    assert [bar.get_width() for bar in left.patches] == [1, 2, 1.5, 1.5]
    assert list(right.lines[1].get_ydata()) == pytest.approx([0, 0.3])
    key = [text.get_text() for text in figure.legends[0].texts]
    assert key == ["Keep no term", "AIC", "BIC", "Lasso by AUC", "StepML"]


def test_the_sentences_name_the_winners(monkeypatch):
    monkeypatch.setattr(show, "page", page := Mock())
    show.findings(FRONTIER, show.shortfalls(GINIS))
    terms, ranking = (call.args[0] for call in page.say.call_args_list)
    assert "from keeping no term with 100 rows and BIC with 1,000 rows." in terms
    assert "At φ = 2 it comes from AIC with 100 or 1,000 rows." in terms
    assert "within 0.010 of each other. With 2, Lasso by AUC is 0.30 ahead of StepML." in ranking


def test_without_a_frontier_only_ranking_is_described(monkeypatch):
    monkeypatch.setattr(show, "page", page := Mock())
    show.findings(FRONTIER.head(0), show.shortfalls(GINIS))
    assert page.say.call_count == 1
