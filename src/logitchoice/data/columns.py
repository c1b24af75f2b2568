"""Decide what one column of a table is: a number, a factor, or something to leave out."""

import calendar
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from logitchoice.data.cells import MISSING, NEVER_A_LABEL, NOT_AVAILABLE, is_text, label, place
from logitchoice.data.limits import LIMITS, check_limits
from logitchoice.encoding import alphabetical
from logitchoice.errors import InputError

IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|index|no\.?|nr|key)|id[\W_].*|row|obs|case|record|subject|patient|mrn"
    r"|participant|(patient|subject|row|case|record)[\W_]?(id|number)|column \d+|unnamed: \d+|#)"
    r"|.*[a-z](Id|ID)"
)
_MONTH = f"({'|'.join([*calendar.month_name[1:], *calendar.month_abbr[1:], 'sept'])})"
_DAY, _YEAR = r"\d\d?(st|nd|rd|th)?", r"(19|20)?\d\d"
_DATES = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?", r"\d\d?[-/. ]\d\d?[-/. ]\d\d(\d\d)?",
    r"(19|20)\d\d([-/][01]?\d|-?[qm]\d\d?)", r"[01]?\d[-/](19|20)\d\d",
    rf"({_DAY}[-/. ]*)?{_MONTH}[-/., ]*{_YEAR}", rf"{_MONTH}\.? {_DAY},? {_YEAR}",
    rf"{_YEAR}[-/ ]?{_MONTH}([-/ ]?{_DAY})?",
)  # fmt: skip
DATE = rf"(?i)([a-z]+, )?({'|'.join(_DATES)})([ t:,]+\d.*)?"
NUMBER_LIKE = r"[-+−$€£¥]? ?[\d.,' ]*\d[.,]?([eE][-+]?\d+)? ?[%€]?"
YES, NO = {"yes", "y", "true", "t", "checked"}, {"no", "n", "false", "f", "unchecked"}
FEW_LEVELS = 20


@dataclass(frozen=True)
class LeftOut:
    """The reason that a column is not a term."""

    reason: str


def spelling(text: str) -> str:
    """What is left of a name or label when ways of typing it are set aside."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def as_factor(
    values: pd.Series, notes: list[str], gaps: Collection[str] = (), exact: bool = False
) -> pd.Series:
    """A categorical with text levels. Unless `exact`, spellings of one label are one level."""
    if not is_text(values):
        factor = values.astype("category").cat.remove_unused_categories()
        return factor.cat.rename_categories(label)
    counts = values[values != ""].value_counts()
    spellings = {text: text if exact else spelling(text) or text for text in counts.index}
    codes = pd.to_numeric(counts.index[~counts.index.str.lower().isin(MISSING)], errors="coerce")
    # NA may be North America, unless the file's numbers use it too or the rest is yes and no.
    absent = {text for text in spellings if text.lower() in NOT_AVAILABLE}
    if numbered := bool(len(codes) and codes.notna().all()):
        absent = {text for text in spellings if text.lower() in MISSING}
    elif not {spelling(text) for text in spellings.keys() - absent} <= YES | NO:
        certain = NEVER_A_LABEL if exact else [*NEVER_A_LABEL, *gaps]
        absent = {text for text in absent if text.lower() in certain}
    commonest: dict[str, str] = {}
    levels = {}
    for text, key in spellings.items():
        if text in absent:
            notes.append(f"In {values.name}, {text!r} is read as missing.")
            continue
        if numbered:  # 1.0 is 1, but 0389 is not 389, nor 250.0 250.00
            levels[text] = text.removesuffix(".0") if (codes % 1 == 0).all() else text
            continue
        level = levels[text] = commonest.setdefault(key, unicodedata.normalize("NFC", text))
        if level != unicodedata.normalize("NFC", text):
            notes.append(f"In {values.name}, {text!r} is read as {level!r}.")
        elif text.lower() in [*MISSING, "none"]:
            notes.append(
                f"In {values.name}, {text!r} is a level; if it means missing, see --missing."
            )
    order = sorted(set(levels.values()), key=alphabetical)
    return values.map(levels).astype(
        pd.CategoricalDtype(sorted(order, key=float) if numbered else order)
    )


def as_term(
    values: pd.Series, notes: list[str], gaps: Collection[str], *, factor: bool, number: bool
) -> pd.Series | LeftOut:
    """A column of floats, a categorical, or the reason that it is neither."""
    name, text = str(values.name), is_text(values)
    filled = values[values != ""].dropna() if text else values.dropna()
    distinct = filled.nunique()
    if not distinct or (text and filled.str.lower().isin(NOT_AVAILABLE).all()):
        return LeftOut("empty")
    if distinct == 1:
        return LeftOut("constant")
    if not factor and values.dtype.kind in "iuf":
        if not number and IDENTIFIER_NAME.fullmatch(name) and (filled % 1 == 0).all():
            if distinct == len(filled):
                return LeftOut("identifier")
            notes.append(
                f"{name} is read as a number; if it holds codes, see --factor and --group."
            )
        elif distinct > FEW_LEVELS and (filled.diff().iloc[1:] == 1).all():
            notes.append(f"{name} rises by one in each row; if it only counts rows, use --drop.")
        return _finite(values.astype(float))
    if not factor and (
        values.dtype.kind in "mM" or (text and filled.str.fullmatch(DATE).mean() > 0.5)
    ):
        return LeftOut("date")
    if not factor and text:
        _check_for_numbers(filled, notes)
    all_differ = distinct > 2 and distinct == len(filled)
    most_differ = distinct > FEW_LEVELS and distinct >= len(filled) / 2
    if not factor and (all_differ or most_differ):
        return LeftOut("identifier")
    check_limits(f"Column {name!r}", "Merge levels, or use --drop or --group.", levels=distinct)
    return as_factor(values, notes, gaps, exact=factor)


def _finite(numbers: pd.Series) -> pd.Series:
    infinite = numbers[np.isinf(numbers)]
    if len(infinite):
        raise InputError(
            f"Column {numbers.name!r}, {place(numbers, infinite.index[0])}: {infinite.iloc[0]} is "
            "not a finite number. Correct or empty the cell, or leave the column out with --drop."
        )
    return numbers


def _check_for_numbers(text: pd.Series, notes: list[str]) -> None:
    """Refuse a column of numbers that some of its cells would turn into a factor."""
    text = text[~text.str.lower().isin(MISSING)]
    numeric = text.str.fullmatch(NUMBER_LIKE)
    stray = text[~numeric]
    # Measurements differ in their digits and share a few units. Codes differ in their letters too.
    units = stray.str.replace(r"[\d.,]+", "", regex=True).nunique()
    if text.str.fullmatch(r"\d{16,}").any() or units > FEW_LEVELS:
        return
    with_unit = text.str.fullmatch(r"[\d.,]+ ?[^-_\d\s][^\d\s]{0,7}").all() and units <= 3
    measured = with_unit and text.nunique() > FEW_LEVELS
    if numeric.mean() >= 0.5 or text[numeric].nunique() > FEW_LEVELS or measured:
        if stray.empty:  # numbers in more than one style: point to the rarest
            style = text.str.replace(r"[-+\d]", "", regex=True)
            written = style[style != ""].value_counts()
            stray = text[style == written.index[-1]] if len(written) else text
        raise InputError(
            f"Column {text.name!r} holds numbers, but {place(text, stray.index[0])} has "
            f"{stray.iloc[0]!r}. Write it as a plain number or empty it, or name the column in "
            + ("--drop." if text.nunique() > LIMITS["levels"] else "--factor or --drop.")
        )
    if numeric.any():
        notes.append(f"{text.name} mixes numbers and text, and is not read as a number.")
