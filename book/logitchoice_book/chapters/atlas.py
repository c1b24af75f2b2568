"""The atlas's lookup, maps and tables. A function that returns text gives it for the answer."""

import json
from collections.abc import Mapping
from itertools import product

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from logitchoice.labels import EVERY_TERM, NO_TERM, colours, label
from logitchoice.studies import plots
from logitchoice.studies.results import Results
from logitchoice_book import page
from logitchoice_book.papers import aims
from logitchoice_book.text import words

Tables = Mapping[str, pd.DataFrame]  # of settings by strategies, for each measure or each aim
_DECIMALS = {"gini": 3, "brier": 4, "found": 3, "noise": 3}
_TRIVIAL = {NO_TERM: "none", EVERY_TERM: "all"}  # as a map writes them


def smoothing_errors(misses: Tables) -> str:
    off = {name: words.number(misses[name].abs().mean().mean(), d) for name, d in _DECIMALS.items()}
    return (
        f"At {len(misses['gini'])} settings simulated afresh, the smoothed values were off on "
        f"average by {off['gini']} in Gini, {off['brier']} in Brier score, {off['found']} in real "
        f"terms found and {off['noise']} in noise kept."
    )


def check(regret: pd.Series, shortfall: pd.DataFrame, misses: Tables) -> str:
    order = shortfall.mean().sort_values().index
    rules = {"Follow the atlas": regret} | {f"Always {label(n)}": shortfall[n] for n in order}
    rows = [(rule, lost.mean(), lost.max()) for rule, lost in rules.items()]
    table = pd.DataFrame(rows, columns=["rule", "on average", "at worst"])
    count = len(regret)
    caption = f"The Gini lost against the best strategy, at {count} settings simulated afresh."
    page.table(table, "atlas-check", caption, 4)
    single = shortfall.mean().idxmin()
    said = (
        f"following the atlas loses {regret.mean():.4f} in Gini on average and {regret.max():.3f} "
        f"at worst. Always using {label(single)}, the best single strategy in hindsight at just "
        f"those {count} settings, loses {shortfall[single].mean():.4f} and "
        f"{shortfall[single].max():.3f}."
    )
    page.say(f"In {{numref}}`atlas-check`, {said} {smoothing_errors(misses)}")
    return f"In a fresh check, {said}"


def _typical(table: pd.DataFrame) -> pd.Series:
    """The setting at which the lookup opens, and through which the maps are sliced."""
    points = table.index.to_frame()
    distance = np.log(points.abs() + 0.1) - np.log([400, 16, 2, 0.55, 0.4, 0.35])
    return points.iloc[distance.abs().sum(axis=1).argmin()]


def lookup(surfaces: Tables, contenders: Tables, misses: Tables, given: list[str]) -> None:
    """Give the widget each setting's values as integers, and each aim's contenders, best first."""
    names, settings = list(surfaces["gini"]), surfaces["gini"].index
    choices = [*names, *_TRIVIAL]
    units = pd.DataFrame(
        {(n, m): surfaces[m][n] * 10**digits for n in names for m, digits in _DECIMALS.items()}
    )
    values = units.round().astype("Int64").to_numpy(object, na_value=None).tolist()
    losses = np.stack([own.reindex(settings, columns=choices) for own in contenders.values()], 1)
    points = {}
    for setting, row, by_aim in zip(settings, values, losses, strict=True):
        points["|".join(f"{part:g}" for part in setting)] = [row, list(map(_best_first, by_aim))]
    titles = ["Rows", "Terms", "Real terms", "Effect", "Correlation", "Event rate"]
    controls = {
        name: [title, [f"{value:g}" for value in sorted(settings.unique(name))]]
        for name, title in zip(aims.SETTINGS, titles, strict=True)
    }
    caution = "These are smoothed values, not simulations of this very setting."
    data = {
        "controls": controls | {"aim": ["Aim", aims.AIMS]},
        "start": [*(f"{part:g}" for part in _typical(units)), "ranking"],
        "strategies": names,
        "given": json.dumps(given),
        "labels": list(map(label, choices)),
        "measures": [(name.capitalize(), digits) for name, digits in _DECIMALS.items()],
        "aims": aims.AIMS,
        "errors": f"{caution} {smoothing_errors(misses)}",
        "points": points,
    }
    page.widget(data)


def _best_first(losses: np.ndarray) -> list[int]:
    """The places that have a loss. A tie goes to the later, and so to a trivial rule."""
    return sorted(np.flatnonzero(np.isfinite(losses)).tolist(), key=lambda at: (losses[at], -at))


def _initials(name: str) -> str:
    return _TRIVIAL.get(name) or "".join(filter(str.isupper, label(name)))[:4] or name[:4]


def winner_map(loss: pd.DataFrame, band: pd.Series, names: list[str]) -> Figure:
    """Rows against effect, for the fewest and most real terms and the extreme correlations."""
    shades = colours(names) | dict.fromkeys(_TRIVIAL, "#777777")
    palette = [*(sns.light_palette(shade, 4)[1] for shade in shades.values()), *shades.values()]
    winner = loss.idxmin(axis=1)
    margin = loss.apply(lambda row: row.nsmallest(2).diff().iloc[-1], axis=1)
    shade = winner.map(list(shades).index) + len(shades) * (margin > band[loss.index])
    text = winner.map(_initials) + (1000 * margin).map("\n{:.0f}".format)

    reals = loss.query("real_terms < terms").index.unique("real_terms")
    if reals.empty:
        reals = loss.index.unique("real_terms")
    correlations = loss.index.unique("correlation")
    slices = sorted(set(product(*((min(values), max(values)) for values in (reals, correlations)))))
    titles = [f"{real} real, corr. {correlation:g}" for real, correlation in slices]
    figure, panels = plots.panels(titles, 2.9, sharey=True)
    cells = pd.DataFrame({"winner": winner, "shade": shade, "text": text}).reset_index()
    style = {"cmap": palette, "vmin": 0, "vmax": len(palette), "cbar": False, "linewidths": 1.5}
    for panel, where in zip(panels, slices, strict=True):
        own = cells.groupby(["real_terms", "correlation"]).get_group(where)
        grid = own.pivot(index="effect", columns="n").rename(columns="{:,}".format, level="n")[::-1]
        sns.heatmap(
            grid["shade"],
            annot=grid["text"],
            fmt="",
            annot_kws={"size": 10},
            xticklabels=True,
            ax=panel,
            **style,
        )
        panel.tick_params(labelsize=10, labelrotation=0)
        panel.set(xlabel="Rows", ylabel="Effect" if panel in panels[::2] else "")
        for name in own["winner"].unique():  # a heat map has no key of its own
            panel.fill([], [], color=shades[name], label=f"{_initials(name)}: {label(name)}")
    plots.legend(figure)
    return figure


def winners(loss: pd.DataFrame, band: pd.Series, names: list[str], name: str, subject: str) -> None:
    terms, rate = _typical(loss)[["terms", "event_rate"]]
    page.figure(
        winner_map(loss.query("terms == @terms and event_rate == @rate"), band, names),
        name,
        f"{subject}, with {terms:g} terms and an event rate of {rate:g}. Each number is the "
        "winner's margin over the runner-up, in thousandths. Pale cells are too close to call.",
        "Grids of rows against effect, coloured by the winning strategy. The lookup gives the "
        "values.",
    )


def _wins(behind: pd.DataFrame) -> str:
    shares = behind.idxmin(axis=1).value_counts(normalize=True)
    return words.listed(f"{label(name)} in {share:.0%}" for name, share in shares.head(3).items())


def ranking(atlas: pd.DataFrame) -> str:
    behind = aims.regret(atlas, "ranking")
    steady = aims.safest(behind.drop(columns=NO_TERM))
    said = (
        f"For ranking, the winner is {_wins(behind)} of the settings. If you must pick one for all "
        f"of them, pick **{label(steady)}**, which gives up {behind[steady].mean():.3f} in Gini on "
        f"average and {behind[steady].max():.2f} at worst."
    )
    page.say(said)
    return said


def lasso(lead: pd.DataFrame, retests: Mapping[str, Results]) -> str:
    if not retests:
        page.say("*This run lacks `lasso_auc` or its rivals, so it cannot say.*")
        return ""
    ahead, behind = (lead > 0.02).sum(), (lead < -0.02).sum()
    table = pd.DataFrame({"mean lead": lead.mean(), "lasso ahead": ahead, "lasso behind": behind})
    table["deficit at worst"] = [
        words.with_error(*own.difference(name, "lasso_auc", "gini"))
        for name, own in retests.items()
    ]
    table["where that is"] = [words.describe(own.label) for own in retests.values()]
    page.table(
        words.labelled(table.reset_index(names="strategy")),
        "atlas-lasso",
        "The second paper's lasso against other strategies: its mean lead in Gini, and the numbers "
        "of settings in which it is more than 0.02 ahead or behind. Its deficit is simulated "
        "afresh where the atlas has it furthest behind, with a paired error in brackets.",
    )
    counts = words.listed(f"{count:,} for {label(name)}" for name, count in behind.items())
    said = (
        "How often is another strategy more than 0.02 in Gini ahead of the second paper's lasso? "
        f"Of the {len(lead):,} settings, the count is {counts}."
    )
    page.say(f"{{numref}}`atlas-lasso` widens the test. {said}")
    return said


def false_alarms(atlas: pd.DataFrame) -> str:
    behind = aims.regret(atlas, "few false alarms")
    if behind.empty:
        return ""
    said = (
        f"For few false alarms, the winner is {_wins(behind)} of the settings that have any noise "
        "terms."
    )
    page.say(said)
    return said


def caution(atlas: pd.DataFrame, names: list[str]) -> str:
    choosers = aims.losses(atlas, "few false alarms").columns
    rows = atlas[atlas["strategy"].isin(choosers)].query("real_terms < terms")
    if rows.empty:
        return ""
    means = rows.groupby(["correlation", "strategy"], as_index=False)[["noise", "found"]].mean()
    figure, panels = plots.panels(["Noise terms kept", "Real terms found"], sharey=True)
    for panel, measure in zip(panels, ["noise", "found"], strict=True):
        plots.lines(panel, means.assign(estimate=means[measure], mcse=0), "correlation", names)
    panels[0].set(ylim=(0, 1), ylabel="Share")
    plots.legend(figure)
    page.figure(
        figure,
        "atlas-correlation",
        "The shares of noise terms kept and of real terms found, averaged over all settings with "
        "noise terms.",
        "Noise kept and real terms found against correlation, with a line for each strategy.",
    )
    noise = means.pivot(index="correlation", columns="strategy", values="noise")
    said = (
        f"The most cautious strategy is **{label(noise.mean().idxmin())}**, which keeps "
        f"{noise.mean().min():.0%} of the noise terms on average."
    )
    if "wald" in noise and len(noise) > 1:
        said += (
            f" Wald's tests keep {noise['wald'].iloc[0]:.0%} at a correlation of "
            f"{noise.index[0]:g}, and {noise['wald'].iloc[-1]:.0%} at {noise.index[-1]:g}."
        )
    page.say(said)
    return said


def exact_searches(searches: Mapping[str, Results]) -> None:
    rows, gains = [], []
    for results in searches.values():
        exact, stepwise = results.strategies
        for own in results:
            gain, differs = own.difference(exact, stepwise, "gini"), own.mean(stepwise, "differs")
            gains.append(abs(gain.value))
            rows.append(
                (label(exact), own.label["correlation"], differs.value, words.with_error(*gain))
            )
    columns = ["criterion", "correlation", "stepwise differs", "exact search's gain in Gini"]
    table = pd.DataFrame(rows, columns=columns).set_index(columns[:2])
    caption = (
        "How often stepwise search ends at another model than the exact search, with 400 rows and "
        "4 real terms of 16. Paired errors are in brackets."
    )
    page.table(table, "atlas-exact", caption, {"stepwise differs": "{:.0%}"})
    least, most = table["stepwise differs"].agg(["min", "max"])
    page.say(
        f"In {{numref}}`atlas-exact`, stepwise search misses the best subset in {least:.0%} to "
        f"{most:.0%} of datasets. Finding it changes the Gini by at most {max(gains):.3f}."
    )


def calibration(good: pd.Series) -> str:
    return (
        "With 100 rows, the lasso's slope lies between 0.8 and 1.25 in "
        f"**{good[100, 'lasso']:.0%} of samples**, and StepML's in {good[100, 'step_ml']:.0%}. "
        f"With 1,000 rows those shares are {good[1000, 'lasso']:.0%} and "
        f"{good[1000, 'step_ml']:.0%}."
    )


def answer(settings: int, findings: list[str]) -> str:
    bullets = "\n".join(f"- {finding}" for finding in findings if finding.strip())
    return f"We simulate {settings:,} settings and smooth across them.\n\n{bullets}"
