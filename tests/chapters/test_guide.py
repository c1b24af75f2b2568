from unittest.mock import Mock

import pandas as pd
import pytest

from logitchoice.labels import NO_TERM
from logitchoice_book.chapters import guide as show

BEHIND = pd.DataFrame({"ridge": [0, 0.02], "step_bic": [0.1, 0]}, pd.Index([100, 800], name="n"))
REGRET = {
    "ranking": BEHIND,
    "probabilities": BEHIND.assign(ridge=0.5),
    "few false alarms": BEHIND.rename(columns={"ridge": NO_TERM}),
    "few missed effects": BEHIND.head(0),
}


@pytest.fixture(autouse=True)
def page(monkeypatch):
    monkeypatch.setattr(show, "page", shown := Mock())
    return shown


def test_advice_gives_the_default_its_cost_and_the_gain_from_departing(page):
    show.advise(REGRET, "ranking", {"many rows": "n > 500", "never": "n > 900"}, "Gini")
    (said,) = page.say.call_args.args
    assert said.startswith("**If you know nothing more, use Ridge.** It never throws signal away")
    assert "0.010 in Gini on average, and at most 0.019" in said
    assert page.table.call_args.args[0].to_numpy().tolist() == [["many rows", "Stepwise BIC", 0.02]]


def test_an_aim_without_settings_gets_no_advice(page):
    show.advise(REGRET, "few missed effects", {}, "loss")
    assert "no setting" in page.say.call_args.args[0]
    page.table.assert_not_called()


def test_the_brief_names_an_exception_only_where_it_differs():
    predicting = {"few real terms, clear effects": "n > 500"}
    finding = {"clear effects, mild correlation": "n < 500"}
    assert list(show.in_brief(REGRET, predicting, finding)["advice"]) == [
        "**To rank new cases, use Ridge.** If you expect a few clear effects among many terms, "
        "use Stepwise BIC.",
        "**To predict probabilities, use Stepwise BIC.**",
        "**To report terms with few false alarms, keep no term.**",
    ]


def test_karhunens_advice_is_read_at_a_half(page):
    frontier = pd.DataFrame(
        {"n": 1000, "strategy": ["bic", "aic"], "start": [0, 0.5], "end": [0.5, 3]}
    )
    show.karhunens_advice(frontier)
    assert page.say.call_args.args[0].endswith("says to use AIC at n = 1,000.")
