"""Twelve designs with known odds ratios, and how often the intervals hold them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

import logitchoice as lc

STRATEGIES = {"step_bic": lc.Stepwise("bic"), "step_ml": lc.Stepwise(), "lasso": lc.Lasso(cv=4)}


@dataclass(frozen=True)
class Truth:
    n: int
    p: int
    effects: tuple = ()  # of the first columns
    intercept: float = 0.0
    correlation: float = 0.0
    factors: bool = False  # the first term has four unequal levels, and the second is a rare binary
    groups: int = 0  # of unequal sizes, within which the first half of the columns are constant

    def draw(self, rng):
        n, p = self.n, self.p
        x = np.sqrt(1 - self.correlation) * rng.standard_normal((n, p))
        x += np.sqrt(self.correlation) * rng.standard_normal((n, 1))
        latent, groups = rng.standard_normal(n), None
        if self.groups:
            shares = np.linspace(1, 3, self.groups)
            groups = rng.choice(self.groups, n, p=shares / shares.sum())
            shared = min(p // 2, self.groups // 4)
            x[:, :shared] = rng.standard_normal((self.groups, shared))[groups]
            latent = np.sqrt(0.75) * latent + 0.5 * rng.standard_normal(self.groups)[groups]
        X = pd.DataFrame(x).add_prefix("x")
        if self.factors:
            X["x0"] = pd.cut(X["x0"], [-9, 0, 0.7, 1.4, 9], labels=list("abcd"))
            X["x1"] = (X["x1"] > 1.6) * 1.0
        columns = pd.get_dummies(X.iloc[:, :1], drop_first=True).join(X.iloc[:, 1:]).to_numpy(float)
        coef = np.pad(self.effects, (0, columns.shape[1] - len(self.effects)))
        # The errors are logistic even where groups share a part of them, so coef stays the truth.
        y = special.ndtr(latent) < special.expit(self.intercept + columns @ coef)
        return X, y, groups, np.exp(coef)


DESIGNS = {
    "noise": Truth(200, 10),
    "weak effects": Truth(300, 10, (0.25,) * 5),
    "strong effects": Truth(150, 8, (1.5, -1.5, 1.0)),
    "five rows a column": Truth(60, 12, (1.0, -0.7)),
    "correlated": Truth(300, 10, (0.5, -0.5, 0.3), correlation=0.8),
    "large": Truth(3000, 8, (0.1, 0.1, 0.3), -1.0, 0.3),
    "rare events": Truth(600, 10, (0.6, 0.4), -3.4),
    "factors": Truth(250, 8, (0.0, 0.6, 1.0, 0.8, 0.4), factors=True),
    "factors, rare events": Truth(500, 6, (0.5, 0.0, -0.7, -1.0), -2.5, 0.3, factors=True),
    "6 groups": Truth(360, 5, (0.0, 0.4), groups=6),
    "20 groups": Truth(400, 8, (0.4, 0.0, 0.0, 0.0, 0.4), -1.0, groups=20),
    "150 groups, factors": Truth(500, 6, (0.0, 0.5, 0.5), -0.5, factors=True, groups=150),
}


def trials(design, replicates, seed=1):
    """By dataset: the share of plain intervals that cover, and of each strategy's that miss."""
    rng, rows = np.random.default_rng(seed), []
    for _ in range(replicates):
        X, y, groups, truth = design.draw(rng)
        row = {}
        for name, strategy in STRATEGIES.items():
            selected = strategy.fit(X, y, groups=groups).selected_
            table = lc.odds_ratios(X, y, selected, groups=groups).assign(truth=truth)
            shown, chosen = table.dropna(subset="low"), table.dropna(subset="selected_low")
            row["coverage"] = shown["truth"].between(shown["low"], shown["high"]).mean()
            holds = chosen["truth"].between(chosen["selected_low"], chosen["selected_high"])
            row[name] = 1 - holds.mean() if len(chosen) else 0.0
        rows.append(row)
    return pd.DataFrame(rows).dropna()
