"""Turn a table into terms and an outcome, and account for every row and column."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from logitchoice.data.ambiguities import check_for_counts, check_numbers
from logitchoice.data.cells import MISSING, place, with_numbers
from logitchoice.data.columns import NO, YES, LeftOut, as_factor, as_term, label, spelling
from logitchoice.data.limits import check_limits
from logitchoice.errors import InputError, did_you_mean, require
from logitchoice.fitting.layout import ROUNDING

TOTALS = {"total", "totals", "grand total", "sum", "mean", "average"}
EVENTS = {"1", "true", "yes", "case", "positive", "pos", "present"}


@dataclass(frozen=True)
class Prepared:
    """Complete rows, ready to fit, and how they came from the table."""

    X: pd.DataFrame
    y: np.ndarray
    outcome: str
    event: str
    other: str
    groups: np.ndarray | None
    keep: tuple[str, ...]
    rows_read: int
    treatment: pd.DataFrame
    notes: list[str]


def prepare(
    frame: pd.DataFrame,
    outcome: str,
    *,
    event: object = None,
    factors: Iterable[str] = (),
    drop: Iterable[str] = (),
    keep: Iterable[str] = (),
    group: str | None = None,
    count: str | None = None,
    missing: Iterable[str] = (),
    numbers: Iterable[str] = (),
) -> Prepared:
    """Type each column, leave out those that cannot be terms, and drop incomplete rows once."""
    check_limits("The table", rows=len(frame), cells=frame.size)
    table, notes = _plain(frame), list(frame.attrs.get("notes", []))
    (outcome,), grouping, counting = (_columns(table, name) for name in (outcome, group, count))
    factors, drop, keep, numbers = (_columns(table, one) for one in (factors, drop, keep, numbers))
    roles = pd.Index([outcome, *grouping, *counting, *drop, *keep])
    if roles.has_duplicates:
        name = roles[roles.duplicated()][0]
        raise InputError(f"{name!r} can be only one of the outcome, group, count, kept or dropped.")
    for name in factors:
        require(name not in (*numbers, *counting), f"{name!r} cannot be a factor and a number.")
    covariates = [name for name in table if name not in roles or name in keep]
    check_limits("The table", terms=len(covariates))
    codes = _missing_codes(table, missing)
    table = _without_totals(_without_codes(table, codes), notes)

    # Rows without an outcome go first, so that footnotes and units do not decide a column's type.
    labels = _outcome_labels(table[outcome], notes)
    table = table[labels.notna()]
    to_type = [name for name in (*covariates, *counting) if name not in factors]
    typed, gaps = with_numbers(table[to_type], frame.attrs.get("decimal", "."), notes)
    typed = _without_codes(typed, codes)  # again, now that 9,999 and $999 are numbers
    if event is None or label(event) == "1":
        event = frame.attrs.get("coded 1", {}).get(outcome, event)
    event, other = _event_and_other(labels, event, typed[counting[0]] if counting else None)
    terms, left_out = {}, dict.fromkeys(drop, "asked")
    for name in covariates:
        as_number = name in keep or name in numbers
        values = typed.get(name, table[name])
        term = as_term(values, notes, gaps, factor=name in factors, number=as_number)
        if isinstance(term, LeftOut):
            left_out[name] = term.reason
            continue
        if term.dtype == float and name not in numbers:
            check_numbers(term, table[name])
        terms[name] = term

    groups_read = {name: table[name].mask(table[name].isin(["", "NA", "."])) for name in grouping}
    rows = pd.DataFrame(terms | groups_read | {outcome: labels}, index=labels.index)
    if counting:
        rows = _repeated(rows, typed[counting[0]])
        notes.append(f"The rows stand for {len(rows):,} cases, as {counting[0]} counts them.")
    rows_read, incomplete = len(rows), _incomplete_note(rows, outcome, event)
    notes += incomplete
    rows = rows.dropna().reset_index(drop=True)
    both_outcomes = rows[outcome].nunique() == 2
    require(both_outcomes, f"{' '.join(incomplete)} No rows of one outcome are left.")
    if not counting:
        check_for_counts(rows, outcome, {*numbers, *grouping})

    left_out |= {name: "constant" for name in terms if _constant(rows[name])}
    for name in keep:
        if name in left_out:
            raise InputError(f"{name!r} cannot be kept, as it is left out: {left_out[name]}.")
    notes += _left_out_notes(left_out)
    X = _final_terms(rows[[name for name in terms if name not in left_out]], notes)
    groups = pd.factorize(rows[grouping[0]])[0] if grouping else None

    treated = {name: ("left out", reason) for name, reason in left_out.items()}
    treated |= {name: _describe(X[name]) for name in X}
    treated |= {name: ("group", f"{rows[name].nunique():,} groups") for name in grouping}
    treated |= {name: ("count", "each row stands for that many") for name in counting}
    treated[outcome] = ("outcome", f"the event is {event}, against {other}")
    treatment = pd.DataFrame(
        [(name, *treated[name]) for name in table], columns=["column", "treated_as", "detail"]
    )
    y = (rows[outcome] == event).to_numpy(int)
    return Prepared(X, y, outcome, event, other, groups, keep, rows_read, treatment, notes)


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with text names, a row label that is unique, and mixed columns as text."""
    table = frame.set_axis([str(name).strip() for name in frame.columns], axis=1)
    if table.columns.has_duplicates:
        name = table.columns[table.columns.duplicated()][0]
        raise InputError(f"Two columns are named {name!r}. Rename one.")
    if not table.index.is_unique:
        table = table.reset_index(drop=True)
    for name in table.select_dtypes(["object", "string"]):
        table[name] = table[name].astype(str).str.strip()
    return table


def _columns(table: pd.DataFrame, names: str | Iterable[str] | None) -> tuple[str, ...]:
    """The table's own spelling of each name."""
    found = []
    for name in [names] if isinstance(names, str) else map(str, () if names is None else names):
        alike = [name] if name in table else [c for c in table if spelling(c) == spelling(name)]
        if len(alike) != 1:
            hint = did_you_mean(name, alike or list(table)) or f" It has {_listed(table)}."
            raise InputError(f"The table has no column {name!r}.{hint}")
        found.append(alike[0])
    return tuple(dict.fromkeys(found))


def _listed(items: Iterable[object], most: int = 12) -> str:
    texts = [label(item) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def _missing_codes(table: pd.DataFrame, missing: Iterable[str]) -> list[tuple[str, str]]:
    """Pairs of a column and a code that means missing in it, from each CODE or COLUMN=CODE."""
    pairs = []
    for given in map(str, [missing] if isinstance(missing, str) else missing):
        column, _, code = given.rpartition("=")
        pairs += [(name, code) for name in (_columns(table, column) if column else table)]
    return pairs


def _without_codes(columns: Any, codes: list[tuple[str, str]]) -> Any:
    """A table or a dict of columns, with each code as a missing value."""
    for name, code in codes:
        if name in columns:
            values = columns[name]
            coded = pd.to_numeric(values, "coerce") == pd.to_numeric(code, "coerce")
            if values.dtype != float:  # as text, floats would match nothing more, and slowly
                coded |= values.astype(str) == code
            columns[name] = values.mask(coded)
    return columns


def _repeated(rows: pd.DataFrame, counts: pd.Series) -> pd.DataFrame:
    """A frequency table, with a row for each case."""
    numbers = pd.to_numeric(counts, "coerce")
    whole = (numbers >= 0) & (numbers % 1 == 0)
    if not whole.all():
        at = whole.idxmin()
        raise InputError(f"The count in {place(counts, at)} is {counts[at]}, not a whole number.")
    check_limits("With a row for each case, the table", rows=int(numbers.sum()))
    return rows.loc[numbers.index.repeat(numbers.astype(int))]


def _constant(term: pd.Series) -> bool:
    if term.dtype != float:
        return term.nunique() == 1
    return (term / (term.abs().max() or 1)).std(ddof=0) <= ROUNDING


def _without_totals(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The table less a last row that starts with a word such as Total, seen nowhere above."""
    last = table.iloc[-1].dropna().loc[lambda row: row != ""] if len(table) else pd.Series()
    for name, value in last.head(1).items():
        if spelling(str(value)).rstrip(":") in TOTALS and (table[name] == value).sum() == 1:
            notes.append(f"The {value!r} in {place(table, last.name)} is not read as data.")
            return _without_totals(table.iloc[:-1], notes)
    return table


def _outcome_labels(values: pd.Series, notes: list[str]) -> pd.Series:
    """The outcome as a categorical with two levels."""
    if isinstance(values.dtype, pd.StringDtype):
        absent = values.str.lower().isin(MISSING)
        if values[~absent].str.lower().nunique() > 1:  # else a dash may be one of the two labels
            values = values.mask(absent)
        values = with_numbers(values.to_frame(), ".", notes)[0][values.name]
    labels = as_factor(values, notes)
    counts = labels.value_counts()
    if len(counts) != 2:
        listed = _listed(f"{level} ({count:,})" for level, count in counts.items())
        message = f"The outcome {values.name!r} must have two values, but has {listed or 'none'}."
        if len(counts) > 2:
            first = (labels == counts.index[-1]).idxmax()
            message += f" See {place(values, first)}, which has {counts.index[-1]!r}."
            message += " If a value means unknown, name it in --missing."
        raise InputError(message)
    return labels


def _event_and_other(labels: pd.Series, asked: object, counts: pd.Series | None) -> tuple[str, str]:
    first, second = labels.cat.categories
    if asked is not None:
        wanted = {spelling(label(asked)), label(pd.to_numeric(asked, "coerce"))}
    elif {spelling(first), spelling(second)} <= YES | NO:
        wanted = YES
    else:
        wanted = EVENTS
    for event, other in (second, first), (first, second):
        if spelling(event) in wanted:
            return event, other
    require(
        asked is None, f"The event {asked!r} is not in {labels.name!r}: use {first} or {second}."
    )
    weights = 1 if counts is None else pd.to_numeric(counts, "coerce")
    rarer = ((labels == first) * weights).sum() < ((labels == second) * weights).sum()
    return (first, second) if rarer else (second, first)


def _incomplete_note(rows: pd.DataFrame, outcome: str, event: str) -> list[str]:
    gone = rows[rows.isna().any(axis=1)]
    if gone.empty:
        return []
    # A row with no outcome was never typed, so only its outcome counts as missing.
    lacking = gone[gone[outcome].notna()].isna().sum()
    lacking[outcome] = gone[outcome].isna().sum()
    lacking = lacking[lacking > 0].sort_values(ascending=False, kind="stable")
    return [
        f"We left out {len(gone):,} of the {len(rows):,} rows, with "
        f"{(gone[outcome] == event).sum():,} of the events, because a value was missing: "
        f"{_listed(f'{name} in {count:,}' for name, count in lacking.items())}."
    ]


def _left_out_notes(left_out: dict[str, str]) -> list[str]:
    wording = {
        "empty": "Left out as empty",
        "constant": "Left out as constant",
        "identifier": "Left out as an identifier",
        "date": "Left out as a date (turn it into a number to use it)",
    }
    names = {why: [name for name in left_out if left_out[name] == why] for why in wording}
    return [f"{wording[why]}: {_listed(names[why])}." for why in wording if names[why]]


def _final_terms(X: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The terms without levels that lost all their rows, if there are any terms and they fit."""
    if X.empty:
        raise InputError(" ".join(["No column is left to use as a covariate.", *notes]))
    width = X.shape[1]
    for name in X.select_dtypes("category"):
        X[name] = X[name].cat.remove_unused_categories()
        counts = X[name].value_counts()
        width += len(counts) - 2
        if counts.min() == 1:
            notes.append(f"In {name}, only one row has {_listed(counts.index[counts == 1])}.")
    check_limits("With a column for each level, the table", cells=len(X) * width)
    return X


def _describe(term: pd.Series) -> tuple[str, str]:
    if isinstance(term.dtype, pd.CategoricalDtype):
        levels = term.cat.categories
        return "factor", f"levels {_listed(levels)}; reference {levels[0]}"
    return "number", f"from {term.min():g} to {term.max():g}"
