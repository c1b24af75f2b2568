"""The outcome's two values, and which of them is the event."""

from shlex import quote

import pandas as pd

from logitchoice.data.cells import MISSING, is_text, label, listed, place, with_numbers
from logitchoice.data.codes import Labels, named, with_labels
from logitchoice.data.columns import NO, YES, as_factor, spelling
from logitchoice.errors import InputError, require

EVENTS = {"1", "true", "yes", "checked", "case", "positive", "pos", "present"}


def as_outcome(values: pd.Series, labels: Labels, notes: list[str]) -> pd.Series:
    """The outcome as a categorical with text levels."""
    if labels:
        return with_labels(values, labels)
    if is_text(values):
        absent = values.str.lower().isin(MISSING)
        if values[~absent].str.lower().nunique() > 1:  # else a dash may be one of the two labels
            values = values.mask(absent)
        values = with_numbers(values.to_frame(), ".", notes)[0][values.name]
    return as_factor(values, notes)


def event_and_other(
    outcome: pd.Series, codes: pd.Series, labels: Labels, asked: object, counts: pd.Series | None
) -> tuple[str, str]:
    """Its two levels, with the event first. `codes` are the cells that have those `labels`."""
    _require_two_values(outcome, asked)
    first, second = outcome.cat.categories
    code_of = {level: label(codes[outcome == level].iloc[0]) for level in (first, second)}
    coded = set(code_of.values()) if labels else {first, second}
    if asked is not None:
        wanted = {spelling(label(asked)), label(pd.to_numeric(asked, "coerce"))}
        if labels:
            wanted = set(map(spelling, outcome[named(codes, label(asked), labels)].unique()))
    elif labels and coded == {"0", "1"}:
        wanted = {spelling(level) for level, code in code_of.items() if code == "1"}
    elif {spelling(first), spelling(second)} <= YES | NO:
        wanted = YES
    else:
        wanted = set() if {first, second} == {"1", "2"} else EVENTS
    for event, other in (second, first), (first, second):
        if spelling(event) in wanted:
            return event, other
    require(
        asked is None, f"The event {asked!r} is not in {outcome.name!r}: use {first} or {second}."
    )
    require(
        coded != {"1", "2"},
        f"The outcome {outcome.name!r} is coded 1 and 2, and either could be the event. Add "
        f"--event {quote(first)} or --event {quote(second)}.",
    )
    weights = 1 if counts is None else pd.to_numeric(counts, "coerce")
    rarer = ((outcome == first) * weights).sum() < ((outcome == second) * weights).sum()
    return (first, second) if rarer else (second, first)


def _require_two_values(outcome: pd.Series, asked: object) -> None:
    counts = outcome.value_counts()
    if len(counts) == 2:
        return
    values = listed(f"{level} ({count:,})" for level, count in counts.items())
    message = f"The outcome {outcome.name!r} must have two values, but has {values or 'none'}."
    if len(counts) > 2:
        rarest = counts.index[-1]
        message += (
            f" See {place(outcome, (outcome == rarest).idxmax())}, which has {rarest!r}. If that "
            f"means unknown, add --missing {quote(str(outcome.name))}={quote(rarest)}."
        )
        if asked is None and set(counts.index[:2]) == {"1", "2"}:
            message += " Say also whether 1 or 2 is the event, with --event."
    raise InputError(message)
