"""The aims that the atlas and the guide give advice for, and the loss under each."""

from typing import Any

import pandas as pd

from logitchoice.labels import EVERY_TERM, NO_TERM

SETTINGS = ["n", "terms", "real_terms", "effect", "correlation", "event_rate"]
PHI = {"few false alarms": 0.25, "both mistakes alike": 1.0, "few missed effects": 4.0}
AIMS = ["ranking", "probabilities", *PHI]


def losses(atlas: pd.DataFrame, aim: str) -> pd.DataFrame:
    """Each strategy's loss at each setting, with the trivial rules beside them. Lower is better."""
    wide = atlas.pivot(index=SETTINGS, columns="strategy")
    if aim == "ranking":
        return beside_trivial({NO_TERM: 0.0}, -wide["gini"].dropna(axis=1, how="all"))
    if aim == "probabilities":  # as a share of the Brier score of the overall event rate
        rate = wide.index.get_level_values("event_rate")
        relative = wide["brier"].dropna(axis=1, how="all").div(rate * (1 - rate), axis=0)
        return beside_trivial({NO_TERM: 1.0}, relative)
    some_noise = 1.0 * (
        wide.index.get_level_values("real_terms") < wide.index.get_level_values("terms")
    )
    loss = wide["noise"].fillna(0) + PHI[aim] * (1 - wide["found"])
    choosers = loss.loc[:, (wide["found"] < 1).any()]
    return beside_trivial({NO_TERM: PHI[aim], EVERY_TERM: some_noise}, choosers)


def beside_trivial(trivial: dict[str, Any], strategies: pd.DataFrame) -> pd.DataFrame:
    """The trivial rules come first, so that they win any tie."""
    return pd.DataFrame(trivial, strategies.index).join(strategies)


def contenders(loss: pd.DataFrame, band: pd.Series) -> pd.DataFrame:
    """The lowest loss at each setting and those within the band of it, with the rest blank."""
    trivial = loss.filter([NO_TERM, EVERY_TERM])
    strategies = loss.drop(columns=trivial.columns)
    worth_using = strategies.where(strategies.le(trivial.min(axis=1), axis=0))
    choices = worth_using.join(trivial)
    return choices.where(choices.le(loss.min(axis=1) + band, axis=0))


def regret(atlas: pd.DataFrame, aim: str) -> pd.DataFrame:
    """How far each choice is behind the best one, at each setting."""
    loss = losses(atlas, aim)
    if aim in PHI:  # finding terms is a question only where some of them are noise
        loss = loss.query("real_terms < terms")
    return loss.sub(loss.min(axis=1), axis=0)


def safest(behind: pd.DataFrame) -> str | None:
    """The choice with the least regret on average over these settings, if there are any."""
    return None if behind.empty else behind.mean().idxmin()
