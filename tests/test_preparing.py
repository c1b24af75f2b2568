"""Every row and column is used as meant, or the output says what became of it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from logitchoice.data.limits import LIMITS
from logitchoice.data.preparing import prepare
from logitchoice.data.reading import read_table
from logitchoice.errors import InputError

INPUTS = Path(__file__).parent / "inputs"


@pytest.fixture
def clinic():
    return read_table(INPUTS / "clinic.csv")


@pytest.fixture
def edited(tmp_path):
    """Prepare clinic.csv after an edit to its text."""

    def edited(edit, **options):
        path = tmp_path / "clinic.csv"
        path.write_text(edit((INPUTS / "clinic.csv").read_text()), encoding="utf-8")
        return prepare(read_table(path), "readmitted", **options)

    return edited


def treated(prepared, column):
    return tuple(prepared.treatment.set_index("column").loc[column])


def levels(prepared, column):
    return prepared.X[column].cat.categories.tolist()


def test_clinic(clinic):
    prepared = prepare(clinic, "readmitted")
    assert (prepared.event, prepared.other, prepared.rows_read) == ("yes", "no", 120)
    assert prepared.y.tolist() == (clinic["readmitted"] == "yes").tolist()
    assert prepared.X.dtypes.astype(str).tolist() == ["float64", "float64", "category", "category"]
    assert prepared.treatment["column"].tolist() == list(clinic)
    assert treated(prepared, "ward") == ("factor", "levels north, south, west; reference north")
    assert prepared.notes == []


def test_incomplete_rows_go_once_and_are_counted():
    table = read_table(INPUTS / "clinic-missing.csv")
    prepared = prepare(table, "readmitted")
    assert (len(prepared.X), len(prepared.y), prepared.rows_read) == (108, 108, 120)
    lost = (table.loc[table["bmi"].isin(["", "NA"]), "readmitted"] == "yes").sum()
    assert prepared.notes == [
        f"We left out 12 of the 120 rows, with {lost} of the events, because a value was missing: "
        "bmi in 12."
    ]
    assert len(prepare(table, "readmitted", drop=["bmi"]).X) == 120


@pytest.mark.parametrize("name", ["boolean-outcome", "constant-column"])
def test_the_same_data_in_another_form(name):
    plain = prepare(read_table(INPUTS / "one-covariate.csv"), "y")
    prepared = prepare(read_table(INPUTS / f"{name}.csv"), "y")
    assert list(prepared.X) == ["x"]
    assert prepared.X.equals(plain.X)
    assert prepared.y.tolist() == plain.y.tolist()


@pytest.mark.parametrize(
    ("values", "asked", "event", "y"),
    [
        ([1, 1, 0], None, "1", [1, 1, 0]),
        (["1.0", "1", "0"], None, "1", [1, 1, 0]),
        ([True, True, False], None, "True", [1, 1, 0]),
        (["Yes", "Yes", "yes", "No"], None, "Yes", [1, 1, 1, 0]),
        (["alive", "dead", "dead"], None, "alive", [1, 0, 0]),
        (["+", "-", "-"], None, "+", [1, 0, 0]),
        (["yes", "NA", "no", "no"], None, "yes", [1, 0, 0]),
        (["alive", "dead", "dead"], "Dead", "dead", [0, 1, 1]),
        (["Y", "Y", ".", "N"], None, "Y", [1, 1, 0]),
        (["T", "T", "F"], None, "T", [1, 1, 0]),
        ([1.0, 0.0, 0.0], 0, "0", [0, 1, 1]),
    ],
)
def test_the_event(values, asked, event, y):
    prepared = prepare(pd.DataFrame({"x": range(len(values)), "y": values}), "y", event=asked)
    assert (prepared.event, prepared.y.tolist()) == (event, y)


@pytest.mark.parametrize(
    ("values", "message"),
    [([1, 1, 1], r"has 1 \(3\)"), (["None", "mild", "bad"], "bad.*mild.*None")],
)
def test_an_outcome_without_two_values_is_refused_with_those_it_has(values, message):
    with pytest.raises(InputError, match=message):
        prepare(pd.DataFrame({"x": [1, 2, 3], "y": values}), "y")


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("site", 3, "constant"),
        ("remarks", "", "empty"),
        ("remarks", "NA", "empty"),
        ("code", [f"P{row}" for row in range(120)], "identifier"),
        ("code", pd.Categorical([f"P{row // 2}" for row in range(120)]), "identifier"),
        ("patient_id", np.arange(120)[::-1] * 7, "identifier"),
        ("Unnamed: 0", range(120), "identifier"),
        ("seen", pd.date_range("2024-01-01", periods=120), "date"),
        ("seen", ["01/02/2024", "13/02/2024"] * 60, "date"),
        ("seen", ["02JAN2023", "13FEB2023:10:30:00"] * 60, "date"),
        ("seen", ["Apr-2019", "May-19"] * 60, "date"),
        ("seen", ["March 3, 2021", "3rd March 2021"] * 60, "date"),
        ("seen", ["2019-04", "2019Q2"] * 60, "date"),
        (
            "ticket",
            [f"{'ABCDEFGH'[r % 8]}/{'KLMNO'[r % 5]} {r}" if r % 3 else f"{r}" for r in range(120)],
            "identifier",
        ),
        ("total", np.arange(120) / 7 + (1 - np.arange(120) / 7), "constant"),
    ],
)
def test_columns_that_are_named_and_left_out(clinic, name, values, reason):
    prepared = prepare(clinic.assign(**{name: values}), "readmitted")
    assert prepared.X.shape == (120, 4)
    assert treated(prepared, name) == ("left out", reason)
    assert name in prepared.notes[0]


def test_distinct_whole_numbers_are_not_enough_for_an_identifier(clinic):
    prepared = prepare(clinic.assign(lipid=np.arange(120) * 3), "readmitted")
    assert treated(prepared, "lipid")[0] == "number"


@pytest.mark.parametrize("cell", ["about 27", "<5", "#DIV/0!", "None", "27%", '"27,4"', "inf"])
def test_a_stray_cell_among_numbers_is_refused(edited, cell):
    def edit(text):
        return text.replace("22.6", cell, 1)

    with pytest.raises(InputError, match=rf"'bmi'.*line 3.*{cell.strip(chr(34))}"):
        edited(edit)
    assert edited(edit, drop=["bmi"]).X.shape == (120, 3)


@pytest.mark.parametrize("cell", ["", "NA", "n/a", "NaN", "#N/A", ".", "?"])
def test_spellings_of_a_missing_number(edited, cell):
    prepared = edited(lambda text: text.replace("22.6", cell, 1))
    assert len(prepared.X) == 119 and prepared.notes[0].endswith("missing: bmi in 1.")


@pytest.mark.parametrize("level", ["None", "NA"])
def test_a_level_that_looks_missing_keeps_its_rows(edited, level):
    prepared = edited(lambda text: text.replace("west", level))
    assert len(prepared.X) == 120
    assert levels(prepared, "ward") == sorted([level, "north", "south"], key=str.lower)
    assert "is a level" in prepared.notes[0]


def test_na_is_missing_among_labels_where_the_numbers_use_it_too(edited):
    def edit(text):
        return text.replace("27.4", "NA", 1).replace("west", "NA", 2)

    assert len(edited(edit).X) == 117
    assert "In ward, 'NA' is read as missing." in edited(edit).notes
    assert "NA" in levels(edited(edit, factors=["ward"]), "ward")


def test_spellings_of_a_label_are_one_level_unless_the_factor_is_named(clinic):
    clinic.loc[2, "ward"] = "North"
    merged = prepare(clinic, "readmitted")
    assert levels(merged, "ward") == ["north", "south", "west"]
    assert merged.notes == ["In ward, 'North' is read as 'north'."]
    apart = prepare(clinic, "readmitted", factors=["ward"])
    assert apart.notes == ["In ward, only one row has North."]


def test_level_order(clinic):
    dose = pd.Categorical(["low", "high"] * 60, categories=["none", "low", "high"])
    table = clinic.assign(stage=[10.0, 2.0, 1.0] * 40, dose=dose, insured=[True, False] * 60)
    prepared = prepare(table, "readmitted", factors=["stage"])
    assert levels(prepared, "stage") == ["1", "2", "10"]
    assert levels(prepared, "dose") == ["low", "high"]
    assert levels(prepared, "insured") == ["False", "True"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text + "Total,3000,,,60\n",
        lambda text: text + "\nSource: ward records\n",
        lambda text: text.replace("\n", "\nyears,kg/m2,,,\n", 1),
    ],
    ids=["totals", "footnote", "units"],
)
def test_rows_that_are_not_data(clinic, edited, edit):
    prepared = edited(edit)
    assert prepared.X.equals(prepare(clinic, "readmitted").X)
    assert len(prepared.notes) == 1


def test_groups_follow_the_rows_that_stay(clinic):
    clinic["patient"] = [f"P{row // 3}" for row in range(120)]
    clinic.loc[2, "age"], clinic.loc[3, "patient"] = np.nan, ""
    prepared = prepare(clinic, "READMITTED", group="patient", keep=["Ward"])
    assert prepared.groups[:5].tolist() == [0, 1, 1, 1, 2]
    assert (len(prepared.groups), prepared.keep) == (118, ("ward",))
    assert "patient" not in prepared.X


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": ["smokr"]}, "Did you mean 'smoker'"),
        ({"group": "zzz"}, "It has age, bmi"),
        ({"event": "maybe"}, "use no or yes"),
        ({"keep": ["age"], "drop": ["age"]}, "'age' can be only one"),
        ({"keep": ["site"]}, "cannot be kept.*constant"),
        ({"drop": ["age", "bmi", "ward", "smoker"]}, "No column is left"),
    ],
)
def test_impossible_options(clinic, options, message):
    with pytest.raises(InputError, match=message):
        prepare(clinic.assign(site=3), "readmitted", **options)


def test_gaps_that_take_every_event_are_named(clinic):
    clinic["bmi"] = clinic["bmi"].mask(clinic["readmitted"] == "yes")
    with pytest.raises(InputError, match=r"with 60 of the events.*bmi in 60"):
        prepare(clinic, "readmitted")


@pytest.mark.parametrize("unit", ["rows", "cells", "terms", "levels"])
def test_limits(clinic, monkeypatch, unit):
    monkeypatch.setitem(LIMITS, unit, 2)
    with pytest.raises(InputError, match=f"{unit}; the limit is 2"):
        prepare(clinic, "readmitted")


def test_a_full_stop_among_labels_is_missing_and_the_reference_ignores_case(clinic):
    table = clinic.assign(insured=["Y", "N", "."] * 40, ward=clinic["ward"].replace("west", "West"))
    prepared = prepare(table, "readmitted")
    assert levels(prepared, "insured") == ["N", "Y"] and len(prepared.X) == 80
    assert levels(prepared, "ward") == ["north", "south", "West"]


def test_codes_stay_apart_as_levels_and_as_groups():
    table = read_table(INPUTS / "coded-factor.csv")
    table.loc[2, "icd9"] = "NA"
    prepared = prepare(table, "died", factors=["icd9"])
    assert len(levels(prepared, "icd9")) == 4 and {"0389", "389"} < set(levels(prepared, "icd9"))
    assert len(prepared.X) == len(table) - 1
    assert len(set(prepare(table, "died", group="icd9").groups)) == 4


@pytest.mark.parametrize(
    ("values", "message", "settling"),
    [
        (["0389", "389", "4280"], "both 0389 and 389", {"factors": ["x"]}),
        (["1", "2", "9"], "--missing x=9", {"missing": ["x=9"]}),
        (["50", "0", "-99"], "--missing x=-99", {"missing": ["-99"]}),
        (["$1,200", "$30", "-"], "zeros as dashes", {"missing": ["x=-"]}),
        (["20.5", "31.2", "999.0"], "--missing x=999", {"numbers": ["x"]}),
    ],
)
def test_ambiguous_numbers_are_refused_until_an_option_settles_them(
    clinic, values, message, settling
):
    table = clinic.assign(x=values * 40)
    with pytest.raises(InputError, match=message):
        prepare(table, "readmitted")
    assert len(prepare(table, "readmitted", **settling).X) == (80 if "missing" in settling else 120)


def test_ordinary_values_are_not_taken_for_codes_counts_or_dates(clinic):
    table = clinic.assign(score=np.arange(120) % 100, count=np.arange(120) % 7)
    table = table.assign(month=["01", "02", "12"] * 40, town=["Marburg 12", "Decatur 30"] * 60)
    assert prepare(table, "readmitted").X.shape == (120, 8)


def test_a_frequency_table_is_known_by_its_shape_and_its_counts_are_checked():
    table = read_table(INPUTS / "frequency-table.csv").rename(columns={"Freq": "people"})
    with pytest.raises(InputError, match="--count people"):
        prepare(table, "cured")
    assert prepare(table, "cured", numbers=["people"]).X.shape == (48, 4)
    for count, message in ("2.5", "line 2 is 2.5"), ("1e12", "the limit is"):
        table.loc[2, "people"] = count
        with pytest.raises(InputError, match=message):
            prepare(table, "cured", count="people")


@pytest.mark.parametrize(("event", "other"), [("Case", "Control"), ("Positive", "Negative")])
def test_a_case_is_the_event_even_if_commoner(event, other):
    table = pd.DataFrame({"x": np.arange(30.0) % 7, "y": [event, event, other] * 10})
    assert prepare(table, "y").event == event


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1, 2, 3, 4, 5, 77, 99] * 20, "--missing x=(77|99)"),
        ([*range(30, 970, 8), *[999] * 22], "--missing x=999"),
        (["0389", "0084", "4019", "4280"] * 35, "leading zeros"),
    ],
)
def test_survey_codes_and_padded_codes_are_not_taken_for_quantities(values, message):
    table = pd.DataFrame({"x": values, "y": np.arange(140) % 3 == 0})
    with pytest.raises(InputError, match=message):
        prepare(table, "y")
    assert prepare(table, "y", numbers=["x"]).X["x"].dtype == float


@pytest.mark.parametrize("event", [None, "1"])
def test_stata_codes_give_the_event_and_the_reference(tmp_path, event):
    table = pd.DataFrame({"smoke": [0, 1, 9, 1, 0] * 12, "y": [1, 1, 0] * 20}).astype("int8")
    labels = {"smoke": {0: "never", 1: "ever"}, "y": {0: "well", 1: "ill"}}
    table.to_stata(tmp_path / "t.dta", value_labels=labels, write_index=False)
    data = prepare(read_table(tmp_path / "t.dta"), "y", event=event, missing=["smoke=9"])
    assert data.event == "ill" and levels(data, "smoke") == ["never", "ever"]


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        (["120", "1,350.5", "9,999"], "9999"),
        (["$12", "$30", "$999"], "999"),
        (["1,5", "2,25", "99,9"], "99.9"),
    ],
)
def test_the_option_that_a_message_names_settles_a_formatted_code(clinic, cells, code):
    table = clinic.assign(x=cells * 40)
    with pytest.raises(InputError, match=f"--missing x={code};"):
        prepare(table, "readmitted")
    assert len(prepare(table, "readmitted", missing=[f"x={code}"]).X) == 80


def test_temperatures_in_fahrenheit_are_not_codes(clinic):
    assert len(prepare(clinic.assign(x=[97, 98, 99, 100] * 30), "readmitted").X) == 120


def test_the_rarer_outcome_is_found_from_counts_with_separators():
    table = pd.DataFrame({"x": [*"aabb"], "y": [*"pqpq"], "n": ["1,200", "300", "2,500", "400"]})
    prepared = prepare(table, "y", count="n")
    assert (prepared.event, prepared.y.sum(), len(prepared.y)) == ("q", 700, 4400)
    for options in {"count": "n"}, {"numbers": ["n"]}:
        with pytest.raises(InputError, match="cannot be a factor and a number"):
            prepare(table, "y", factors=["n"], **options)


def test_a_suggested_option_can_be_pasted_into_a_shell(clinic):
    table = clinic.assign(**{"Age (years)": [30, 40, 999] * 40})
    with pytest.raises(InputError, match=r"--missing 'Age \(years\)'=999"):
        prepare(table, "readmitted")
