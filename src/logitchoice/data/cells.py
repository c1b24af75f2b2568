"""What the text in a cell means: a number as people write it, or a missing value."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from logitchoice.errors import InputError

NEVER_A_LABEL = [".", "#n/a", "#null!"]  # SPSS exports a missing value as the last
NOT_AVAILABLE = [*NEVER_A_LABEL, "na", "n/a", "n.a.", "<na>", "nan", "null", "\\n", "?"]
MISSING = ["", *NOT_AVAILABLE, "missing", "-", "–", "—"]  # among numbers
EXACT_INTEGERS = 2**53  # a float holds every integer below this
SYMBOLS = "%$€£¥"
THOUSANDS = {".": "[, '’\u00a0\u202f]", ",": "[. '’\u00a0\u202f]"}  # by decimal mark


def place(values: pd.Series | pd.DataFrame, label: object) -> str:
    """A row as the reader would look for it, such as 'line 12'."""
    return f"{values.index.name or 'row'} {label}"


def label(value: object) -> str:
    """A value as text, with a whole number written as one."""
    whole = isinstance(value, float) and value.is_integer()
    return str(value).removesuffix(".0") if whole else str(value)


def listed(items: Iterable[object], most: int = 12) -> str:
    texts = [label(item) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def is_text(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.StringDtype)


def _plain_numbers(text: pd.Series) -> np.ndarray | None:
    """The column as floats, if it is written as a program would write it."""
    try:
        return np.array(pa.array(text).cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _parse(text: pd.Series, decimal: str) -> pd.Series:
    """Floats, with NaN for each cell that is no number under this decimal mark."""
    if not text.str.contains("," if decimal == "." else ".", regex=False).any():
        plain = _plain_numbers(text.mask(text == "").str.replace(",", "."))
        if plain is not None:
            return pd.Series(plain, text.index)
    whole = rf"(\d+|[1-9]\d{{0,2}}({THOUSANDS[decimal]}\d{{3}})+)"
    number = rf"[+-]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?"
    text = text.str.replace("−", "-")
    text = text.where(text.str.fullmatch(number))
    text = text.str.replace(THOUSANDS[decimal], "", regex=True)
    return pd.Series(_plain_numbers(text.str.replace(",", ".")), text.index)


def _readings(text: pd.Series) -> dict[str, pd.Series]:
    """The column as numbers, under each decimal mark that accounts for all its cells."""
    readings = {}
    for decimal in ".,":
        for part in (text.iloc[:100], text):  # most wrong readings fail in the first rows
            numbers = _parse(part, decimal)
            if not part[numbers.isna()].dropna().str.lower().isin(MISSING).all():
                break
        else:
            readings[decimal] = numbers
    return readings


def _without_symbol(text: pd.Series, symbol: str) -> pd.Series:
    """In the accounting format of spreadsheets, $- is zero and ($5) is minus five."""
    bare = text.str.replace(symbol, "").str.strip()
    bare = bare.mask((bare != text) & bare.isin(["-", "–", "—"]), "0")
    return bare.str.replace(r"^\(\s*(.*\d)\s*\)$", r"-\1", regex=True)


def _shared_symbol(text: pd.Series) -> str:
    """The percent or currency sign on every number in the column, if there is one."""
    for symbol in set(SYMBOLS) & set("".join(text.iloc[:100].dropna())):
        if text[text.str.contains(r"\d")].str.contains(symbol, regex=False).all():
            return symbol
    return ""


def with_numbers(
    table: pd.DataFrame, decimal: str, notes: list[str]
) -> tuple[dict[str, pd.Series], set[str]]:
    """The columns, with text that holds only numbers and gaps as floats; and those gaps' spellings.

    ``decimal`` is the file's decimal mark, or empty if only its numbers can tell.
    """
    columns, marks, gaps, readings = dict(table.items()), set(decimal), set(), {}
    for name, text in columns.items():
        if not is_text(text):
            continue
        # Nearly every column takes this short cut, at a tenth of the cost.
        plain = _plain_numbers(text) if marks == {"."} else None
        if plain is not None and (np.abs(plain) < EXACT_INTEGERS).all():
            columns[name] = pd.Series(plain, text.index, name=name)
            continue
        symbol = _shared_symbol(text)
        found = _readings(_without_symbol(text, symbol) if symbol else text)
        if any(numbers.notna().any() for numbers in found.values()):
            readings[name] = found
            if symbol:
                notes.append(f"The numbers in {name} are read without their {symbol}.")
    # A column such as 1,234 reads both ways; the file's other columns may settle which is meant.
    marks |= {mark for found in readings.values() if len(found) == 1 for mark in found}
    for name, found in readings.items():
        text, numbers = columns[name], next(iter(found.values()))
        if len(found) == 2 and (differ := (found["."] - found[","]).abs() > 0).any():
            first = differ.idxmax()
            if len(marks) != 1:
                raise InputError(
                    f"Column {name!r}, {place(text, first)}: {text[first]!r} could mean "
                    f"{found['.'][first]:g} or {found[','][first]:g}. Save the file without "
                    "thousands separators and with commas between fields, or as a workbook."
                )
            numbers = found[min(marks)]
            if "," in text[first] or marks == {","}:
                notes.append(f"In {name}, {text[first]} is read as {numbers[first]:g}.")
        # Floats would merge long identifiers that differ only in their last digits.
        if np.abs(numbers).max() < EXACT_INTEGERS or not text.str.fullmatch(r"\d*").all():
            gaps.update(text[numbers.isna()].dropna().str.lower().unique())
            columns[name] = numbers.rename(name)
    return columns, gaps
