"""Columns that can be read in two ways. Only the reader knows, so we stop and ask."""

import math
import re
from shlex import quote

import pandas as pd

from logitchoice.data.cells import is_text, label, listed, place
from logitchoice.data.codes import Labels, describe
from logitchoice.data.no_answer import suspect_codes
from logitchoice.errors import InputError

_COUNT_NAME = r"(?i)freq(uency)?|counts?|n|num(ber)?|total|cases|weights?|wt|_freq_|n[\W_]\w+"


def ask(questions: list[str]) -> None:
    """Stop with all the questions at once, so that the reader reruns only once."""
    if len(questions) == 1:
        raise InputError(questions[0])
    if questions:
        heading = f"The table leaves {len(questions):,} things to settle."
        raise InputError("\n- ".join([heading, *questions]))


def check_for_codes(numbers: pd.Series, labels: Labels, factor: bool) -> None:
    """Refuse values that may stand for no answer. A `factor` is one because of its labels."""
    codes = suspect_codes(numbers, labels, factor)
    if not codes:
        return
    typed, coded = quote(str(numbers.name)), numbers.isin(codes)
    rows = place(numbers, coded.idxmax())
    if coded.sum() > 1:
        rows = f"{coded.sum():,} rows, first in {rows}"
    others = numbers[~coded].dropna()
    beside = f", and its other values run from {others.min():g} to {others.max():g}"
    options = " ".join(f"--missing {typed}={label(code)}" for code in codes)
    otherwise = f"to keep such levels, add --factor {typed}"
    if not factor:
        otherwise = f"if they are ordinary numbers, add --number {typed}"
    raise InputError(
        f"Column {numbers.name!r} has {listed(describe(code, labels) for code in codes)} in {rows}"
        f"{beside if len(others) else ''}. If these cells mean missing, add {options}; {otherwise}."
    )


def check_for_blocks(values: pd.Series) -> None:
    """Refuse labels that each head a run of blanks, as merged cells do once they are saved."""
    filled = values[values != ""].dropna() if is_text(values) else values.dropna()
    if not 1 < len(filled) <= len(values) / 2 or filled.index[0] != values.index[0]:
        return
    # A measurement too may be rare, and differ every time.
    like_codes = (
        values.dtype == float and len(filled) <= len(values) / 10 and not (filled % 1).any()
    )
    if filled.is_unique and (is_text(values) or like_codes):
        raise InputError(
            f"Column {values.name!r} has each label once, with blanks below it, as merged cells "
            "leave it. Fill each label down, or save the table as .xlsx with its cells merged. To "
            f"leave the column out, add --drop {quote(str(values.name))}."
        )


def check_written_numbers(numbers: pd.Series, written: pd.Series) -> None:
    """Refuse dashes that may be zeros, and codes with leading zeros."""
    if not is_text(written):
        return
    name, typed = numbers.name, quote(str(numbers.name))  # as a shell needs it
    as_written = f"if they are ordinary numbers, add --number {typed}"
    dashes = written.isin(["-", "–", "—"])
    if dashes.any() and not numbers.eq(0).any() and written.str.contains(r"[$€£¥]|\d,\d{3}").any():
        raise InputError(
            f"Column {name!r} has a dash in {place(written, dashes.idxmax())} and no zero, as when "
            f"a spreadsheet shows zeros as dashes. Write 0 there, or add --missing {typed}=-."
        )
    if written.str.match(r"0\d").any():
        whole = written[written.str.fullmatch(r"\d+")].drop_duplicates()
        as_codes = f"If they are codes, add --factor {typed} or --drop {typed}; {as_written}."
        if len(same := whole[numbers[whole.index].duplicated(keep=False)]):
            first, second, *_ = same[numbers[same.index] == numbers[same.index[0]]]
            raise InputError(f"Column {name!r} has both {first} and {second}. {as_codes}")
        if padded := list(whole[whole.str.fullmatch(r"0\d{2,}")]):
            raise InputError(f"Column {name!r} has leading zeros, as in {padded[0]}. {as_codes}")


def check_for_counts(rows: pd.DataFrame, outcome: str, settled: set[str]) -> None:
    """Refuse what looks like a frequency table: one row for each pattern, and a count of it."""
    levels = rows.nunique()
    patterns = math.prod(levels.tolist())
    for name in rows.select_dtypes("number").columns.difference(list(settled)):
        named = re.fullmatch(_COUNT_NAME, name)
        complete = len(rows) >= 4 and patterns == len(rows) * int(levels[name])  # all are there
        if (named or complete) and ((rows[name] >= 0) & (rows[name] % 1 == 0)).all():
            others = rows.drop(columns=name)
            both_outcomes = others.drop(columns=outcome).duplicated().any()
            if both_outcomes and not others.duplicated().any():
                raise InputError(
                    f"Column {name!r} looks like a count of each row, as in a frequency table. If "
                    f"so, add --count {quote(name)}; if it is a covariate, add "
                    f"--number {quote(name)}."
                )
