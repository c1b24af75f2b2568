"""What results are compared against: the papers' values, and the reference run of this book."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from logitchoice.errors import require

FOLDER = Path(__file__).parent / "reference_run"
KEYS = {
    "selection": ["scenario", "n", "strategy", "measure"],
    "discrimination": ["p", "n", "rho", "event_rate", "method", "scored_on"],
    "applications": ["dataset", "method", "scored_on"],
}


def published(name: str) -> pd.DataFrame:
    """A table from one of the papers. These values are only ever compared against."""
    table = pd.read_csv(FOLDER.with_name("published") / f"{name}.csv")
    implied = {"scenario": "main", "scored_on": "probability"}
    table = table.assign(**{key: implied[key] for key in KEYS.get(name, []) if key in implied})
    names = {"estimate": "published", "gini": "published", "se": "published_se"}
    return table.rename(columns=names | {"sd": "published_sd"})


def allowance(error: Any, other_error: Any, decimals: int) -> Any:
    """Three standard errors of the difference, plus half the last printed digit."""
    return 3 * np.hypot(error, other_error) + 0.5 * 10.0**-decimals


def judge(rows: pd.DataFrame, decimals: int) -> pd.DataFrame:
    """Add the verdict to rows with ``published``, ``reproduced`` and the error of each."""
    rows = rows.dropna(subset=["reproduced", "mcse"])
    difference = rows["reproduced"] - rows["published"]
    allowed = allowance(rows["mcse"], rows["published_se"], decimals)
    return rows.assign(difference=difference, allowed=allowed, agrees=difference.abs() <= allowed)


def reference_table(name: str) -> pd.DataFrame:
    return pd.read_csv(FOLDER / f"{name}.csv")


def beside_reference(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """Each value of the reference run beside that of this table, with a status.

    The status is ``agrees``, ``disagrees``, ``not recomputed`` or ``not in this build``.
    """
    key, value = KEYS[name], "estimate" if name == "selection" else "gini"
    require({*key, value, "mcse"} <= set(table), f"{name}.csv lacks some of its columns.")
    stored = reference_table(name)[[*key, value, "mcse", "replicates"]]
    stored = stored.rename(columns={value: "reference", "replicates": "replicates_reference"})
    rows = stored.merge(table, "left", on=key, suffixes=("_reference", ""), indicator=True)
    error = rows["mcse"]
    if "replicates" in rows:  # a few replicates can agree by luck, and so understate their error
        shortfall = rows["replicates_reference"] / rows["replicates"]
        error = np.fmax(error, rows["mcse_reference"] * np.sqrt(shortfall))
    allowed = allowance(error, rows["mcse_reference"], decimals=3)
    close = (rows[value] - rows["reference"]).abs() <= allowed
    rows["status"] = close.map({True: "agrees", False: "disagrees"})
    if "recomputed" in rows:
        rows.loc[rows["recomputed"].eq(False), "status"] = "not recomputed"
    rows.loc[rows["_merge"] == "left_only", "status"] = "not in this build"
    return rows.rename(columns={value: "this run"})[[*key, "reference", "this run", "status"]]


def compare_with_reference(results: Path) -> pd.DataFrame:
    """`beside_reference` for every table in a build's results folder."""
    parts = []
    for name, key in KEYS.items():
        path = results / f"{name}.csv"
        rows = beside_reference(
            name, pd.read_csv(path) if path.exists() else reference_table(name)[:0]
        )
        rows.insert(0, "cell", f"{name}: " + rows[key].astype(str).agg(" ".join, axis=1))
        parts.append(rows.drop(columns=key))
    return pd.concat(parts, ignore_index=True)


def compare_verdicts(results: Path) -> pd.DataFrame:
    """Each verdict of the reference run beside the build's, with a status as for a value."""
    path, stored = results / "claims.csv", reference_table("claims")
    built = pd.read_csv(path) if path.exists() else stored[:0]
    built = built[["claim", "verdict"]].rename(columns={"verdict": "this run"})
    rows = stored.rename(columns={"verdict": "reference"}).merge(built, "left", on="claim")
    rows["status"] = np.where(rows["reference"] == rows["this run"], "agrees", "disagrees")
    if (results / "applications.csv").exists():
        real = pd.read_csv(results / "applications.csv")
        # These verdicts rest on the datasets at hand. None turns on Pima, which few readers have.
        if not real.query("dataset != 'pima'")["recomputed"].all():
            differs = (rows["chapter"] == "real-datasets") & (rows["status"] == "disagrees")
            rows.loc[differs, "status"] = "not recomputed"
    rows.loc[rows["this run"].isna(), "status"] = "not in this build"
    return rows.assign(cell="claims: " + rows["anchor"])[
        ["cell", "reference", "this run", "status"]
    ]
