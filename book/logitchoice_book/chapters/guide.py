"""The guide's advice, from each aim's table of `aims.regret`."""

from collections.abc import Mapping

import pandas as pd

from logitchoice.labels import EVERY_TERM, NO_TERM, label, listed
from logitchoice_book import page
from logitchoice_book.papers.aims import PHI, safest

_REASONS = {
    "ridge": "It never throws signal away, and its shrinkage tames the noise that it keeps.",
    "step_bic": "Its price for a term is high, and it judges each term given the others.",
    "step_ml": "Its price for a term is low, and it judges each term given the others.",
    "wald": "It tests each term alone, which is safe only while the terms are independent.",
    "lasso": "It drops the most useless terms and shrinks the rest.",
    "lasso_auc": "It drops the most useless terms and shrinks the rest.",
    "adaptive_lasso": "It shrinks weak terms hard and strong ones little.",
    "lasso_ml": "It keeps terms generously.",
    EVERY_TERM: "Any strategy that drops noise also drops too many real terms.",
    NO_TERM: "What the strategies keep there is too often noise.",
}
_PURPOSES = {
    "ranking": "To rank new cases",
    "probabilities": "To predict probabilities",
    "few false alarms": "To report terms with few false alarms",
    "few missed effects": "To miss few real terms",
}
Regret = Mapping[str, pd.DataFrame]  # by aim
Situations = Mapping[str, str]  # the query that picks out each one's settings


def _use(name: str) -> str:
    return name if name in (NO_TERM, EVERY_TERM) else f"use {label(name)}"


def advise(regret: Regret, aim: str, situations: Situations, unit: str, form: str = ".3f") -> None:
    """The default with its reason and its cost, and a table of when to depart from it."""
    behind = regret[aim]
    if not (default := safest(behind)):
        page.say("*This atlas has no setting in which that question arises.*")
        return
    page.say(
        f"**If you know nothing more, {_use(default)}.** {_REASONS.get(default, '')} It gives up "
        f"{behind[default].mean():{form}} in {unit} on average, and at most "
        f"{behind[default].quantile(0.95):{form}} in 19 settings of 20."
    )
    rows = []
    for situation, condition in situations.items():
        own = behind.query(condition)
        if best := safest(own):
            rows.append((situation, label(best), own[default].mean() - own[best].mean()))
    table = pd.DataFrame(rows, columns=["if you expect", "best", "gain"])
    caption = (
        f"The best choice for {aim} by situation, and what it gains in {unit} over the default."
    )
    page.table(table, f"guide-{aim.replace(' ', '-')}", caption, {"gain": f"{{:{form}}}"})


def karhunens_advice(frontier: pd.DataFrame) -> None:
    at_half = frontier.query("start <= 0.5 < end")
    if len(at_half):
        ways = listed(f"{_use(row.strategy)} at n = {row.n:,}" for row in at_half.itertuples())
        page.say(
            "With a false alarm twice as costly as a miss, "
            f"[Karhunen's experiment](main-results.md) says to {ways}."
        )


def in_brief(regret: Regret, predicting: Situations, finding: Situations) -> pd.DataFrame:
    """The rows of ``guide.csv``: each aim's default, and the main reason to depart from it."""
    rows = []
    for aim, purpose in _PURPOSES.items():
        if not (default := safest(regret[aim])):
            continue
        when = "a few clear effects among many terms"
        condition = predicting["few real terms, clear effects"]
        if aim in PHI:
            when = "clear effects and mild correlation"
            condition = finding["clear effects, mild correlation"]
        advice = f"**{purpose}, {_use(default)}.**"
        other = safest(regret[aim].query(condition))
        if other and other != default:
            advice += f" If you expect {when}, {_use(other)}."
        rows.append({"aim": aim, "advice": advice})
    return pd.DataFrame(rows)
