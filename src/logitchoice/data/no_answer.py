"""Which of a column's numbers may be codes for "no answer".

Such a code is one of a few customary numbers, and lies at one end of the column, where the other
values do not lead up to it.
"""

import re

import numpy as np
import pandas as pd

from logitchoice.data.codes import Labels

_NINES = [9, 99, 99.9, 999.9, *(10**digits - less for digits in range(3, 11) for less in (1, 2, 3))]
_BESIDE_NINES = [7, 8, 66, 77, 88, 88.8, 97, 98, 666, 777, 888, 888.8, 7777, 8888]
_HIGH = np.array([*_NINES, *_BESIDE_NINES], float)
_LOW = np.array([*-_HIGH, *range(-6, 0)], float)
_SAYS_SO = re.compile(
    r"(?i)\b(refus|declined|missing|unknown|don.?t know|do not know|not known|no (answer|response)"
    r"|not (answered|applicable|ascertained|asked|available|stated)|inapplicable|prefer not"
    r"|skipped|(dk|iap|n/?a)\b)"
)
# Rows on a code, times rows as close inside its gap. A tail that thins out seldom reaches this.
_SURPRISING = 60


def suspect_codes(numbers: pd.Series, labels: Labels, factor: bool) -> list[float]:
    """The codes, in rising order. In a `factor`, a label that names something vouches for it."""
    values, counts = np.unique(numbers.dropna().to_numpy(float), return_counts=True)
    high = _set_apart(values, counts, negated=False)
    low = [-code for code in _set_apart(-values[::-1], counts[::-1], negated=True)]
    codes = {*high, *low, *_below_a_floor(values, counts, bool(low))}
    labelled = [code for code in labels if code in values]
    if factor:
        codes -= {code for code in labelled if code >= 0}
    elif len(plain := np.setdiff1d(values, labelled)):
        codes |= {code for code in labelled if code in _HIGH and code > max(plain[-1], 9)}
        codes |= {code for code in labelled if code in _LOW and plain[0] >= 0}
    return sorted(map(float, codes | {code for code in labelled if _SAYS_SO.search(labels[code])}))


def _set_apart(values: np.ndarray, counts: np.ndarray, negated: bool) -> list[float]:
    """The highest values, if they are all customary and a telling gap lies below them."""
    first, customary = len(values), -_LOW if negated else _HIGH
    while first > 2 and values[first - 1] in customary:
        first -= 1
    if len(values) and values[0] == -values[-1]:  # a scale with two poles
        return []
    for at in range(first, len(values)):
        codes, edge = values[at:], values[at - 1]
        gap, rows = codes[0] - edge, counts[at:].max()
        spacing = np.diff(values[:at][-5:]).max()
        # Without a 9, a 7 or an 8 may be a dose, or lie in the thin tail of a count.
        like_answers = values[0] >= 0 and counts[at - 1] >= counts.sum() / 20
        if codes[-1] in (7, 8) and not (negated or (like_answers and gap > 2 * spacing)):
            continue
        inside = counts[:at][values[:at] > edge - gap + spacing / 2].sum()
        abrupt = gap > spacing and rows * inside >= _SURPRISING
        # 98 is not far from 100, even if 100 is alone. A lone 9, 77 or 88 may be an outlier.
        far = gap > max(edge - values[0], 0.1 * abs(edge)) and codes[-1] >= 9
        if abrupt or (far and (rows > 1 or np.isin(codes, _NINES[1:]).any())):
            return codes.tolist()
    return []


def _below_a_floor(values: np.ndarray, counts: np.ndarray, set_apart: bool) -> list[float]:
    """The negative values of an amount or a count, if they are all customary and are no tail."""
    negative, rows = values[values < 0], counts[values < 0]
    if not len(negative) or not np.isin(negative, _LOW).all():
        return []
    if set_apart or np.isin(-negative, _NINES[1:]).any():
        return negative.tolist()
    leads_to_zero = len(negative) > 1 and values[0] == -len(negative)
    is_a_scale = len(values) - len(negative) < 4 or (leads_to_zero and len(values) <= 15)
    if is_a_scale or values[-1] <= -2 * values[0]:  # or a change, which goes both ways
        return []
    piled_up = rows.max() > 2 * counts[(values > 0) & (values <= 3)].max(initial=0) + 4
    cut_off = values[0] == -1 and rows[0] * counts[values == 0].sum() >= _SURPRISING
    return negative.tolist() if piled_up or cut_off else []
