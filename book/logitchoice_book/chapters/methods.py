"""The figure and computed sentences of the chapter that defines the strategies."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from logitchoice.estimators import Lasso
from logitchoice.studies import plots
from logitchoice_book.text import words


def winners(scores: pd.DataFrame, criteria: list[str]) -> str:
    best = scores.set_index("terms")[criteria].idxmin()
    return "\n".join(
        f"- The lowest score under {words.labels(own.index)} belongs to `{terms}`."
        for terms, own in best.groupby(best)
    )


def path_figure(lasso: Lasso, spread: np.ndarray) -> Figure:
    """``spread`` is each column's standard deviation."""
    figure, (path, curve) = plots.panels(["The path", "Cross-validation"], 2.8)
    at, scores, errors = np.log(lasso.lambdas_), lasso.cv_scores_, lasso.cv_errors_
    sns.lineplot(pd.DataFrame(lasso.coef_path_ * spread, at, lasso.columns_), ax=path)
    sns.lineplot(x=at, y=scores, color="#882255", ax=curve)
    curve.fill_between(at, scores - errors, scores + errors, color="#882255", alpha=0.15, lw=0)
    for axes, ylabel in (path, "Coefficient per SD"), (curve, "Mean squared error"):
        axes.axvline(np.log(lasso.lambda_), c="black", ls="--", lw=0.8)
        axes.set(xlabel="log λ", ylabel=ylabel, xlim=(at[0], at[-1]))
    plots.legend(figure)
    return figure


def answer(models: set[tuple[str, ...]], rows: int) -> str:
    return (
        "Every strategy makes a term pay for its place, by a test, by a price for each parameter "
        "or by a penalty on the coefficients. They differ in how much they ask. On the same "
        f"{rows:,} clients, Karhunen's nine strategies arrive at "
        f"**{words.count(len(models), 'model')}**. The smallest has {min(map(len, models))} of the "
        f"four terms, and the largest {max(map(len, models))}. One dataset cannot tell us which is "
        "right."
    )
