"""Stata, SAS and SPSS files. Cells keep their codes, and the value labels go beside them."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from logitchoice.data.limits import check_limits
from logitchoice.errors import InputError, require

# Each extension's program, and its reader in pyreadstat.
STATISTICAL = {
    ".dta": ("Stata", "read_dta"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
}
# All three store a date as a number, and only its display format tells.
_DATE_FORMAT = re.compile(
    r"(?i)%-?[td].*"  # Stata
    r"|([aejs]?date|datetime|qyr|moyr|wkyr|ymdhms|[dm]?time)[\d.]*"  # SPSS, and some of SAS
    r"|((ddmmyy|mmddyy|yymmdd|yymm|mmyy|yyqr?)[bcdnps]?|monyy|yymon|year|julian|tod|hhmm"
    r"|(date|time)ampm|(word|week)dat[ex]|dt(date|monyy|year)|([be]|is)8601\w+|nldat\w+)[\d.]*"
)
_TRANSPORT_RECORD = 80  # bytes


def read_statistical(path: Path, encoding: str | None) -> pd.DataFrame:
    """The codes, with the "labels", "dates" and "declared missing" of its columns in `attrs`."""
    import pyreadstat

    program, reader = STATISTICAL[path.suffix.lower()]
    if reader == "read_xport":  # it records no number of rows, so a cut would go unseen
        whole = path.stat().st_size % _TRANSPORT_RECORD == 0
        require(whole, f"{path.name} is not a whole SAS transport file. Save it again.")
    options: dict[str, Any] = {"disable_datetime_conversion": True}
    if encoding:
        require(reader != "read_por", "--encoding does not apply to a portable SPSS file.")
        options["encoding"] = encoding
    if reader == "read_sav":
        options["user_missing"] = True
    read = getattr(pyreadstat, reader)
    try:
        _, about = read(path, metadataonly=True, **options)
        rows, columns = about.number_rows or 0, about.number_columns
        check_limits(path.name, rows=rows, columns=columns, cells=rows * columns)
        table, about = read(path, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(
            f"{path.name} is not a readable {program} file ({error}). If it is whole, name the "
            "encoding of its text, as in --encoding cp1252."
        ) from error

    table = table.infer_objects()  # whole numbers with gaps come as objects
    for name, kind in about.readstat_variable_types.items():
        if kind == "float":
            table[name] = table[name].astype("float32")
    declared: dict[str, list[Any]] = {}
    for name, ranges in about.missing_ranges.items():
        for one in ranges:
            inside = table[name].between(one["lo"], one["hi"])
            declared[name] = [*declared.get(name, []), *table.loc[inside, name].unique()]
            table[name] = table[name].mask(inside)
    formats = about.original_variable_types
    table.index = pd.RangeIndex(1, len(table) + 1, name="row")
    table.attrs = {
        "labels": about.variable_value_labels,
        "dates": [name for name in formats if _DATE_FORMAT.fullmatch(formats[name] or "")],
        "declared missing": declared,
    }
    return table
