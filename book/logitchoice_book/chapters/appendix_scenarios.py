"""The claims, sentences and figures of the chapter on Karhunen's three other scenarios."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from logitchoice.labels import EVERY_TERM, NO_TERM, colours, label
from logitchoice.strategies.catalogue import KARHUNEN
from logitchoice.studies import plots
from logitchoice.studies.frontier import Frontier
from logitchoice.studies.results import Estimate, Results
from logitchoice_book import page
from logitchoice_book.chapters import shared
from logitchoice_book.chapters.main_results import (
    FRONTIER_ALT,
    HIGH_PHI,
    LOW_PHI,
    as_in_paper,
    frontiers,
)
from logitchoice_book.papers import theory, verdicts
from logitchoice_book.papers.verdicts import Case, Claim
from logitchoice_book.text import words

Scenarios = dict[str, Results]  # "main", and those of the others that were run
Place = tuple[str, int]  # a scenario and a sample size
ODD = ("lrt", "mdl")


def _without_odd(own: Results) -> Frontier:
    return Frontier(own, [name for name in own.strategies if name not in ODD])


def best(frontier: Frontier, phi: float) -> list[str]:
    """The lowest loss and those too close to call, with the trivial rules in the race."""
    rule, bar = (NO_TERM, phi) if phi <= 1 else (EVERY_TERM, 1)
    if not frontier.lines or bar <= frontier.lowest(phi):
        return [rule]
    level = [name for name in frontier.optimal(phi) if frontier.loss(name, phi) < bar]
    return level if frontier.informative(phi) else [*level, rule]


def explorer(
    explored: dict[tuple[str, float, int], Results], main: Results, phi_max: float
) -> dict[str, Any]:
    """What the widget looks up, from results by scenario, effect and sample size."""
    phis, sizes = np.linspace(0, phi_max, 61).round(6).tolist(), [n for _, _, n in explored]
    smooth = np.geomspace(0.9 * min(sizes), 1.1 * max(sizes), 12).tolist()
    predicted = [name for name in ("wald", "aic", "bic") if name in main.strategies]
    newcomers = [name for name in main.strategies if name not in KARHUNEN]
    trivial = {NO_TERM: (0, 1), EVERY_TERM: (1, 0)}
    cells, curves = {}, {}
    for (name, effect, n), own in explored.items():
        key, with_effect = f"{label(name)}|{effect:g}", own.tallies[1]
        both = Frontier(own), _without_odd(own)
        cells[f"{key}|{n}"] = {
            "lines": trivial | {s: np.round(line, 4).tolist() for s, line in both[0].lines.items()},
            "best": [[best(frontier, phi) for phi in phis] for frontier in both],
            "replicates": with_effect.replicates,
        }
        omitted = with_effect.label["misspecification"] == "omitted"
        if (name == "main" or omitted) and key not in curves:
            rates = {
                s: [theory.predict(s, at, effect, omitted) for at in smooth] for s in predicted
            }
            curves[key] = {s: [(1 - r["spec"], 1 - r["sens2"]) for r in rates[s]] for s in rates}
    names = {name: label(name) for name in main.strategies}
    return {
        "phis": phis,
        "start": ["Main", f"{main.label['effect']:g}", str(main.summary["n"].min())],
        "names": names | {rule: rule.capitalize() for rule in trivial},
        "colours": colours(names) | dict.fromkeys(trivial, "#bbbbbb"),
        "cells": cells,
        "theory": {"sizes": smooth, "strategies": predicted + newcomers, "curves": curves},
    }


def _mean_sensitivity(own: Results) -> float:
    return own.summary.query("measure == 'sens2'")["estimate"].mean()


def _show_frontier(frontier: Frontier, phi_max: float, name: str, caption: str) -> None:
    page.figure(frontier.plot(phi_max), name, caption, FRONTIER_ALT)
    page.say(f"In {{numref}}`{name}`, this is what gives the lowest loss:")
    page.say(shared.advice_list(frontiers(frontier), phi_max))


def scenario(results: Scenarios, name: str, phi_max: float) -> None:
    """One scenario's two figures and its table."""
    if name not in results:
        page.say("*This run leaves this scenario out.*")
        return
    own, subject, key = results[name], label(name), name.replace("_", "-")
    caption = f"{subject}: the two sensitivities, with bars of two Monte Carlo errors."
    alt = "Sensitivity-1 and sensitivity-2 for each strategy and sample size."
    page.figure(own.plot(["sens1", "sens2"]), f"{key}-measures", caption, alt)
    if frontiers(Frontier(own)):
        page.say(
            "Averaged over strategies and sample sizes, sensitivity-2 is "
            f"{_mean_sensitivity(own):.2f} in {{numref}}`{key}-measures`, against "
            f"{_mean_sensitivity(results['main']):.2f} in the main scenario."
        )
        shading = "Shading marks where a trivial rule beats every strategy."
        _show_frontier(
            Frontier(own), phi_max, f"{key}-frontier", f"{subject}: the frontier. {shading}"
        )
    rows = shared.selection_rows(own, name)
    page.save("selection", rows)
    caption = f"{subject}: the three measures, with Monte Carlo errors in brackets."
    page.table(words.wide(rows, ["n", "strategy"], "measure"), f"{key}-rates", caption, fold=True)


def frontier_without_odd(own: Results, name: str, phi_max: float) -> None:
    if set(ODD) & set(own.strategies) and frontiers(_without_odd(own)):
        caption = f"{label(name)}: the frontier without LRT and MDL."
        _show_frontier(_without_odd(own), phi_max, f"{name.replace('_', '-')}-without", caption)


def _places(results: Scenarios) -> list[Place]:
    """Those of which the paper speaks."""
    return list(product([name for name in results if name != "main"], as_in_paper(results["main"])))


def _easy(results: Scenarios) -> list[Place]:
    return [(name, n) for name, n in _places(results) if name == "strong" and n >= 350]


def _gap(first: Estimate, second: Estimate) -> Estimate:
    """The difference of two estimates, taken as independent."""
    return Estimate(first.value - second.value, np.hypot(first.error, second.error))


def _falls(results: Scenarios, name: str) -> dict[tuple[int, str], tuple[Estimate, str]]:
    """How far each sensitivity-2 lies below the main scenario's, by sample size and strategy."""
    falls = {}
    for n, strategy in product([n for one, n in _places(results) if one == name], KARHUNEN):
        before, after = (results[one].where(n=n).mean(strategy, "sens2") for one in ("main", name))
        change = f"goes from {before.value:.3f} to {after.value:.3f}"
        said = f"At n = {n:,}, {label(strategy)}'s sensitivity-2 {change}"
        falls[n, strategy] = _gap(before, after), said
    return falls


def _optimal(
    results: Scenarios,
    winners: list[str],
    places: list[Place],
    phis: Sequence[float],
    without: Sequence[str] = (),
) -> list[Case]:
    cases, among = [], [name for name in KARHUNEN if name not in without]
    for (name, n), phi in product(places, phis):
        frontier = Frontier(results[name].where(n=n), among)
        where = f"In the scenario “{label(name)}” at n = {n:,}"
        cases.append(verdicts.optimal(frontier, winners, phi, where))
    return cases


def claims_on_strong(results: Scenarios) -> list[Claim]:
    falls = _falls(results, "strong").values()
    easier = [verdicts.below(fall, 0, f"{said}.") for fall, said in falls]
    certain = []
    for name, n in _easy(results):
        rate = results[name].where(n=n).mean("bicc", "sens2")
        certain.append(verdicts.above(rate, 0.995, f"At n = {n:,}, it is {rate.value:.3f}."))
    return [
        Claim("strong-easier", "A strong effect is easier for every strategy to find.", easier),
        Claim(
            "strong-bicc",
            "With a strong effect and 350 rows or more, BICc is optimal at every φ.",
            _optimal(results, ["bicc"], _easy(results), LOW_PHI + HIGH_PHI),
            "We try φ = 0.25, 0.5, 0.75, 1.5, 2 and 3.",
        ),
        Claim(
            "strong-certain",
            "With a strong effect and 350 rows or more, BICc's sensitivity-2 is 1.00.",
            certain,
            "We read this as at least 0.995.",
        ),
    ]


def claim_on_two_effects(results: Scenarios) -> Claim:
    falls = _falls(results, "two_effects").values()
    cases = [verdicts.above(fall, verdicts.MUCH, f"{said}.") for fall, said in falls]
    text = "With two effects, the sensitivity of every strategy falls severely."
    reading = "We read this as a fall of at least 0.10 in sensitivity-2."
    return Claim("two-effects", text, cases, reading)


def claim_on_misspecified(results: Scenarios) -> Claim:
    cases, with_two = [], _falls(results, "two_effects")
    for key, (fall, said) in _falls(results, "misspecified").items():
        case = verdicts.above(fall, 0, f"{said}.")
        if key in with_two:
            other, _ = with_two[key]
            found = f"{said}, and with two effects it changes by {words.number(-other.value)}."
            case = verdicts.worst(case, verdicts.above(_gap(other, fall), 0, found))
        cases.append(case)
    text = "Misspecification lowers sensitivity too, but by less than two effects do."
    return Claim("misspecified", text, cases, "We read this as about sensitivity-2.")


def _ordinary(results: Scenarios) -> list[Place]:
    return [place for place in _places(results) if place not in _easy(results)]


def claims_on_winners(results: Scenarios) -> list[Claim]:
    return [
        Claim(
            "low-phi",
            "In every scenario, BIC or BICc is optimal below φ = 1.",
            _optimal(results, ["bic", "bicc"], _places(results), LOW_PHI),
            "We try φ = 0.25, 0.5 and 0.75, among the nine strategies.",
        ),
        Claim(
            "high-phi",
            "At higher φ, the likelihood-ratio test or the lasso is optimal.",
            _optimal(results, ["lrt", "lasso"], _ordinary(results), HIGH_PHI),
            "We try φ = 1.5, 2 and 3, and leave out the strong effect with 350 rows or more, as "
            "the paper does.",
        ),
    ]


def claims_without_odd(results: Scenarios) -> list[Claim]:
    return [
        Claim(
            "low-phi-without",
            "Without LRT and MDL, BIC or BICc is optimal at low φ.",
            _optimal(results, ["bic", "bicc"], _places(results), LOW_PHI, ODD),
            "We try φ = 0.25, 0.5 and 0.75.",
        ),
        Claim(
            "high-phi-without",
            "Without LRT and MDL, Wald's tests or the lasso are optimal at higher φ.",
            _optimal(results, ["wald", "lasso"], _ordinary(results), HIGH_PHI, ODD),
            "We try φ = 1.5, 2 and 3, and leave out the strong effect with 350 rows or more.",
        ),
    ]


def weaker_effect(effect: float, weaker: float, gap: float, replicates: int) -> str:
    return (
        f"An effect of {effect:g} with an omitted covariate carries the signal of **an effect of "
        f"{weaker:g} in a correct model**. Over {replicates:,} datasets of each, the sensitivity-2 "
        f"of Wald, AIC and BIC differs between the two by at most {gap:.3f}."
    )


def kinds_table(kinds: dict[str, Results], replicates: int) -> None:
    rows = pd.concat(own.summary.assign(kind=kind) for kind, own in kinds.items())
    rows = rows.query("measure == 'sens2'")
    means = rows.pivot_table("estimate", "kind", "n", sort=False, dropna=False)
    caption = (
        f"Sensitivity-2, averaged over the strategies, from {replicates:,} datasets of each kind."
    )
    page.table(means.rename(columns="n = {:,}".format), "misspecifications", caption, 2)
    page.fallbacks(sum(kinds.values(), Results([])))


def odd_prices(figure: Figure) -> None:
    """Add what LRT's and MDL's prices are compared with, and show the figure."""
    (left, right), shade = figure.axes, colours(["aic", "bic"])
    left.axhline(2, c=shade["aic"], ls="-.", label="AIC")
    left.axhline(np.log(350), c=shade["bic"], lw=2.5, label="BIC at n = 350")
    left.set(xscale="log", xlabel="The model's likelihood ratio", ylabel="Fall in deviance needed")
    left.set_xticks([10, 100], ["10", "100"])
    z = np.geomspace(0.01, 3.2, 200)
    right.plot(z, np.log(z**2) - z**2, c="black", lw=0.8, label="log z² − z²")
    right.axhline(0, c="grey", lw=0.8)
    right.set(xlim=(0, 3.2), ylim=(-9, 1), xlabel="|z| of the new term", ylabel="Change in MDL")
    plots.legend(figure)
    page.figure(
        figure,
        "odd-prices",
        "What LRT and MDL ask of one more slope. Each dot in (b) is one dataset of 350 rows.",
        "LRT's price rises with the likelihood ratio. MDL's change follows a curve that lies below "
        "zero.",
    )


def answer(results: Scenarios, sample_sizes: list[int]) -> str:
    middle = sorted(sample_sizes)[len(sample_sizes) // 2]
    items = []
    for name, own in results.items():
        for frontier in frontiers(Frontier(own.where(n=middle))):
            low, high = (words.as_subject(best(frontier, phi)[0]) for phi in (0.5, 2))
            items.append(
                f"- **{label(name)}.** Mean sensitivity-2 is "
                f"{_mean_sensitivity(frontier.results):.2f}. The lowest loss comes from "
                f"{low} at φ = 0.5, and from {high} at φ = 2."
            )
    return (
        "Each scenario changes only how hard the truth is to find. That tilts every strategy's "
        "line, and so moves the value of φ, the cost of a missed effect, at which a strict "
        f"strategy gives way to a liberal one. With {middle:,} rows:\n\n" + "\n".join(items)
    )
