"""How the chapters on one paper show its results."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from logitchoice.labels import colours
from logitchoice.studies import plots
from logitchoice.studies.frontier import Frontier
from logitchoice.studies.results import Results
from logitchoice_book import page
from logitchoice_book.text import words

SCORINGS = {"gini_probability": "probability", "gini": "link"}
_COUNTS = ["mcse", "replicates", "failed", "fallbacks"]


def selection_rows(results: Results, scenario: str) -> pd.DataFrame:
    """The rows of ``selection.csv``."""
    rows = results.summary.query("measure != 'size'").assign(scenario=scenario)
    return rows[["scenario", "n", "strategy", "measure", "estimate", *_COUNTS]]


def gini_rows(results: Results, settings: list[str]) -> pd.DataFrame:
    """The rows of ``discrimination.csv`` and ``applications.csv``."""
    rows = results.summary.rename(columns={"strategy": "method", "estimate": "gini"})
    rows = rows.assign(scored_on=rows["measure"].map(SCORINGS)).dropna(subset="scored_on")
    return rows[[*settings, "method", "scored_on", "gini", "sd", *_COUNTS]].reset_index(drop=True)


def advice_list(frontiers: Sequence[Frontier], phi_max: float) -> str:
    """A Markdown list that reads each frontier from left to right."""
    items = []
    for frontier in frontiers:
        ranges = frontier.advice(phi_max)
        ends = [f"{end:.2f}" for end in ranges["end"].iloc[:-1]] + [f"{phi_max:g}"]
        steps = []
        for name, end in zip(ranges["strategy"], ends, strict=True):
            way = f"use {words.label(name)}" if name in frontier.lines else name
            steps.append(f"{way} up to φ = {end}")
        items.append(f"- At n = {frontier.results.label['n']:,}, {', then '.join(steps)}.")
    return "\n".join(items)


def show_agreement(compared: pd.DataFrame, keys: list[str], name: str, subject: str) -> str:
    """Draw and list published values beside ours. Returns a sentence on how many agree."""
    if compared.empty:
        page.say(sentence := "This run has no result at the paper's settings to compare with it.")
        return sentence
    figure, (values, gaps) = plots.panels(["The values", "Their differences"], 2.7)
    by = "strategy" if "strategy" in keys else "method"
    for strategy, colour in colours(compared[by].unique()).items():
        own = compared[compared[by] == strategy]
        values.scatter(own["published"], own["reproduced"], 16, colour, label=words.label(strategy))
        gaps.scatter(own["published"], own["difference"] / own["allowed"], 16, colour, zorder=3)
    values.axline((0.5, 0.5), slope=1, c="grey", lw=0.8)
    values.set(xlabel="Published", ylabel="Reproduced")
    gaps.axhspan(-1, 1, color="#3b86e01c", lw=0)
    gaps.set(xlabel="Published", ylabel="Difference ÷ allowance")
    plots.legend(figure)
    page.figure(
        figure,
        name,
        f"{subject}, published and reproduced. A dot inside the shaded band of (b) agrees.",
        "Reproduced against published values with a diagonal, and their scaled differences.",
    )
    sentence = (
        f"Of the {len(compared)} published values that this run covers, "
        f"**{compared['agrees'].sum()} agree with ours**, and the largest difference is "
        f"{compared['difference'].abs().max():.3f}."
    )
    page.say(sentence)
    rows = compared.sort_values("agrees", kind="stable")
    rows["verdict"] = rows["agrees"].map({True: "agrees", False: "DISAGREES"})
    columns = [
        "verdict",
        "published",
        "reproduced",
        "allowed",
        *rows.filter(["published_sd", "sd"]),
    ]
    table = words.labelled(rows[keys + columns]).set_index([words.label(key) for key in keys])
    caption = f"{subject}, value by value. Any disagreements come first."
    page.table(table, f"{name}-values", caption, {"published": "{:g}"}, fold=True)
    return sentence


def lead_over(results: Results, method: str, leader: str = "lasso") -> pd.DataFrame:
    """The leader's lead on probabilities in each design: what ties cause, and what remains."""
    rows = []
    for one in results:
        lead, remains = (one.difference(leader, method, measure) for measure in SCORINGS)
        row = {"lead": lead.value, "mcse": lead.error, "remains": remains.value}
        row["ties"], row["separated"] = lead.value - remains.value, one.mean(method, "separated")[0]
        rows.append(one.label | row)
    return pd.DataFrame(rows)


def ties_figure(leads: pd.DataFrame, names: Sequence[str]) -> Any:
    figure, (axes,) = plots.panels([""], 0.8 + 0.2 * len(leads))
    same_side = leads["remains"].where(leads["remains"] * leads["ties"] > 0, 0)
    axes.barh(names, leads["remains"], color="#882255", label="Remains on the link")
    axes.barh(names, leads["ties"], left=same_side, color="#999999", label="Caused by ties")
    axes.set(xlabel="The lasso's lead over StepML in Gini", ylim=(len(leads) - 0.5, -0.5))
    plots.legend(figure)
    return figure
