"""Turn a table into terms and an outcome, and account for every row and column."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from logitchoice.data import ambiguities
from logitchoice.data.cells import NEVER_A_LABEL, listed, place, with_numbers
from logitchoice.data.codes import MissingCodes
from logitchoice.data.columns import LeftOut, spelling
from logitchoice.data.covariates import Covariates
from logitchoice.data.headers import numbered
from logitchoice.data.limits import check_limits
from logitchoice.data.outcome import as_outcome, event_and_other
from logitchoice.errors import InputError, did_you_mean, require
from logitchoice.fitting.layout import ROUNDING

TOTALS = {"total", "totals", "grand total", "sum", "mean", "average"}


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
    about, notes = frame.attrs, list(frame.attrs.get("notes", []))
    table = _plain(frame, _names(frame, outcome, notes))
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
    codes = MissingCodes((_column_and_code(table, one) for one in _each(missing)), about)
    table = _without_totals(table, notes)

    # Rows without an outcome go first, so that footnotes and units do not decide a column's type.
    cells = {name: codes.remove(values, exact=name in factors) for name, values in table.items()}
    outcome_labels = about.get("labels", {}).get(outcome, {})
    labels = as_outcome(cells[outcome], outcome_labels, notes)
    known = labels.notna()
    written = pd.DataFrame(cells)[known]
    to_type = [name for name in (*covariates, *counting) if name not in factors]
    typed, gaps = with_numbers(written[to_type], about.get("decimal", "."), notes)
    columns = Covariates(table[known], about, codes, gaps, notes)

    questions: list[str] = []
    terms, left_out = {}, dict.fromkeys(drop, "asked")
    with _noting(questions):
        counts = typed[counting[0]] if counting else None
        event, other = event_and_other(labels, cells[outcome], outcome_labels, event, counts)
    for name in covariates:
        with _noting(questions):
            term = columns.term(
                written[name], typed.get(name), name in factors, name in numbers, name in keep
            )
            if isinstance(term, LeftOut):
                left_out[name] = term.reason
            else:
                terms[name] = term
    for name in grouping:
        with _noting(questions):
            ambiguities.check_for_blocks(written[name])
    groups_read = {name: _group_labels(written[name]) for name in grouping}
    rows = pd.DataFrame(terms | groups_read | {outcome: labels}, index=labels.index)
    if not counting:
        with _noting(questions):
            ambiguities.check_for_counts(rows.dropna(), outcome, {*numbers, *grouping})
    ambiguities.ask(codes.questions(table) + questions)
    notes += codes.notes()

    if counting:
        rows = _repeated(rows, typed[counting[0]])
        notes.append(f"The rows stand for {len(rows):,} cases, as {counting[0]} counts them.")
    rows_read, incomplete = len(rows), _incomplete_note(rows, outcome, event)
    notes += incomplete
    rows = rows.dropna().reset_index(drop=True)
    both_outcomes = rows[outcome].nunique() == 2
    require(both_outcomes, f"{' '.join(incomplete)} No rows of one outcome are left.")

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


@contextmanager
def _noting(questions: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as question:
        questions.append(str(question))


def _names(frame: pd.DataFrame, outcome: str, notes: list[str]) -> list[str]:
    """The columns' names. Of several header rows, they come from the first with the outcome."""
    names = [str(name).strip() for name in frame.columns]
    headers: Mapping[str, Any] = frame.attrs.get("other headers", {})
    for at, others in headers.items():
        wanted = spelling(str(outcome))
        fits = len(others) == len(names) and wanted in map(spelling, others)
        if fits and wanted not in map(spelling, names):
            names = [other or name for other, name in zip(others, names, strict=True)]
            notes.append(f"The columns have their names from {at}.")
    return numbered(names, notes)


def _plain(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The table with a row label that is unique, mixed columns as text, and numbers as typed."""
    table = pd.DataFrame(frame).set_axis(names, axis=1)
    table.attrs = {}  # pandas would copy them all for every column that we look at
    if not table.index.is_unique:
        table = table.reset_index(drop=True)
    for name in table.select_dtypes(["object", "string"]):
        table[name] = table[name].astype(str).str.strip()
    for name in table.select_dtypes("float32"):  # 99.9, not 99.90000153
        table[name] = np.array(pa.array(table[name]).cast(pa.string()).cast(pa.float64()))
    return table


def _each(given: Any) -> list[str]:
    return [given] if isinstance(given, str) else [*map(str, () if given is None else given)]


def _columns(table: pd.DataFrame, names: str | Iterable[str] | None) -> tuple[str, ...]:
    """The table's own spelling of each name."""
    found = []
    for name in _each(names):
        alike = [name] if name in table else [c for c in table if spelling(c) == spelling(name)]
        if len(alike) != 1:
            hint = did_you_mean(name, alike or list(table)) or f" It has {listed(table)}."
            raise InputError(f"The table has no column {name!r}.{hint}")
        found.append(alike[0])
    return tuple(dict.fromkeys(found))


def _column_and_code(table: pd.DataFrame, given: str) -> tuple[str | None, str]:
    """From CODE or COLUMN=CODE. A name or a code may itself hold an equals sign."""
    for name in table:
        if given.startswith(f"{name}="):
            return name, given.removeprefix(f"{name}=")
    column, _, code = given.rpartition("=")
    return _columns(table, column)[0] if column else None, code


def _group_labels(values: pd.Series) -> pd.Series:
    return values.mask(values.isin(["", "NA", *map(str.upper, NEVER_A_LABEL)]))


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
        f"{listed(f'{name} in {count:,}' for name, count in lacking.items())}."
    ]


def _left_out_notes(left_out: dict[str, str]) -> list[str]:
    wording = {
        "empty": "Left out as empty",
        "constant": "Left out as constant",
        "identifier": "Left out as an identifier",
        "date": "Left out as a date (turn it into a number to use it)",
    }
    names = {why: [name for name in left_out if left_out[name] == why] for why in wording}
    return [f"{wording[why]}: {listed(names[why])}." for why in wording if names[why]]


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
            notes.append(f"In {name}, only one row has {listed(counts.index[counts == 1])}.")
    check_limits("With a column for each level, the table", cells=len(X) * width)
    return X


def _describe(term: pd.Series) -> tuple[str, str]:
    if isinstance(term.dtype, pd.CategoricalDtype):
        levels = term.cat.categories
        return "factor", f"levels {listed(levels)}; reference {levels[0]}"
    return "number", f"from {term.min():g} to {term.max():g}"
