"""The figures that ``Results.plot`` and ``Frontier.plot`` draw."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from logitchoice.errors import one_of, require
from logitchoice.labels import colours, label

_ABOUT_THE_SAMPLE = ("ceiling", "separated")


def panels(titles: Sequence[str], height: float = 2.5, **options: Any) -> tuple[Figure, list[Axes]]:
    """A figure with a lettered panel for each title, two to a row, so that it fits a page."""
    count = len(titles)
    require(0 < count <= 26, f"That would take {count} panels. Pick fewer designs or measures.")
    rows, columns = (count + 1) // 2, min(count, 2)
    size = (6.4 if count > 1 else 5.2), rows * height + 0.5
    figure = plt.figure(figsize=size, layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False, **options).ravel().tolist()
    for axes in grid[count:]:
        axes.set_axis_off()
    for letter, title, axes in zip("abcdefghijklmnopqrstuvwxyz", titles, grid, strict=False):
        axes.set_title(
            f"({letter}) {title}" if count > 1 else title, loc="left", size=10, weight="bold"
        )
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(length=0, labelsize=9, labelbottom=True)
        axes.grid(color="#e8e8e8")
        axes.set_axisbelow(True)
    return figure, grid[:count]


def legend(figure: Any) -> None:
    """One key for all the panels: in the spare panel if there is one, or else below them."""
    keys: dict[str, Any] = {}
    for axes in figure.axes:
        handles, names = axes.get_legend_handles_labels()
        keys.update(zip(names, handles, strict=True))
    if figure.axes[-1].axison:
        letters = 12 * figure.get_figwidth()  # that fit across it; a key's line takes five
        columns = max(int(letters // (max(map(len, keys), default=0) + 5)), 1)
        figure.legend(keys.values(), keys, loc="outside lower center", ncols=columns, frameon=False)
    else:
        figure.axes[-1].legend(keys.values(), keys, loc="center", frameon=False)


def lines(axes: Axes, rows: pd.DataFrame, x: str, strategies: Sequence[str]) -> None:
    """Each strategy's ``estimate`` against ``x``, with bars of two ``mcse``."""
    numeric = rows[x].dtype.kind in "iuf"
    rows = rows.sort_values(x, kind="stable") if numeric else rows  # text stays in the order given
    for (name, colour), marker in zip(colours(strategies).items(), cycle("osD^vP<>X")):
        own = rows[rows["strategy"] == name]
        if len(own):
            style: Any = {"color": colour, "marker": marker, "markersize": 4, "linewidth": 1.3}
            axes.plot(own[x], own["estimate"], label=label(name), **style)
            axes.errorbar(own[x], own["estimate"], 2 * own["mcse"], fmt="none", color=colour)
    axes.set_xlabel(label(x))
    if numeric:
        ticks = np.unique(rows[x])
        wide = ticks[0] > 0 and ticks[-1] >= 8 * ticks[0]
        if wide and np.ptp(np.diff(ticks)) > ticks[0] / 2:  # and unevenly spaced
            axes.set_xscale("log")
            axes.minorticks_off()
        if len(ticks) <= 6:
            axes.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])


def dots(axes: Axes, rows: pd.DataFrame, strategies: Sequence[str]) -> None:
    """A row for each strategy, with its ``estimate`` and a bar of two ``mcse``."""
    for place, (name, colour) in enumerate(colours(strategies).items()):
        for row in rows[rows["strategy"] == name].itertuples():
            axes.errorbar(row.estimate, place, xerr=2 * row.mcse, fmt="o", ms=5, color=colour)
    axes.set_yticks(range(len(strategies)), map(label, strategies))
    axes.set_ylim(len(strategies) - 0.5, -0.5)


def varied(settings: pd.DataFrame, first: str | None = None) -> list[str]:
    """The settings that tell these designs apart, less any that merely follow another."""
    counts = settings.nunique(dropna=False)
    numbers = settings.select_dtypes("number").columns
    found: list[str] = []
    # The one asked for leads. Then come those with more values, and numbers before text.
    for name in sorted(settings, key=lambda n: (n != first, -counts[n], n not in numbers)):
        told_apart = len(settings[found].drop_duplicates()) if found else 1
        if len(settings[[*found, name]].drop_duplicates()) > told_apart:
            found.append(name)
    return found


def describe(settings: dict[str, Any]) -> str:
    shown = {k: v if isinstance(v, str) else f"{v:,g}" for k, v in settings.items()}
    return ", ".join(f"{label(name)} = {value}" for name, value in shown.items())


def _with_zeros(rows: pd.DataFrame) -> pd.DataFrame:
    """A ``Design`` lists only the effects, and the correlations of pairs, that it has."""
    return rows.fillna({name: 0 for name in rows if name.startswith(("effect[", "correlation["))})


def plot_results(summary: pd.DataFrame, measures: Any, x: str | None) -> Figure:
    require(len(summary), "There are no results to draw.")
    settings, strategies = summary.loc[:, :"strategy"].columns[:-1], summary["strategy"].unique()
    summary = _with_zeros(summary)
    at_hand = list(summary["measure"].unique())
    wanted = measures or [name for name in at_hand if name not in _ABOUT_THE_SAMPLE]
    wanted = [wanted] if isinstance(wanted, str) else wanted
    if x is not None:
        one_of("x", x, list(settings))
    parts = []
    for measure in wanted:
        one_of("A measure", measure, at_hand)
        rows = summary[summary["measure"] == measure]
        changing = varied(rows[settings], first=x)
        across = x or next(iter(changing), None)
        by = [name for name in settings if name in changing and name != across]
        for values, own in rows.groupby(by, sort=False, dropna=False) if by else [((), rows)]:
            title = describe(dict(zip(by, values, strict=True)))
            parts.append((title, measure, across, own))
    has_lines = any(across for _, _, across, _ in parts)
    height = 2.5 if has_lines else 0.6 + 0.22 * len(strategies)
    titles = [title or label(measure) for title, measure, _, _ in parts]
    figure, grid = panels(titles, height, sharey=len(wanted) == 1)
    for axes, (title, measure, across, rows) in zip(grid, parts, strict=True):
        if across:
            lines(axes, rows, across, strategies)
            axes.set_ylabel(label(measure) if title else "")
        else:
            dots(axes, rows, strategies)
    if has_lines:
        legend(figure)
    return figure


def plot_frontiers(frontiers: list[Any], phi_max: float) -> Figure:
    require(frontiers, "A frontier needs a design with an effect, and a strategy that chooses.")
    settings = _with_zeros(pd.DataFrame(one.results.tallies[-1].label for one in frontiers))
    changing = varied(settings) or list(settings.filter(["n"]))
    titles = [describe(row[changing].to_dict()) for _, row in settings.iterrows()]
    figure, grid = panels(titles, 2.9, sharey=True)
    ends = np.array([0, phi_max])
    for axes, frontier in zip(grid, frontiers, strict=True):
        shades = colours(frontier.results.strategies)
        for name in frontier.lines:
            axes.plot(ends, frontier.loss(name, ends), c=shades[name], lw=0.8, label=label(name))
        for (name, losses), dashes in zip(frontier.trivial(ends).items(), ("--", ":"), strict=True):
            axes.plot(ends, losses, dashes, c="black", lw=1.3, label=name.capitalize())
        for name, start, end in frontier.segments(phi_max).itertuples(index=False):
            phi = np.array([start, end])
            axes.plot(phi, frontier.loss(name, phi), c=shades[name], lw=3.5, alpha=0.3)
        winners = {}
        for name, start, end in frontier.advice(phi_max).itertuples(index=False):
            phi = np.array([start, end])
            if name in frontier.lines:
                (line,) = axes.plot(phi, frontier.loss(name, phi), c=shades[name], lw=3.5, zorder=3)
                winners[f"{label(name)}: {start:.2f} to {end:.2f}"] = line
            else:
                axes.axvspan(start, end, color="#00000014", lw=0)
        if winners:
            axes.legend(winners.values(), winners, loc="upper left", fontsize=8, handlelength=1)
        axes.set(xlabel="φ, the cost of a missed effect", ylabel="Loss", xlim=ends)
    highest = max(frontier.lowest(phi_max) for frontier in frontiers)
    grid[0].set_ylim(0, max(1.35 * highest, 1.5))
    legend(figure)
    return figure
