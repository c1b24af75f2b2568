"""From a DataFrame of numbers and factors to design columns."""

import unicodedata
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype
from pyarrow.types import is_dictionary

from logitchoice.errors import InputError, require
from logitchoice.fitting.layout import Array
from logitchoice.problem import Problem, Terms

_SIGNS = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
EVENTS = {"1", "true", "yes", "checked", "case", "positive", "pos", "present"}
_FEW_LEVELS = 10  # up to here, a text column is a factor whatever its values look like


@dataclass(frozen=True)
class Encoding:
    """Treatment coding, with each factor's first level as its reference."""

    names: tuple[str, ...]
    levels: dict[int, pd.Index]  # of the factors, by position
    unseen: dict[int, pd.Index]  # their declared categories with no rows, scored as the reference

    @classmethod
    def learn(cls, frame: pd.DataFrame) -> "Encoding":
        names = tuple(map(str, frame.columns.tolist()))
        require(len(set(names)) == len(names), "Two columns have the same name.")
        frame, levels, unseen = frame.infer_objects(), {}, {}
        for at, dtype in enumerate(frame.dtypes):
            if dtype.kind not in "biuf" and _kind(frame.iloc[:, at]) != "decimal":
                factor = _factor(names[at], frame.iloc[:, at])
                levels[at] = factor.cat.remove_unused_categories().cat.categories
                unseen[at] = factor.cat.categories.difference(levels[at], sort=False)
        return cls(names, levels, unseen)

    @cached_property
    def terms(self) -> Terms:
        of_column, columns = [], []
        for at, name in enumerate(self.names):
            own = [f"{name}[{one}]" for one in self.levels[at][1:]] if at in self.levels else [name]
            of_column += [at] * len(own)
            columns += own
        return Terms(self.names, np.array(of_column, int), tuple(columns))

    def matrix(self, frame: pd.DataFrame, unused: Container[int] = ()) -> Array:
        """The design columns. Those of ``unused`` terms are zero, whatever the frame holds."""
        if self.levels or unused:
            parts = enumerate(frame.items())
            x = np.vstack([self._columns(at, values, at in unused) for at, (_, values) in parts]).T
        else:
            x = frame.to_numpy(np.float64, na_value=np.nan)
        finite = np.isfinite(x).all(axis=0)
        if not finite.all():
            name = self.names[self.terms.of_column[finite.argmin()]]
            raise InputError(f"Column {name!r} holds NaN or infinity. Drop or fill those rows.")
        return x

    def _columns(self, at: int, values: pd.Series, unused: bool) -> Array:
        if at not in self.levels:
            return np.zeros(len(values)) if unused else values.to_numpy(np.float64, na_value=np.nan)
        name, levels = self.names[at], self.levels[at]
        codes = np.zeros(len(values)) if unused else levels.get_indexer(values)
        unknown = codes < 0
        if unknown.any():
            unknown &= ~values.isin(self.unseen[at]).to_numpy()
        if unknown.any():
            new = values[unknown]
            require(new.notna().all(), f"Column {name!r} holds NaN. Drop or fill those rows.")
            raise InputError(
                f"Column {name!r} has the level {str(new.iloc[0])!r}, which the fitted data "
                f"lacked. Their levels were {', '.join(map(str, levels))}."
            )
        return (codes == np.arange(1, len(levels))[:, None]).astype(np.float64)


def alphabetical(level: object) -> tuple[Any, ...]:
    """R's order in an English locale: signs, digits, letters; then accents; then lower case."""
    text = unicodedata.normalize("NFD", str(level))
    plain = [mark for mark in text.casefold() if not unicodedata.combining(mark)]
    places = [(mark.isalnum(), _SIGNS.find(mark), mark) for mark in plain]
    return places, text.casefold(), text.swapcase()


def _kind(values: pd.Series) -> str:
    """What the values are, which their dtype does not say if they are Python's or Arrow's."""
    first = values.dropna().head(100)
    return infer_dtype(first if first.dtype == "category" else first.astype(object))


def _factor(name: str, values: pd.Series) -> pd.Series:
    require(values.dtype.kind in "OU", f"Column {name!r} is {values.dtype}. Make it a number.")
    dated = _kind(values) in ("date", "datetime", "time", "timedelta", "period")
    require(not dated, f"Column {name!r} holds dates or times. Make it a number.")
    if isinstance(values.dtype, pd.ArrowDtype) and is_dictionary(values.dtype.pyarrow_dtype):
        values = _with_declared_order(pa.array(values).to_pandas())
    factor = values.astype("category")
    levels = factor.cat.categories
    if values.dtype != "category" and levels.inferred_type == "string":
        factor = factor.cat.reorder_categories(sorted(levels, key=alphabetical))
    if len(levels) > _FEW_LEVELS:
        require(
            factor.nunique() < factor.count() or factor.count() <= _FEW_LEVELS,
            f"Column {name!r} has a different text in every row, like an identifier. Leave it out.",
        )
        text = pd.to_numeric(levels.astype(str), errors="coerce").isna()
        require(
            values.dtype == "category" or text.mean() > 0.5,
            f"Column {name!r} holds numbers stored as text"
            + (f", and also {levels[text][0]!r}" if text.any() else "")
            + ". Make it numeric, or give it the category dtype if it is a factor.",
        )
    return factor


def as_pandas(X: Any) -> Any:
    """A Polars or Arrow table as a pandas one, with its names and factors; anything else as is."""
    if isinstance(X, pd.DataFrame | np.ndarray):
        return X
    import narwhals as nw

    frame = nw.from_native(X, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        return X
    table = frame.to_pandas()
    for name in table.select_dtypes("category"):
        table[name] = _with_declared_order(table[name])
    return table


def _with_declared_order(factor: pd.Series) -> pd.Series:
    """Unless an Arrow or Polars factor is ordered, its levels are just in order of appearance."""
    if factor.cat.ordered:
        return factor
    levels = factor.cat.remove_unused_categories().cat.categories
    text = levels.inferred_type == "string"
    return factor.cat.set_categories(sorted(levels, key=alphabetical if text else None))


def check_aligned(X: Any, **beside: Any) -> None:
    """Rows are matched by position, so pandas labels that say otherwise show a mistake."""
    for name, values in beside.items():
        if isinstance(X, pd.DataFrame) and isinstance(values, pd.Series | pd.DataFrame):
            require(
                len(X) != len(values) or X.index.equals(values.index),
                f"X and {name} have different indexes, so their rows may not match. Align them, "
                f"as in {name}.loc[X.index], or pass {name}.to_numpy() to match them by position.",
            )


def two_classes(y: Array) -> Array:
    """An outcome's two values, sorted. The second is the event."""
    require(not pd.isna(y).any(), "The outcome y contains NaN. Drop those rows.")
    classes = np.sort(pd.unique(y))
    if len(classes) != 2:
        found = "one class" if len(classes) == 1 else f"{len(classes)} classes"
        raise InputError(
            f"Only binary classification is supported. The outcome has {found}: "
            f"{', '.join(map(str, classes[:10]))}."
        )
    return classes


def event_of(y: Any) -> Any:
    """The later of the outcome's values, unless their names show that this is not what is meant."""
    other, event = two_classes(np.asarray(y))
    require(
        str(other).casefold().removesuffix(".0") not in EVENTS,
        f"The later of the outcome's two values, {event}, would be the event, and {other} looks as "
        "likely. Say which it is by passing true and false, as in y == event.",
    )
    return event


def group_labels(groups: Any, rows: int) -> Array | None:
    if groups is None:
        return None
    labels = np.asarray(groups)
    require(labels.shape == (rows,), f"groups needs one label for each of the {rows:,} rows.")
    require(not pd.isna(labels).any(), "Every row needs a group.")
    return labels


def to_problem(X: Any, y: Any, groups: Any = None) -> Problem:
    """A ``Problem`` from covariates and an outcome with two values. Groups are numbered from 0."""
    check_aligned(X, y=y, groups=groups)
    frame, y = pd.DataFrame(as_pandas(X)), np.asarray(y)
    encoding = Encoding.learn(frame)
    if groups is not None:
        groups, _ = pd.factorize(group_labels(groups, len(frame)))
    return Problem(encoding.matrix(frame), y == two_classes(y)[1], encoding.terms, groups)
