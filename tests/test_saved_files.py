"""Files as people really save them give R's answer, or a question that one rerun settles."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from click.testing import CliRunner

import logitchoice as lc
from logitchoice.data.preparing import prepare
from logitchoice.data.reading import read_table
from logitchoice_book.cli import main

INPUTS = Path(__file__).parent / "inputs"


def prepared(file, outcome="y", unnamed=None, **options):
    return prepare(read_table(INPUTS / file, unnamed=unnamed), outcome, **options)


def select(file, *options):
    return CliRunner().invoke(main, ["select", str(file), *options], catch_exceptions=False)


@pytest.mark.parametrize(
    ("file", "options", "rows", "terms", "bic"),
    [
        ("labelled-missing.dta", {"missing": ["income=-9"]}, 350, "age", 405.56),
        ("labelled-missing.dta", {"missing": ["income=Refused"]}, 350, "age", 405.56),
        ("labelled-missing.dta", {"missing": ["refused"]}, 350, "age", 405.56),
        ("repeated-label.dta", {}, 400, "age", 488.62),
        ("top-coded.dta", {}, 400, "age", 487.06),
        ("haven-default.xpt", {}, 400, "age", 488.62),
        ("codes-7-9.csv", {"missing": ["smoker=7", "smoker=9"]}, 376, "age + smoker", 462.66),
        ("tick-or-blank.csv", {"factors": ["diabetes"]}, 400, "diabetes", 501.95),
        ("tick-or-blank.csv", {"numbers": ["diabetes"]}, 400, "diabetes", 501.95),
        ("merged.xlsx", {}, 400, "ward", 492.02),
        ("rownames-gap.tsv", {}, 398, "age", 485.64),
        ("three-header-rows.csv", {"outcome": "Q3"}, 400, "Q1", 488.62),
        ("three-header-rows.csv", {"outcome": "Did you vote?"}, 400, "How old are you?", 488.62),
    ],
)
def test_bic_keeps_what_r_keeps(file, options, rows, terms, bic):
    data = prepared(file, **options)
    scores = lc.score_subsets(data.X, data.y, ["bic"]).set_index("terms")["bic"]
    assert (len(data.y), scores.idxmin()) == (rows, terms)
    assert scores.min() == pytest.approx(bic, abs=0.005)


@pytest.mark.parametrize(
    ("file", "options", "rows", "event", "events"),
    [
        ("outcome-labels.dta", {"missing": ["y=9"]}, 392, "Dead", 290),
        ("outcome-labels.dta", {"missing": ["y=Unknown"]}, 392, "Dead", 290),
        ("outcome-labels.dta", {"missing": ["y=9"], "event": 0}, 392, "Alive", 102),
        ("outcome-labels.dta", {"missing": ["y=9"], "event": "alive"}, 392, "Alive", 102),
        ("redcap-checked.csv", {"outcome": "event___1"}, 400, "Checked", 249),
        ("unnamed-last-field.csv", {"outcome": "died", "unnamed": "last"}, 400, "1", 151),
    ],
)
def test_the_event(file, options, rows, event, events):
    data = prepared(file, **options)
    assert (len(data.y), data.event, data.y.sum()) == (rows, event, events)


@pytest.mark.parametrize(
    ("file", "outcome", "said"),
    [
        ("outcome-labels.dta", "y", "--missing y=Unknown"),
        ("labelled-missing.dta", "y", "--missing income=-9"),
        ("codes-7-9.csv", "y", "--missing smoker=7 --missing smoker=9"),
        ("tick-or-blank.csv", "y", "--factor diabetes"),
        ("unnamed-last-field.csv", "died", "--unnamed last"),
        ("case-is-2.csv", "PHENOTYPE", "--event 2"),
    ],
)
def test_the_command_asks_and_the_option_that_it_names_settles_it(file, outcome, said):
    asked = select(INPUTS / file, "--outcome", outcome)
    assert asked.exit_code == 1 and said in asked.stderr
    assert select(INPUTS / file, "--outcome", outcome, *said.split()).exit_code == 0


def test_a_transport_file_keeps_its_last_rows_and_a_cut_one_is_refused(tmp_path):
    assert len(read_table(INPUTS / "blank-tail.xpt")) == 398
    (tmp_path / "cut.xpt").write_bytes((INPUTS / "blank-tail.xpt").read_bytes()[:-999])
    with pytest.raises(lc.InputError, match="not a whole"):
        read_table(tmp_path / "cut.xpt")


def survey(seed, rows=300):
    """Codes, with the labels of some of them."""
    rng = np.random.default_rng(seed)
    age, region = rng.integers(18, 95, rows).clip(max=89), rng.choice([1, 2, 3, -9], rows)
    y = (age / 20 - 2 + (region == 2) + rng.logistic(size=rows) > 0) * 1
    table = pd.DataFrame({"age": age, "bmi": rng.normal(26, 4, rows).round(1), "region": region})
    table = table.assign(y=np.where(rng.random(rows) < 0.04, 9, y)).astype(float)
    table.loc[rng.choice(rows, 5), "bmi"] = np.nan
    labels = {
        "age": {89: "89 or older"},
        "region": {-9: "refused", 1: "east", 2: "north", 3: "west"},
        "y": {0: "no", 1: "yes", 9: "unknown"},
    }
    return table, labels


def save(table, labels, path):
    match path.suffix:
        case ".dta":
            pyreadstat.write_dta(table, path, variable_value_labels=labels)
        case ".sav" | ".zsav":
            compress = path.suffix == ".zsav"
            pyreadstat.write_sav(table, path, variable_value_labels=labels, compress=compress)
        case ".xpt":
            pyreadstat.write_xport(table, path)
        case ".parquet":
            table.to_parquet(path)
        case ".xlsx":
            table.to_excel(path, index=False)
        case ".csv":
            table.to_csv(path, index=False)
    return path


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".dta", ".xpt", ".sav", ".zsav"])
def test_every_format_gives_one_answer_with_labels_or_codes(tmp_path, suffix, seed):
    codes, labels = survey(seed)
    worded = codes.assign(**{name: codes[name].map(labels[name]) for name in ("region", "y")})
    clean = worded.replace(["refused", "unknown"], np.nan).dropna()
    expected = lc.FullModel().fit(clean.drop(columns="y"), clean["y"]).coef_

    by_code, by_label = ["region=-9", "y=9"], ["region=Refused", "y=UNKNOWN"]
    ways = [(codes, labels, by_code, ["region"]), (worded, {}, by_label, [])]
    if suffix in (".dta", ".sav", ".zsav"):
        ways += [(codes, labels, by_code, []), (codes, labels, by_label, [])]
    for table, own_labels, missing, factors in ways:
        file = save(table, own_labels, tmp_path / f"survey{suffix}")
        data = prepare(read_table(file), "y", missing=missing, factors=factors)
        assert (len(data.y), data.rows_read) == (len(clean), len(codes))
        np.testing.assert_allclose(lc.FullModel().fit(data.X, data.y).coef_, expected, rtol=1e-8)


@pytest.mark.parametrize(
    ("suffix", "style"),
    [(".xpt", "DATE9"), (".xpt", "MONYY7"), (".dta", "%tm"), (".dta", "%td"), (".sav", "EDATE10")],
)
def test_a_number_in_a_dates_format_is_a_date(tmp_path, suffix, style):
    table = pd.DataFrame({"x": np.arange(40.0) % 7, "seen": 700.0 + np.arange(40) % 9})
    write = getattr(pyreadstat, "write_" + suffix[1:].replace("xpt", "xport"))
    write(
        table.assign(y=[0, 1] * 20),
        file := tmp_path / f"t{suffix}",
        variable_format={"seen": style},
    )
    assert list(prepare(read_table(file), "y").X) == ["x"]
    assert list(prepare(read_table(file), "y", numbers=["seen"]).X) == ["x", "seen"]


def test_what_spss_declares_missing_is_missing_whether_or_not_it_is_named(tmp_path):
    table, labels = survey(0)
    declared = {"region": [{"lo": -9, "hi": -1}], "y": [9]}
    file = tmp_path / "t.sav"
    pyreadstat.write_sav(table, file, variable_value_labels=labels, missing_ranges=declared)
    complete = len(table.query("region > 0 and y < 9").dropna())
    for missing in [], ["region=-9", "y=unknown"]:
        assert len(prepare(read_table(file), "y", missing=missing).y) == complete


def test_labels_tell_a_non_answer_from_a_level_and_codes_that_share_one_stay_apart(tmp_path):
    table = pd.DataFrame({"age": [*range(18, 96), 98, 98], "race": [1, 2, 9, 8] * 20})
    labels = {"age": {98: "weiß nicht"}, "race": {1: "a", 2: "b", 8: "other", 9: "other"}}
    file = save(table.assign(y=np.arange(80) % 3 % 2), labels, tmp_path / "t.sav")
    with pytest.raises(lc.InputError, match=r"^Column 'age' has 98 \(weiß nicht\)"):
        prepare(read_table(file), "y")
    data = prepare(read_table(file), "y", missing=["age=98"])
    assert data.X["race"].cat.categories.tolist() == ["a", "b", "other (8)", "other (9)"]


@pytest.mark.parametrize(
    ("labels", "event"), [(("Yes", "No"), "Yes"), (("0", "1"), "1"), (("Alive", "Dead"), None)]
)
def test_only_labels_can_settle_an_outcome_of_1_and_2(tmp_path, labels, event):
    table = pd.DataFrame({"x": np.arange(30) % 7, "y": [1, 1, 2] * 10})
    file = save(table, {"y": dict(enumerate(labels, 1))}, tmp_path / "t.dta")
    if event:
        assert prepare(read_table(file), "y").event == event
    else:
        with pytest.raises(lc.InputError, match="--event Alive or --event Dead"):
            prepare(read_table(file), "y")


def test_one_message_names_every_doubt_and_one_rerun_settles_them(tmp_path):
    rng = np.random.default_rng(0)

    def spoilt(values, *codes):
        return np.where(rng.random(600) < 0.05, rng.choice(codes, 600), values)

    table = {
        "months since": spoilt(rng.integers(0, 80, 600), -7, -8, -9),
        "trades": spoilt(rng.poisson(1, 600), -1, -7, -8),
        "children": spoilt(rng.poisson(2, 600), -1),
        "income": spoilt(rng.lognormal(7, 1, 600).round() * (rng.random(600) < 0.7), -1, -2),
        "health": spoilt(rng.integers(1, 6, 600), 7, 9),
        "insured": rng.choice(["x", "X", ""], 600),
        "y": rng.integers(1, 3, 600),
    }
    pd.DataFrame(table).to_csv(file := tmp_path / "t.csv", index=False)
    asked = select(file, "--outcome", "y").stderr
    assert "7 things" in asked
    options = shlex.split(" ".join(re.findall(r"[Aa]dd (--.*?)(?:;| or )", asked)))
    assert options.count("--missing") == 3 + 3 + 1 + 2 + 2
    assert select(file, "--outcome", "y", *options).exit_code == 0


@pytest.mark.parametrize(
    "values",
    [
        range(-3, 4), range(-2, 9), range(-5, 35), range(10), range(1, 11), [-1, 1], [-1, 0, 1],
        [-2, -1, 0, 0, 0, 2, 3, 4, 5],
        [-2, -1, 1, 2], [3, 4, 5, 6, 8], [1, 2, 4, 8], [3, 5, 7, 9], [90, 95, 99],
    ],
    ids=str,
)  # fmt: skip
def test_scales_and_doses_are_not_taken_for_codes(values):
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"x": rng.choice(values, 800), "y": rng.integers(0, 2, 800)})
    assert len(prepare(table, "y").y) == 800


def test_a_code_that_matches_nothing_is_never_passed_over():
    with pytest.raises(lc.InputError, match=r"'income' holds '9'.* -9 \(refused\), 1 \(low\)"):
        prepared("labelled-missing.dta", missing=["income=9"])
    assert "No cell holds '-77'" in prepared("top-coded.dta", missing=["-77"]).notes[-1]


def test_a_code_in_single_precision_is_found(tmp_path):
    x = np.float32([20.5, 31.2, 27.1, 99.9] * 10)
    table = pd.DataFrame({"x": x, "y": np.arange(40) % 3 % 2})
    table.to_stata(file := tmp_path / "t.dta", write_index=False)
    with pytest.raises(lc.InputError, match=r"--missing x=99\.9;"):
        prepare(read_table(file), "y")
    assert len(prepare(read_table(file), "y", missing=["x=99.9"]).y) == 30


def edited_clinic(tmp_path, edit, outcome="readmitted"):
    (file := tmp_path / "t.csv").write_text(edit((INPUTS / "clinic.csv").read_text()))
    return prepare(read_table(file), outcome)


def test_spsss_null_is_no_level(tmp_path):
    data = edited_clinic(tmp_path, lambda text: text.replace("west", "#NULL!", 3))
    assert len(data.y) == 117 and data.X["ward"].cat.categories[0] == "north"


def test_the_names_are_in_the_header_row_that_holds_the_outcome(tmp_path):
    for outcome, first in ("readmitted", "age"), ("Y", "X1"):
        data = edited_clinic(tmp_path, lambda text: "X1,X2,X3,X4,Y\n" + text, outcome)
        assert (data.rows_read, data.X.shape, data.X.columns[0]) == (120, (120, 4), first)


def test_repeated_names_are_numbered_and_cannot_be_named_alone(tmp_path):
    data = edited_clinic(tmp_path, lambda text: text.replace("bmi", "age"))
    assert list(data.X)[:2] == ["age (1)", "age (2)"] and "numbered" in data.notes[0]
    with pytest.raises(lc.InputError, match=r"Did you mean 'readmitted \(.\)'"):
        edited_clinic(tmp_path, lambda text: text.replace("smoker", "readmitted"))


def test_merged_cells_that_were_saved_as_text_are_not_taken_for_an_identifier(tmp_path):
    table = pd.read_excel(INPUTS / "merged.xlsx", engine="openpyxl")
    table.to_csv(file := tmp_path / "t.csv", index=False)
    with pytest.raises(lc.InputError, match=r"'ward'.*merged cells"):
        prepare(read_table(file), "y")


def test_rs_row_names_are_known_even_before_a_column_called_id(tmp_path):
    rows = [f'"{row}",{row // 2},{row % 7},{row % 2}' for row in range(1, 31)]
    (file := tmp_path / "t.csv").write_text("\n".join(['"id","x","y"', *rows]))
    data = prepare(read_table(file), "y", group="id")
    assert data.y.sum() == 15 and "row's name" in data.notes[0]


def test_rs_default_write_table_with_spaces_is_read(tmp_path):
    rows = [f'"{row}" {row % 7} "a {row % 3}" {row % 2}' for row in range(1, 31)]
    (file := tmp_path / "t.txt").write_text("\n".join(['"x" "ward" "y"', *rows]))
    data = prepare(read_table(file), "y")
    assert (list(data.X), data.y.sum(), data.X["x"].max()) == (["x", "ward"], 15, 6)


def test_ticks_in_two_spellings_and_merged_codes_are_not_lost():
    table = pd.DataFrame({"box": ["x", "X", ""] * 20, "y": np.arange(60) % 7 % 2})
    with pytest.raises(lc.InputError, match="--number box"):
        prepare(table, "y")
    assert prepare(table, "y", numbers=["box"]).X["box"].value_counts()["blank"] == 20
    table["box"] = [str(row) if row % 20 == 0 else "" for row in range(60)]
    for options in {}, {"group": "box"}:
        with pytest.raises(lc.InputError, match="merged cells"):
            prepare(table.assign(x=np.arange(60) % 5), "y", **options)


def test_words_tell_the_event_and_codes_that_contradict_them_are_asked_about(tmp_path):
    table = pd.DataFrame({"x": np.arange(30) % 7, "y": ["1 - Yes", "1 - Yes", "2 - No"] * 10})
    assert prepare(table, "y").event == "1 - Yes"
    file = save(table.assign(y=[0, 1] * 15), {"y": {0: "Case", 1: "Control"}}, tmp_path / "t.dta")
    with pytest.raises(lc.InputError, match="--event Case or --event Control"):
        prepare(read_table(file), "y")


def test_header_rows_are_known_beside_a_column_that_was_filled_down_over_them(tmp_path):
    text = (INPUTS / "three-header-rows.csv").read_text().replace("\n", ",wave 1\n")
    (file := tmp_path / "t.csv").write_text(text.replace("wave 1", "wave", 1))
    assert prepare(read_table(file), "Q3").X.shape == (400, 2)
