"""Files as people save them give the same table, or a message that names the cause."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from logitchoice.data.cells import with_numbers
from logitchoice.data.limits import LIMITS
from logitchoice.data.reading import read_table as read_cells
from logitchoice.errors import InputError

CLINIC = Path(__file__).parent / "inputs" / "clinic.csv"


def read_table(*arguments, **options):
    """With its columns typed as covariates are."""
    cells = read_cells(*arguments, **options)
    table = pd.DataFrame(with_numbers(cells, cells.attrs.get("decimal", "."), [])[0])
    table.attrs = cells.attrs
    return table


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(saved_as))
        return read_table(path, **options)

    return read


def assert_is_clinic(table):
    expected = pd.read_csv(CLINIC, dtype={"age": float})
    pd.testing.assert_frame_equal(table.reset_index(drop=True), expected)


SAVED_AS = {
    "plain": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text,
    "windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old mac line ends": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "stray spaces": lambda text: text.replace(",", " , "),
    "quotes after spaces": lambda text: text.replace(",north", ', "north"'),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n,,,,\n  \n", 3),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "title": lambda text: "Readmissions, by ward\n\n" + text,
    "export details": lambda text: "Exported,2024-01-05,,,\nRows,120,,,\n" + text,
    "group names": lambda text: "Body,,Stay,,\n" + text,
    "separator line": lambda text: "sep=;\n" + text.replace(",", ";"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_table(read, form):
    assert_is_clinic(read(SAVED_AS[form](CLINIC.read_text())))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('x,y\n"1,234",0\n"12,345.5",1\n', [1234, 12345.5]),
        ("x;y\n1.234,5;0\n7;1\n", [1234.5, 7]),
        ("x;y\n1 234,5;0\n−7;1\n", [1234.5, -7]),
        ("x;z;y\n1.234;0,5;0\n2.500;1,5;1\n", [1234, 2500]),
        ("x;z;y\n1.234;0.5;0\n2.500;1.5;1\n", [1.234, 2.5]),
        ("x,y\n1.234,0\n2.500,1\n", [1.234, 2.5]),
        ("x,y\n12.5%,0\n7 %,1\n", [12.5, 7]),
        ('x,y\n"$1,200",0\n-$5,1\n', [1200, -5]),
        ('x,y\n" $1,200.50 ",0\n $-   ,1\n $(5.00),1\n($7),0\n', [1200.5, 0, -5, -7]),
        ("x;y\n1.200,50 €;0\n -   € ;1\n", [1200.5, 0]),
    ],
)
def test_numbers_as_people_write_them(read, text, expected):
    assert read(text)["x"].tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x;y\n7;0\n1.234;1\n", r"'x', line 3: '1.234' could mean 1.234 or 1234"),
        ("x\ty\n1,234\t0\n7\t1\n", r"line 2: '1,234' could mean"),
        ("x,y\n1,0\n2,5,1\n3,1\n4,0\n", "Line 3 has more fields"),
        ("x,y\n" + "1,0\n" * 200 + "2,5,1\n", "stray separator.*line 202"),
        ('x,y\n1,0\n"2,1\n3,1\n', "unclosed quote"),
        ("63,north,no\n65,north,yes\n61,west,no\n", "line 1 holds values"),
        ("x,y\n", "no rows of data"),
        ("", "no columns"),
    ],
)
def test_an_unclear_file_is_refused_with_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_unless_it_is_named(read, encoding):
    text = "town,y\nOslo,0\nMalmö,1\n"
    with pytest.raises(InputError, match="--encoding"):
        read(text, encoding)
    assert read(text, encoding, encoding=encoding)["town"].tolist() == ["Oslo", "Malmö"]
    with pytest.raises(InputError, match="no encoding 'klingon'"):
        read(text, encoding="klingon")


def test_stata_and_sas_files_are_read(tmp_path):
    pd.read_csv(CLINIC, dtype={"age": float}).to_stata(tmp_path / "clinic.dta", write_index=False)
    assert_is_clinic(read_table(tmp_path / "clinic.dta"))
    table = read_table(CLINIC.with_suffix(".xpt"))
    assert set(table.pop("zero")) == {0}
    assert_is_clinic(table.set_axis(pd.read_csv(CLINIC).columns, axis=1))


@pytest.mark.parametrize(("name", "kind"), [("a.RDS", "R data"), ("a", "binary")])
def test_other_binary_formats_are_named(tmp_path, name, kind):
    (tmp_path / name).write_bytes(b"$FL2\0\0\0")
    with pytest.raises(InputError, match=kind):
        read_table(tmp_path / name)


def test_the_index_is_the_line_in_the_file(read):
    table = read("Title\n\nx,y\n1,0\n\n2,1\n")
    assert table.index.tolist() == [4, 6]
    assert "line 3" in table.attrs["notes"][0]


@pytest.mark.parametrize("header", [",x,y", "x,y"])
def test_row_names_do_not_shift_the_columns(read, header):
    table = read(f"{header}\n1,5,0\n2,6,1\n3,7,1\n")
    assert table.to_dict("list") == {"column 1": [1, 2, 3], "x": [5, 6, 7], "y": [0, 1, 1]}


@pytest.mark.parametrize(
    ("header", "names"), [("a,,y", ["a", "column 2", "y"]), ("0,1,y", ["0", "1", "y"])]
)
def test_blank_and_numeric_names(read, header, names):
    assert list(read(f"{header}\n3,5,0\n2,6,1\n")) == names


def test_long_identifiers_stay_distinct(read):
    assert read("id,y\n90071992547409921,0\n90071992547409922,1\n")["id"].nunique() == 2


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    path = tmp_path / "clinic.XLSX"
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        pd.DataFrame({"About this file": []}).to_excel(book, sheet_name="Cover", index=False)
        pd.read_csv(CLINIC).to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        book.sheets["Data"]["A1"] = "Readmissions"
        pd.DataFrame({"a": [1.234], "b": [2]}).to_excel(book, sheet_name="More", index=False)
    assert_is_clinic(read_table(path))
    assert "Read sheet Data" in read_table(path).attrs["notes"][-1]
    for sheet in ("More", 3):
        assert read_table(path, sheet).to_dict("list") == {"a": [1.234], "b": [2]}
    with pytest.raises(InputError, match="only Cover, Data, More"):
        read_table(path, "Results")


def test_parquet_keeps_category_order_and_a_named_index(tmp_path):
    dose = pd.Categorical(["low", "high"], categories=["low", "high"])
    pd.DataFrame({"dose": dose}, pd.Index([5, 6], name="age")).to_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    assert table["age"].tolist() == [5, 6]
    assert table["dose"].cat.categories.tolist() == ["low", "high"]


@pytest.mark.parametrize(
    "name",
    ["cut.xlsx", "cut.parquet", "cut.dta", "cut.sas7bdat", "cut.xpt", "cut.sav", "absent.csv"],
)
def test_a_broken_file_is_refused_by_name(tmp_path, name):
    if name.startswith("cut"):
        (tmp_path / name).write_bytes(b"PK\x03\x04 cut off")
    with pytest.raises(InputError, match=name):
        read_table(tmp_path / name)


@pytest.mark.parametrize("unit", ["bytes", "rows", "columns", "cells"])
def test_limits(monkeypatch, unit):
    monkeypatch.setitem(LIMITS, unit, 4)
    with pytest.raises(InputError, match=f"{unit}; the limit is 4"):
        read_table(CLINIC)


def test_reading_and_preparing_import_no_slow_library():
    code = (
        "import sys, logitchoice.data.reading, logitchoice.data.preparing;"
        "print(sorted({'sklearn', 'scipy.stats', 'statsmodels'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
