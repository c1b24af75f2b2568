"""Codes and their labels: which cells an option names, and when labels make a factor."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from logitchoice.data.cells import is_text, label, listed
from logitchoice.data.columns import spelling

Labels = Mapping[Any, str]  # one column's, by code


def describe(code: object, labels: Labels) -> str:
    """Such as '9 (Unknown)'."""
    return f"{label(code)} ({labels[code]})" if code in labels else label(code)


def named(values: pd.Series, word: str, labels: Labels) -> pd.Series:
    """Which cells hold the value that a reader typed, as its label or else as its code."""
    if codes := [code for code, text in labels.items() if spelling(text) == spelling(word)]:
        return values.isin(codes)
    number = pd.to_numeric(word, errors="coerce")
    if values.dtype.kind in "iuf":
        return (values == number).fillna(False)
    text = values.astype(str)
    if pd.isna(number):
        return text.str.casefold() == word.strip().casefold()
    # 9 is also 9.0, but 389 is not 0389.
    return (text == word) | (text.str.replace(r"\.0+$", "", regex=True) == label(float(number)))


def mostly_labelled(values: pd.Series, labels: Labels) -> bool:
    """If not, the column is a measurement with labels for a few values, such as '89 or older'."""
    codes = values.dropna().unique() if labels else ()
    return 0 < len(codes) <= 2 * sum(code in labels for code in codes)


def with_labels(values: pd.Series, labels: Labels) -> pd.Series:
    """A factor in the order of the codes. Codes that share a label stay apart."""
    factor = (values.mask(values == "") if is_text(values) else values).astype("category")
    texts = {code: labels.get(code, "").strip() or label(code) for code in factor.cat.categories}
    uses = Counter(texts.values())
    return factor.cat.rename_categories(
        [text if uses[text] == 1 else f"{text} ({label(code)})" for code, text in texts.items()]
    )


class MissingCodes:
    """The values of --missing, each with a column or None for all, and whether they were found."""

    def __init__(self, asked: Iterable[tuple[str | None, str]], about: Mapping[str, Any]) -> None:
        self.labels, self.asked = about.get("labels", {}), list(asked)
        self.unmatched = dict.fromkeys(self.asked)
        # The file's own missing values are empty already, and a reader may name them all the same.
        for name, codes in about.get("declared missing", {}).items():
            self.remove(pd.Series(codes, name=name))

    def remove(self, values: pd.Series, exact: bool = False) -> pd.Series:
        """The column without its codes. With `exact`, other letter cases are other labels."""
        for column, code in self.asked:
            if column in (None, values.name):
                found = named(values, code, self.labels.get(values.name, {}))
                if exact and is_text(values) and (values == code).any():
                    found = values == code
                if found.any():
                    self.unmatched.pop((column, code), None)
                    values = values.mask(found)
        return values

    def questions(self, table: pd.DataFrame) -> list[str]:
        questions = []
        for column, code in self.unmatched:
            if column is not None:
                values = table[column].dropna().astype(object).replace("", np.nan).dropna().unique()
                shown = [describe(one, self.labels.get(column, {})) for one in _sorted(values)]
                if len(shown) > 12:  # a code would lie at one end
                    shown[6:-5] = ["…"]
                questions.append(
                    f"No cell of column {column!r} holds {code!r}, which --missing names. Its "
                    f"values are {listed(shown) or 'all missing'}."
                )
        return questions

    def notes(self) -> list[str]:
        bare = [code for column, code in self.unmatched if column is None]
        return [f"No cell holds {code!r}, so --missing {code} changes nothing." for code in bare]


def _sorted(values: np.ndarray) -> np.ndarray:
    """Numbers by size, also where they are text, and then words."""
    return values[np.argsort(pd.to_numeric(values, errors="coerce").astype(float), kind="stable")]
