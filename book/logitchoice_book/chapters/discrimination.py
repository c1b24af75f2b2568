"""The figures, sentences and claims of the chapter on the second paper's simulation."""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from logitchoice.studies import plots
from logitchoice.studies.results import CLOSE, Estimate, Results
from logitchoice_book import page
from logitchoice_book.chapters import shared
from logitchoice_book.papers import reference, verdicts
from logitchoice_book.papers.verdicts import MUCH, Case, Claim, Trio, above, below, in_prose, worst
from logitchoice_book.text import words

CELL = ["p", "n", "rho", "event_rate"]
_SIZES, _EFFECT = (100, 200, 500, 1000), 0.5  # the paper's
_GRID = frozenset(product([10, 30, 50], _SIZES, [0.5, 0.9], [0.5, 0.2]))


def _figure_name(rate: float) -> str:
    return f"gini-at-rate-{100 * rate:g}".replace(".", "-")


def gini_figure(figure: Figure, rate: float) -> None:
    caption = (
        f"Mean test Gini at an event rate of {rate:g}, with bars of two Monte Carlo errors. The "
        "thick grey line is that of the true coefficients."
    )
    alt = "Mean Gini against sample size for each method, by number of covariates and correlation."
    page.figure(figure, _figure_name(rate), caption, alt)


def gini_table(table: pd.DataFrame, rates: Sequence[float]) -> None:
    figures = words.listed(f"{{numref}}`{_figure_name(rate)}`" for rate in rates)
    page.say(
        f"In {figures}, the distance from a method up to the grey line is what it costs to "
        "estimate the coefficients from the training rows."
    )
    cells = words.wide(table, [*CELL, "scored_on"], "method", "gini")
    caption = "Mean test Gini in every cell, with its Monte Carlo error."
    page.table(cells, "gini-cells", caption, fold=True)


def findings(leads: pd.DataFrame, leader: str) -> str:
    """A Markdown list of the lead over each method, at the lowest and highest p/n."""
    items = []
    scored = leads.query("scored_on == 'probability'").dropna()
    for other, own in scored.groupby("method", sort=False):
        means, chance = own.groupby("ratio")["lead"].mean(), CLOSE * own["mcse"]
        ratios = means.index[[0, -1]].unique()
        ends = words.listed(f"{words.number(means[at], 2)} at p/n = {at:.2g}" for at in ratios)
        ahead, behind = (own["lead"] > chance).sum(), (own["lead"] < -chance).sum()
        items.append(
            f"- The lead of {in_prose(leader)} over {in_prose(other)} in mean Gini is {ends}. "
            f"Of the {words.count(len(own), 'setting')}, it is ahead by more than chance in "
            f"{ahead or 'none'} and behind in {behind or 'none'}."
        )
    return "\n".join(items)


def leads(figure: Figure, rows: pd.DataFrame, leader: str) -> None:
    """Finish the figure of the leads, and show it with what it says and its numbers."""
    for axes in figure.axes:
        axes.axhline(0, c="black", lw=0.8)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
    plots.legend(figure)
    caption = (
        f"How far {in_prose(leader)} is ahead of each other method. Each mark is one cell, and "
        "lines join the means at each p/n."
    )
    alt = "Differences in mean Gini against p/n, under the two scorings."
    page.figure(figure, "lead-by-ratio", caption, alt)
    page.say(
        "Panel (a) of {numref}`lead-by-ratio` has the paper's scoring. We put a lead down to "
        f"chance if it is within two paired errors.\n\n{findings(rows, leader)}"
    )
    caption = f"The lead of {in_prose(leader)} over each method, with its paired error."
    cells = words.wide(rows, [*CELL, "scored_on"], "method", "lead")
    page.table(cells, "leads", caption, fold=True)


def _widens(trios: dict[tuple, Trio], name: str, old: float, new: float, most: float) -> list[Case]:
    """Whether the lasso's lead over StepML grows, by at most so much, as one setting changes."""
    cases, place = [], CELL.index(name)
    for key, trio in trios.items():
        changed = (*key[:place], new, *key[place + 1 :])
        if key[place] == old and changed in trios:
            before, after = trio.lead("step_ml"), trios[changed].lead("step_ml")
            change = Estimate(after.value - before.value, np.hypot(before.error, after.error))
            found = (
                f"{trio.where}, the lead is {words.number(before.value)}, and with "
                f"{words.label(name)} = {new} it is {words.number(after.value)}."
            )
            cases.append(worst(above(change, 0, found), below(change, most, found)))
    return cases


def _closer_to_the_lasso(trio: Trio) -> Case:
    weights = {"lasso_ml": 2, "lasso_auc": -1, "step_ml": -1}
    margin = trio.results.contrast({(name, "gini_probability"): w for name, w in weights.items()})
    found = f"{trio.found('step_ml')} LassoML scores {trio.gini('lasso_ml'):.3f}."
    return worst(above(margin, 0, found), trio.beats("lasso_ml"))


def claims(results: Results, effect: float) -> list[Claim]:
    """Only the paper's own cells count for or against it."""
    trios, where = {}, "At p = {}, n = {:,}, ρ = {} and an event rate of {}"
    for cell in results:
        key = tuple(cell.label[name] for name in CELL)
        if effect == _EFFECT and key in _GRID and verdicts.has_trio(cell):
            trios[key] = Trio(where.format(*key), cell)

    def among(*keys: tuple) -> list[Trio]:
        return [trios[key] for key in keys if key in trios]

    high = [trio for (p, n, *_), trio in trios.items() if p / n > 0.2]
    reading = "We read high as above 0.2, the range that the paper says earlier studies left out."
    return [
        Claim(
            "high-ratio",
            "When p/n is high, the lasso discriminates better than both other methods.",
            [worst(trio.beats("lasso_ml"), trio.beats("step_ml")) for trio in high],
            reading,
        ),
        Claim(
            "much-better-step",
            "When p/n is high, the lasso is much better than StepML.",
            [trio.beats("step_ml", MUCH) for trio in high],
            reading,
        ),
        Claim(
            "much-better-refit",
            "When p/n is high, the lasso is much better than LassoML too.",
            [trio.beats("lasso_ml", MUCH) for trio in high],
            reading,
        ),
        verdicts.lasso_never_worse("never-worse", "in any cell of the simulation", trios.values()),
        Claim(
            "similar",
            "In simulation, the methods are similar when p/n is below 0.05.",
            [trio.similar() for (p, n, *_), trio in trios.items() if p / n < 0.05],
        ),
        Claim(
            "order",
            "In general, when p/n is above 0.05 the order is lasso, LassoML, StepML.",
            [trio.ordered() for (p, n, *_), trio in trios.items() if p / n > 0.05],
        ),
        Claim(
            "grows",
            "In general, the lasso's lead over StepML grows with p/n.",
            [case for new, old in pairwise(_SIZES) for case in _widens(trios, "n", old, new, 1)],
            "We lower n one step at a time, and hold the rest fixed.",
        ),
        Claim(
            "correlation",
            "In general, that lead seems slightly larger at ρ = 0.9 than at 0.5.",
            _widens(trios, "rho", 0.5, 0.9, most=MUCH),
            "We read this as larger, by no more than 0.10.",
        ),
        Claim(
            "rare-events",
            "In general, that lead seems larger at an event rate of 0.2 than of 0.5.",
            _widens(trios, "event_rate", 0.5, 0.2, most=1),
        ),
        Claim(
            "between",
            "At p = 50, n = 100 and an event rate of 0.5, LassoML lies between the other two, "
            "closer to the lasso.",
            list(map(_closer_to_the_lasso, among((50, 100, 0.5, 0.5), (50, 100, 0.9, 0.5)))),
        ),
        Claim(
            "example-similar",
            "At p = 50, n = 500 and ρ = 0.9, the methods are similar at an event rate of 0.5.",
            [trio.similar() for trio in among((50, 500, 0.9, 0.5))],
        ),
        Claim(
            "example-rare",
            "At p = 50, n = 500 and ρ = 0.9, the lasso is much better than StepML at an event "
            "rate of 0.2.",
            [trio.beats("step_ml", MUCH) for trio in among((50, 500, 0.9, 0.2))],
        ),
    ]


def ties(results: Results) -> str:
    """Show how much of the lasso's lead ties cause. Returns the sentences that sum it up."""
    if not {"lasso_auc", "step_ml"} <= set(results.strategies):
        page.say("*This run lacks the lasso or StepML, so there is no lead to split.*")
        return ""
    parts, summary = pd.DataFrame(map(shared.split_lead, results)), ""
    large = parts.query("clear and separated > 0.05")
    if large.empty:
        page.say("With these settings, no cell has both separation and a clear lead to explain.")
    else:
        names = [
            f"p {r.p}, n {r.n}, ρ {r.rho:g}, rate {r.event_rate:g}" for r in large.itertuples()
        ]
        caption = (
            "The lasso's lead over StepML on probabilities, in the cells where over 5% of training "
            "sets are separated and the lead exceeds both 0.02 and three paired errors."
        )
        page.figure(shared.ties_figure(large, names), "ties", caption, shared.TIES_ALT)
        summary = (
            "An unpenalised fit can match its training rows perfectly, and its probabilities then "
            f"tie at 0 and 1. In the {words.count(len(large), 'setting')} where that happens and "
            "the lasso is clearly ahead of StepML, **tied probabilities explain "
            f"{large['ties'].sum() / large['lead'].sum():z.0%} of its lead**. Without the ties it "
            f"leads there by {words.number(large['remains'].mean(), 2)} on average."
        )
        page.say(
            f"The grey parts of {{numref}}`ties` owe nothing to the quality of the fit. {summary}"
        )
    shown = parts.set_index(CELL)[["separated", "lead", "ties", "remains"]]
    caption = (
        "The share of training sets that are separated, and the lasso's lead over StepML in its "
        "two parts."
    )
    shown = shown.rename_axis(index=words.label)
    page.table(shown, "ties-cells", caption, {"separated": "{:.0%}"}, fold=True)
    return summary


def agreement(table: pd.DataFrame, effect: float) -> str:
    """Show and judge the paper's five values. Returns a sentence on how many agree."""
    rows = shared.published_ginis("discrimination").merge(table if effect == _EFFECT else table[:0])
    rows = rows.assign(reproduced=rows["gini"], published_se=rows["sd"] / 500**0.5)
    compared, keys = reference.judge(rows.drop(columns="sd"), decimals=2), [*CELL, "method"]
    subject = "The mean Ginis in the paper's text"
    sentence = shared.show_agreement(compared, keys, "gini-published", subject)
    text = "The simulation gives the five mean Ginis in the text."
    cases = verdicts.agreeing(shared.as_published(compared), keys)
    page.claims(verdicts.ALCANTARA, [Claim("five-values", text, cases)])
    return sentence
