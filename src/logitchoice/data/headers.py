"""From a grid of text to a table: which rows are its header, and which column has which name."""

import re
from collections import Counter
from statistics import median_high
from typing import NamedTuple

import numpy as np
import pandas as pd

from logitchoice.data.cells import MISSING, listed, place
from logitchoice.data.columns import IDENTIFIER_NAME
from logitchoice.errors import InputError

SAMPLE_ROWS = 100  # the dialect and the header are judged from these
_NUMBER = re.compile(r"[+-]?[\d.,]+([eE][+-]?\d+)?")
_MOST_HEADER_ROWS = 4
_FEWEST_ROWS = 10  # in a shorter table, a row of data too may share no value with another


class Fields(NamedTuple):
    """What a text file's first lines show, and its grid does not."""

    counts: list[int]  # on each line
    first_quoted: bool  # a row starts with a quoted number and has a bare one too, as R writes it
    unnamed: str | None  # the field that the reader says has no name: "first" or "last"


def below_header(grid: pd.DataFrame, fields: Fields | None = None) -> pd.DataFrame:
    """The table, with "notes" in `attrs`, and the names in any "other headers" by their place."""
    grid = pd.DataFrame({key: cells.str.strip() for key, cells in grid.items()}, index=grid.index)
    filled = np.any([cells.array != "" for _, cells in grid.items()], axis=0)
    grid = grid if filled.all() else grid[filled]
    if len(grid) < 2:
        raise InputError("The file holds no rows of data below a header.")
    header, notes = _header_row(grid.iloc[:SAMPLE_ROWS]), []
    if header > grid.index[0]:
        notes.append(f"The header is {place(grid, header)}; the text above is not read.")
    names, table = grid.loc[header].tolist(), grid.loc[header + 1 :]
    if header - 1 in grid.index:  # a name that was merged over two rows stands in the upper one
        above = ["", *grid.loc[header - 1].iloc[1:]]
        names = [name or upper for name, upper in zip(names, above, strict=True)]
    if fields and header <= len(fields.counts):
        names = _matched(names, table, header, fields, notes)

    others: dict[str, list[str]] = {}
    while len(others) + 1 < _MOST_HEADER_ROWS and _starts_with_a_header(table):
        others[place(table, table.index[0])] = table.iloc[0].tolist()
        table = table.iloc[1:]
    if others:
        notes.append(f"The header goes on in {listed(others)}, which we do not read as data.")
    used = [key for key in table if names[key] or table[key].ne("").any()]
    if all(_NUMBER.fullmatch(names[key]) or table[key].eq(names[key]).any() for key in used):
        raise InputError(f"Add a header: {place(grid, header)} holds values, not column names.")

    table = table[used].set_axis([names[key] or f"column {key + 1}" for key in used], axis=1)
    table.attrs["notes"] = notes
    table.attrs["other headers"] = {at: [row[key] for key in used] for at, row in others.items()}
    return table


def numbered(names: list[str], notes: list[str]) -> list[str]:
    """The names, with each copy of a repeated one told apart by its number."""
    repeated = [name for name, count in Counter(names).items() if count > 1]
    taken, distinct = set(names), []
    for name in names:
        if name in repeated:
            copy = 1
            while f"{name} ({copy})" in taken:
                copy += 1
            name = f"{name} ({copy})"
            taken.add(name)
        distinct.append(name)
    if repeated:
        example = distinct[names.index(repeated[0])]
        notes.append(f"Repeated names are numbered, as in {example}: {listed(repeated)}.")
    return distinct


def _header_row(sample: pd.DataFrame) -> int:
    """The first row as full as a typical one, which passes over titles and export details."""
    cells = sample.to_numpy()
    filled = (cells != "")[:, (cells != "").any(axis=0)]
    counts = filled[:, 1:].sum(axis=1) + 1  # a saved row index has no name
    typical = median_high(counts[len(counts) // 2 :])
    full = int((counts >= typical).argmax())
    has_number = [any(map(_NUMBER.fullmatch, row)) for row in cells[: full + 1]]
    # A header with blank names is less full than the first row of data.
    if full and has_number[-2:] == [False, True] and counts[full - 1] > typical / 2:
        full -= 1
    return sample.index[full]


def _starts_with_a_header(table: pd.DataFrame) -> bool:
    """Whether the first row has only words that no other row has. Data share their outcome."""
    if len(table) <= _FEWEST_ROWS:
        return False
    cells = {key: cell for key, cell in table.iloc[0].items() if cell.lower() not in MISSING}
    if len(cells) < 2 or any(map(_NUMBER.fullmatch, cells.values())):
        return False
    # A word that was filled down the whole column, header rows and all, tells nothing.
    copies = [table[key].eq(cell).sum() for key, cell in cells.items()]
    return copies.count(1) >= 2 and set(copies) <= {1, len(table)}


def _matched(
    names: list[str], table: pd.DataFrame, header: int, fields: Fields, notes: list[str]
) -> list[str]:
    """A name or a blank for each column, where rows may have more fields than the header."""
    width = fields.counts[header - 1]
    beyond = table.iloc[:, width:].ne("").any(axis=1)
    if not beyond.any() and fields.unnamed != "first":
        return names
    counts = {fields.counts[line - 1] for line in table.index if line <= len(fields.counts)}
    if counts != {width + 1}:
        if not beyond.any():
            return names
        raise InputError(
            f"Line {beyond.idxmax()} has more fields than the header's {width}: "
            f"{table.loc[beyond.idxmax()].tolist()[: width + 1][-6:]}. "
            "Put a value that holds the separator in double quotes."
        )
    cause = f"Every row has one field more than the header's {width}"
    if not fields.unnamed and not _has_row_names(table, names[0], fields):
        raise InputError(
            f"{cause}, so column {names[0]!r} could be the first field or the second. If the extra "
            "field is the last, add --unnamed last; if rows start with their names, as R writes "
            "them, add --unnamed first."
        )
    if fields.unnamed == "last":
        notes.append(f"{cause}. The last field is the one with no name.")
        return names
    notes.append(f"{cause}. The first field is read as the row's name; see --unnamed.")
    return ["", *names[:-1]]


def _has_row_names(table: pd.DataFrame, first_name: str, fields: Fields) -> bool:
    """R's write.table gives them no field in the header. They are words, or rising numbers."""
    numbers = pd.to_numeric(table[0], errors="coerce")
    rising = numbers.is_monotonic_increasing and (numbers % 1 == 0).all()
    like_names = (rising or numbers.isna().all()) and not IDENTIFIER_NAME.fullmatch(first_name)
    return table[0].is_unique and (fields.first_quoted or like_names)
