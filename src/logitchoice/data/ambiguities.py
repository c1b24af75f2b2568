"""Numbers that may not be measurements. Only the reader knows, so we stop and ask."""

import re
from shlex import quote

import pandas as pd

from logitchoice.data.cells import place
from logitchoice.errors import InputError

_NINES = [9.0, 99, 99.9, 997, 998, 999, 999.9, 9998, *(10.0**d - 1 for d in range(4, 11))]
_SURVEY_CODES = [77, 88, 97, 98, 777, 888, 7777, 8888]  # for "refused" and "do not know"
_COUNT_NAME = r"(?i)freq(uency)?|counts?|n|num(ber)?|total|cases|weights?|wt|_freq_|n[\W_]\w+"


def _is_a_code(code: float, count: int, numbers: pd.Series, low: float, high: float) -> bool:
    """``low`` and ``high`` bound the column's values that no survey would use as a code."""
    if code > max(high, 998) and count >= 10 * numbers.value_counts().median():
        return True  # rows are piled up on it, above all the others
    reach = max(high - low, 0.1 * abs(high))  # 98 is not far from 100, even if 100 is alone
    far = code < low - reach or code > high + reach or code < 0 <= low
    telling = abs(code) in _NINES and code != 9  # a lone 9, 77 or 88 may be an outlier
    return far and (count > 1 or telling)


def check_numbers(numbers: pd.Series, written: pd.Series) -> None:
    """Refuse codes for a missing value, dashes that may be zeros, and codes with leading zeros."""
    name, typed = numbers.name, quote(str(numbers.name))  # as a shell needs it
    as_written = f"if they are ordinary numbers, add --number {typed}"
    coded = numbers.abs().isin(_NINES + _SURVEY_CODES)
    low, high = numbers[~coded].min(), numbers[~coded].max()
    for code, count in numbers[coded].value_counts().items():
        if _is_a_code(code, count, numbers, low, high):
            raise InputError(
                f"Column {name!r} has {code:.11g} in {place(numbers, numbers.eq(code).idxmax())}, "
                f"apart from its other values, {low:g} to {high:g}. If it marks a missing value, "
                f"add --missing {typed}={code:.11g}; {as_written}."
            )
    if not isinstance(written.dtype, pd.StringDtype):
        return
    dashes = written.isin(["-", "–", "—"])
    if dashes.any() and not numbers.eq(0).any() and written.str.contains(r"[$€£¥]|\d,\d{3}").any():
        raise InputError(
            f"Column {name!r} has a dash in {place(written, dashes.idxmax())} and no zero, as when "
            f"a spreadsheet shows zeros as dashes. Write 0 there, or add --missing {typed}=-."
        )
    if written.str.startswith("0").any():
        whole = written[written.str.fullmatch(r"\d+")].drop_duplicates()
        as_codes = f"If they are codes, add --factor {typed} or --drop {typed}; {as_written}."
        if len(same := whole[numbers[whole.index].duplicated(keep=False)]):
            first, second, *_ = same[numbers[same.index] == numbers[same.index[0]]]
            raise InputError(f"Column {name!r} has both {first} and {second}. {as_codes}")
        if padded := list(whole[whole.str.fullmatch(r"0\d{2,}")]):
            raise InputError(f"Column {name!r} has leading zeros, as in {padded[0]}. {as_codes}")


def check_for_counts(rows: pd.DataFrame, outcome: str, settled: set[str]) -> None:
    """Refuse what looks like a frequency table: one row for each pattern, and a count of it."""
    levels = rows.nunique().astype(float)
    for name in rows.select_dtypes("number").columns.difference(list(settled)):
        named = re.fullmatch(_COUNT_NAME, name)
        complete = 4 <= levels.drop(name).prod() == len(rows)  # every pattern is there
        if (named or complete) and ((rows[name] >= 0) & (rows[name] % 1 == 0)).all():
            others = rows.drop(columns=name)
            both_outcomes = others.drop(columns=outcome).duplicated().any()
            if both_outcomes and not others.duplicated().any():
                raise InputError(
                    f"Column {name!r} looks like a count of each row, as in a frequency table. If "
                    f"so, add --count {quote(name)}; if it is a covariate, add "
                    f"--number {quote(name)}."
                )
