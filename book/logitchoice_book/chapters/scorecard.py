"""The scorecard's tally, lists and summary, from the rows of ``claims.csv``."""

import pandas as pd

from logitchoice_book import page
from logitchoice_book.papers.verdicts import VERDICTS
from logitchoice_book.text import words


def tally(claims: pd.DataFrame) -> pd.DataFrame:
    counts = pd.crosstab(claims["group"], claims["verdict"]).filter(VERDICTS)
    material = claims["material_exceptions"] > 0
    counts["with a material exception"] = material.groupby(claims["group"]).sum()
    return counts.loc[claims["group"].unique()].rename_axis(index="claims of", columns=None)


def _link(row: pd.Series, text: str) -> str:
    return f'<a href="{row.chapter}.html#{row.anchor}">{text}</a>'


def verdicts(claims: pd.DataFrame, group: str) -> None:
    for _, row in claims[claims["group"] == group].fillna("").iterrows():
        page.say(
            f"{_link(row, row.claim)} **This {row.verdict}.** {row.evidence} {row.second_reading}"
        )


def summary(claims: pd.DataFrame) -> str:
    def finding(anchor: str, subject: str) -> str:
        row = claims.set_index("anchor", drop=False).loc[f"claim-{anchor}"]
        return f"  - {_link(row, subject)} This **{row.verdict}**."

    direct = claims.query("not reconstruction and verdict != 'cannot be checked'")
    material = direct.query("material_exceptions > 0")
    holding = (direct["verdict"] == "holds").sum()
    lines = [
        "- **The published numbers.**",
        finding("table-1", "The first paper's rates come back."),
        finding("five-values", "The second paper's simulated Ginis come back."),
        finding("table-2", "Its Ginis on real data come back."),
        "- **The main conclusions.**",
        finding("no-one-strategy", "No one strategy suits every purpose."),
        finding("high-ratio", "The lasso ranks best when there are many covariates for each row."),
        f"- **The details.** Of the {len(direct)} claims that this build can test directly, "
        f"{holding} hold in every case, and {len(direct) - holding - len(material)} more miss only "
        f"by trifles or by chance. That leaves {len(material) or 'none'} with a material "
        f"exception{':' if len(material) else '.'}",
        *(f"  - “{_link(row, row.claim)}” This {row.verdict}." for _, row in material.iterrows()),
        "- **What the papers leave out.** A best strategy can still "
        "[lose to using no data](main-results.md#the-frontier), and part of the lasso's lead can "
        "come from [tied probabilities](discrimination.md#why-stepwise-looks-so-bad).",
    ]
    return "\n".join(lines)


def caveats(
    claims: pd.DataFrame, rates: pd.DataFrame, ginis: pd.DataFrame, real: pd.DataFrame
) -> str:
    """Where this build falls short of the papers, from its three tables of results."""
    said = []
    full_scale = (rates, 10_000), (ginis, 500), (real, 100)
    if any(rows["replicates"].min() < full for rows, full in full_scale):
        said.append(
            "This build has fewer replicates than the papers, so chance can turn a verdict."
        )
    if absent := list(real.query("not recomputed")["dataset"].unique()):
        said.append(f"This build lacks {words.listed(absent)}, which no verdict counts.")
    if unchecked := (claims["verdict"] == "cannot be checked").sum():
        said.append(
            "This build lacks the settings, strategies or data for "
            f"{words.count(unchecked, 'claim')}, and compares only those published values that it "
            "covers."
        )
    return " ".join(said)
