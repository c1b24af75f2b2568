"""The theory chapter's sentences and tables, on rows with known gaps."""

import pandas as pd

from logitchoice_book import page
from logitchoice_book.chapters import theory


def test_closeness_averages_absolute_gaps_at_the_smallest_and_largest_sample():
    both = pd.DataFrame({"n": [1000, 50, 50], "estimate": [0.51, 0.4, 0.8], "theory": 0.5})
    said = theory.closeness(both.assign(mcse=0.02))
    assert "0.200 from the lines at n = 50, and 0.010 at n = 1,000" in said
    assert said.endswith("about 0.020.")


def test_the_tables_give_each_strategys_gaps_and_then_every_value(monkeypatch):
    shown = {}
    monkeypatch.setattr(page, "table", lambda rows, name, *_, **__: shown.update({name: rows}))
    beside = pd.DataFrame({"strategy": ["wald", "wald", "aic"], "gap": [0.25, 0.75, 0.1]})
    theory.tables(beside.assign(n=[100, 350, 100], measure="spec", published=0.5, theory=0.6))
    assert shown["theory-gaps"].to_dict("list") == {
        "strategy": ["Wald", "AIC"],
        "mean gap": [0.5, 0.1],
        "largest gap": [0.75, 0.1],
    }
    assert shown["theory-values"].loc[100, "AIC", "Specificity"].tolist() == [0.5, 0.6]


def test_the_answer_has_the_mean_and_the_worst_gap():
    said = theory.answer(pd.Series([0.01, 0.03]), 0.518)
    assert "all 2 of" in said and "0.020 on average and 0.030 at worst" in said
    assert "stays at 0.52" in said
