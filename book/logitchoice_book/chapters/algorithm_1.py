"""The figures and answer of the chapter that builds Karhunen's experiment."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from logitchoice.problem import Problem
from logitchoice.studies import plots
from logitchoice.studies.results import Results


def shares_figure(problem: Problem) -> Figure:
    outcomes = {}
    for name, values in zip(problem.terms.columns, problem.x.T, strict=True):
        low, high = ("≤ 0", "> 0") if name in ("x1", "x2") else ("= 0", "= 1")
        outcomes[f"{name} {low}"] = problem.y[values <= 0].astype(float)
        outcomes[f"{name} {high}"] = problem.y[values > 0].astype(float)
    figure, (axes,) = plots.panels([""], 2.8)
    sns.pointplot(outcomes, orient="h", errorbar=("se", 2), color="#332288", ls="none", ax=axes)
    axes.axvline(0.5, c="black", lw=0.8)
    axes.set(xlabel="Share of events")
    return figure


def settling_figure(runs: pd.DataFrame, n: int) -> Figure:
    rows = runs.loc[(runs["n"] == n) & (runs["true_terms"] == 0), ["replicate", "strategy", "spec"]]
    total = rows["replicate"].nunique()
    counts = np.unique(np.geomspace(min(10, total - 1), total, 200).astype(int))
    so_far = pd.concat(rows[rows["replicate"] < count].assign(count=count) for count in counts)
    figure, (axes,) = plots.panels([""], 2.6)
    style = plots.by_strategy(rows["strategy"].unique())
    sns.lineplot(so_far, x="count", y="spec", errorbar=("se", 2), ax=axes, **style)
    axes.set(xscale="log", ylim=(0, 1.02), xlabel="Datasets so far", ylabel="Specificity")
    plots.legend(figure)
    return figure


def answer(results: Results, n: int, effect: float) -> str:
    rate = results.where(n=n).summary.groupby(["strategy", "measure"])["estimate"].first()
    return (
        "He asks two things of a strategy: to keep nothing when nothing matters, and to keep the "
        f"true term when one does. With {n:,} rows and an effect of {effect:g}, AIC passes the "
        f"first test in {rate['aic', 'spec']:.0%} of datasets and the second in "
        f"{rate['aic', 'sens2']:.0%}. BIC passes them in {rate['bic', 'spec']:.0%} and "
        f"{rate['bic', 'sens2']:.0%}. **A higher price for a term buys fewer false alarms with "
        "more missed effects.**"
    )
