"""The outcome's two values, and which of them is the event."""

import re
from shlex import quote

import pandas as pd

from logitchoice.data.cells import MISSING, is_text, label, listed, place, with_numbers
from logitchoice.data.codes import Labels, named, with_labels
from logitchoice.data.columns import NO, YES, as_factor, spelling
from logitchoice.encoding import EVENTS
from logitchoice.errors import InputError, require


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
        found = [level for level in (second, first) if spelling(level) in wanted]
        require(found, f"The event {asked!r} is not in {outcome.name!r}: use {first} or {second}.")
        return (second, first) if found[0] == second else (first, second)

    # A survey may put the code before each word, as in "1 - Yes".
    words = {level: re.sub(r"^\d+\W+(?=[^\W\d])", "", spelling(level)) for level in (first, second)}
    telling = YES if set(words.values()) <= YES | NO else EVENTS
    events = {level for level in words if words[level] in telling}
    if labels and coded == {"0", "1"}:
        events |= {level for level in words if code_of[level] == "1"}
    ambiguous = {first, second} == {"1", "2"} or (coded == {"1", "2"} and not events)
    require(
        not ambiguous and len(events) < 2,
        f"Either value of the outcome {outcome.name!r}, which is coded "
        f"{' and '.join(sorted(coded))}, could be the event. Add --event {quote(first)} or "
        f"--event {quote(second)}.",
    )
    if events:
        return (first, second) if first in events else (second, first)
    weights = 1 if counts is None else pd.to_numeric(counts, "coerce")
    rarer = ((outcome == first) * weights).sum() < ((outcome == second) * weights).sum()
    return (first, second) if rarer else (second, first)


def _require_two_values(outcome: pd.Series, asked: object) -> None:
    counts = outcome.value_counts()
    if len(counts) == 2:
        return
    values = listed(f"{level} ({count:,})" for level, count in counts.items())
    message = f"The outcome {outcome.name!r} must have two values, but has {values or 'none'}."
    if len(counts) == 1 and outcome.hasnans:
        message += f" If its {outcome.isna().sum():,} blank cells mean no, write that in them."
    if len(counts) > 2:
        rarest = counts.index[-1]
        message += (
            f" See {place(outcome, (outcome == rarest).idxmax())}, which has {rarest!r}. If that "
            f"means unknown, add --missing {quote(str(outcome.name))}={quote(rarest)}."
        )
        if asked is None and set(counts.index[:2]) == {"1", "2"}:
            message += " Say also whether 1 or 2 is the event, with --event."
    raise InputError(message)
