"""The figure and computed sentences of the chapter on a corrected AIC."""

from matplotlib.figure import Figure

from logitchoice.studies import plots
from logitchoice.studies.results import Results
from logitchoice_book.text.words import number


def bias_figure(bias: Results) -> Figure:
    figure, (axes,) = plots.panels([""], 2.6)
    plots.lines(axes, bias.summary.assign(strategy=bias.summary["measure"]), "n", ["aic", "caic"])
    axes.axhline(0, c="grey", lw=0.8)
    axes.set_ylabel("Shortfall in deviance")
    plots.legend(figure)
    return figure


def shortfalls(bias: Results, n: int) -> str:
    before, after = (bias.where(n=n).mean("full", name).value for name in ("aic", "caic"))
    return (
        f"With {n:,} rows, AIC falls short of its target by {number(before, 2)} in deviance, and "
        f"corrected AIC by {number(after, 2)}."
    )


def specificities(results: Results, n: int) -> str:
    spec = {name: results.where(n=n).mean(name, "spec").value for name in results.strategies}
    return (
        f"With {n:,} rows, corrected AIC's specificity is {spec['caic']:.2f}, against "
        f"{spec['aic']:.2f} for AIC, {spec['aicc']:.2f} for AICc and {spec['bic']:.2f} for BIC."
    )
