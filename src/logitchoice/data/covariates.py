"""One covariate, from its cells to a term, with the questions that it raises on the way."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from shlex import quote
from typing import Any

import pandas as pd

from logitchoice.data import ambiguities
from logitchoice.data.cells import is_text, listed
from logitchoice.data.codes import MissingCodes, describe, mostly_labelled, with_labels
from logitchoice.data.columns import LeftOut, as_factor, as_term
from logitchoice.errors import require

_FEWEST_TICKS = 3  # with fewer ticks or fewer blanks, a column is as good as constant
_SPELLINGS = 6  # of a tick and of a blank together


@dataclass
class Covariates:
    """What the typing of every column of one table needs to know."""

    table: pd.DataFrame  # before --missing emptied any cell
    about: Mapping[str, Any]  # what the file says of its columns
    codes: MissingCodes
    gaps: Collection[str]  # how the file's numbers spell a missing value
    notes: list[str]

    def term(
        self, written: pd.Series, typed: pd.Series | None, factor: bool, number: bool, kept: bool
    ) -> pd.Series | LeftOut:
        """`typed` is the column with its numbers read. The flags are the reader's options."""
        name = str(written.name)
        # Only now is a code such as 9,999 or $999 a number.
        values = written if typed is None else self.codes.remove(typed)
        labels = self.about.get("labels", {}).get(name, {})
        if name in self.about.get("dates", ()) and not (factor or number):
            return LeftOut("date")
        emptied = written.isna() & self.table[name].notna()
        if typed is not None:
            emptied |= values.isna() & typed.notna()
        ticks = self._ticks(values, emptied, factor, number)
        if ticks is not None:
            return ticks
        if not (factor or number):
            ambiguities.check_for_blocks(values)

        if labels and not number and (factor or mostly_labelled(written, labels)):
            if not factor and not is_text(written):
                ambiguities.check_for_codes(written, labels, factor=True)
            return as_term(with_labels(written, labels), self.notes, (), factor=True, number=False)
        term = as_term(values, self.notes, self.gaps, factor=factor, number=number or kept)
        if isinstance(term, LeftOut) or term.dtype != float:
            return term
        if not number:
            ambiguities.check_written_numbers(term, written)
            ambiguities.check_for_codes(term, labels, factor=False)
        if unused := [describe(code, labels) for code in labels if term.eq(code).any()]:
            self.notes.append(f"{name} is read as a number, and that includes {listed(unused)}.")
        return term

    def _ticks(
        self, values: pd.Series, emptied: pd.Series, factor: bool, number: bool
    ) -> pd.Series | None:
        """A column of one value and blanks, with a blank as the reference level or as zero."""
        if values.iloc[:100].nunique() > _SPELLINGS or values.nunique() > _SPELLINGS:
            return None
        ticks = as_factor(values, [], self.gaps, exact=factor)
        blank = ticks.isna() & ~emptied
        if len(ticks.cat.categories) != 1 or min(blank.sum(), ticks.count()) < _FEWEST_TICKS:
            return None
        (tick,), typed = ticks.cat.categories, quote(str(values.name))
        # --factor keeps spellings apart, so it would make levels of x and X.
        option = "--factor" if values[ticks.notna()].nunique() == 1 else "--number"
        require(
            factor or number,
            f"Column {values.name!r} is blank in {blank.sum():,} rows and otherwise {tick}. If a "
            f"blank means no, add {option} {typed}; if it means unknown, add --drop {typed}.",
        )
        if number and values.dtype.kind in "iuf":
            return values.astype(float).mask(blank, 0.0)
        reference = "empty" if tick == "blank" else "blank"
        return ticks.cat.set_categories([reference, tick]).mask(blank, reference)
