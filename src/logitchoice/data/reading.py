"""Find the table in a CSV, TSV, Excel, Parquet, Stata, SAS or SPSS file."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from logitchoice.data.headers import SAMPLE_ROWS, Fields, below_header
from logitchoice.data.limits import check_limits
from logitchoice.data.statistical import STATISTICAL, read_statistical
from logitchoice.errors import InputError, one_of, require

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
UNREAD = {
    "an R data file": ".rds .rda .rdata",
    "a compressed file": ".zip .gz .bz2 .xz .7z", "a database": ".db .sqlite .mdb .accdb",
    "an Arrow file": ".feather .arrow", "a Python pickle": ".pkl .pickle", "an HDF5 file": ".h5",
    "a MATLAB file": ".mat", "a Numbers file": ".numbers", "a document": ".pdf .doc .docx",
}  # fmt: skip


def read_table(
    path: str | Path,
    sheet: str | int | None = None,
    encoding: str | None = None,
    unnamed: str | None = None,
) -> pd.DataFrame:
    """The file's table. Cells stay as text or as codes, since their meaning depends on their role.

    The index is the line or row in the file, so that later messages can point to it, and `attrs`
    holds whatever else `prepare` needs to know of the file. `sheet` is a name or a position from 1.
    `unnamed` says whether the "first" or the "last" field is the one that a short header lacks.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    require(sheet is None or suffix in WORKBOOKS, f"{path.name} is not a workbook, with sheets.")
    if unnamed is not None:
        one_of("The unnamed field", unnamed, ("first", "last"))
    for kind, suffixes in UNREAD.items():
        require(suffix not in suffixes.split(), f"{path.name} is {kind}. Save its table as CSV.")
    try:
        check_limits(path.name, bytes=path.stat().st_size)
        if suffix in {".parquet", ".pq"}:
            return _read_parquet(path)
        if suffix in STATISTICAL:
            return read_statistical(path, encoding)
        if suffix in WORKBOOKS:
            return _read_workbook(path, sheet)
        return _read_text(path, encoding, unnamed)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except UnicodeError as error:
        raise InputError(
            f"{path.name} is not {encoding or 'UTF-8'} text. Save it as CSV UTF-8, or name its "
            "encoding, as in --encoding cp1252 or utf-16. A workbook's name must end in .xlsx."
        ) from error


def _read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import ArrowException, parquet

    try:
        about = parquet.read_metadata(path)
        rows, columns = about.num_rows, about.num_columns
        check_limits(path.name, rows=rows, columns=columns, cells=rows * columns)
        table = pd.read_parquet(path)
    except ArrowException as error:
        raise InputError(f"{path.name} is not a whole Parquet file. Save it again.") from error
    table = table.reset_index([name for name in table.index.names if name and name not in table])
    return table.set_axis(pd.RangeIndex(1, rows + 1, name="row"))


def _read_workbook(path: Path, sheet: str | int | None) -> pd.DataFrame:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            names = book.sheet_names
            if sheet is None:
                sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
                name = next((s.name for s in sheets if s.width > 1 and s.height > 2), names[0])
            elif str(sheet) in names:
                name = str(sheet)
            elif str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
                name = names[int(sheet) - 1]
            else:
                raise InputError(f"{path.name} has no sheet {sheet!r}, only {', '.join(names)}.")
            tells_merges = path.suffix.lower() != ".ods"
            found = book.get_sheet_by_name(name, load_merged_cells=tells_merges)
            check_limits(path.name, columns=found.width, cells=found.height * found.width)
            cells = np.array(found.to_python(skip_empty_area=False), dtype=object, ndmin=2)
    except CalamineError as error:
        raise InputError(f"{path.name} is not a readable workbook ({error}).") from error
    # Only downwards: a title that is merged across the columns must not pass for their names.
    for (top, left), (bottom, _) in found.merged_cell_ranges if tells_merges else ():
        if top < len(cells) and left < cells.shape[1]:
            cells[top : bottom + 1, left] = cells[top, left]
    # A workbook holds every number as a float, also the 1 among a column's labels.
    grid = pd.DataFrame(cells, dtype=object).astype(str).replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    table = below_header(grid.set_axis(pd.RangeIndex(1, len(grid) + 1, name="row")))
    if sheet is None and len(names) > 1:
        table.attrs["notes"].append(f"Read sheet {name}, of {', '.join(names)}; see --sheet.")
    return table


def _read_text(path: Path, encoding: str | None, unnamed: str | None) -> pd.DataFrame:
    try:
        text = path.read_text(encoding or "utf-8").removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}. Try cp1252 or utf-16.") from None
    require("\0" not in text, f"{path.name} is a binary file, or UTF-16 text; see --encoding.")
    try:
        separator, sample = _dialect(text[:2_000_000])
        lines, width = text.count("\n"), max(map(len, sample))
        check_limits(path.name, rows=lines - 1, columns=width, cells=lines * width)
        grid = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            names=range(width),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        raise InputError(
            f"{path.name} has a stray separator or an unclosed quote "
            f"({str(error).split('error: ')[-1].strip()}). Put such a value in double quotes."
        ) from error
    like_r = re.search(rf'\n"\d+".*{re.escape(separator)}-?\d', text[:100_000])
    fields = Fields([len(row) for row in sample], bool(like_r), unnamed)
    table = below_header(grid.set_axis(pd.RangeIndex(1, len(grid) + 1, name="line")), fields)
    # Semicolons and tabs come with either decimal mark.
    may_use_commas = separator == ";" or (separator != "," and "," in text[:2_000_000])
    table.attrs["decimal"] = "" if may_use_commas else "."
    return table


def _dialect(text: str) -> tuple[str, list[list[str]]]:
    """The separator that splits most lines into equally many fields, and those first lines."""
    samples, agreeing = {}, {}
    # A tie goes to the rarer sign, as commas may be decimal marks. R's write.table uses spaces.
    for separator in " " if re.match(r'("[^"\n]*" )+"[^"\n]*"\n', text) else "\t;|,":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            samples[separator] = list(islice(reader, SAMPLE_ROWS))
        except csv.Error:  # under the wrong separator, a long line is one overlong field
            samples[separator] = []
        widths = Counter(len(row) for row in samples[separator] if len(row) > 1)
        agreeing[separator] = max(widths.values(), default=0)
    best = max(agreeing, key=lambda separator: agreeing[separator])
    if not agreeing[best]:
        raise InputError(
            "The file holds no columns separated by commas, semicolons or tabs, or has an unclosed "
            "quote near the top."
        )
    return best, samples[best]
