"""What worked, and what was stored, under earlier releases."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from released.examples import EXAMPLES

from logitchoice_book.cli import main
from logitchoice_book.papers import reference

FOLDER = Path(__file__).parent / "released"


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_gives_the_same_numbers(example):
    expected = json.loads((FOLDER / "numbers.json").read_text())[example.__name__]
    assert example() == pytest.approx(expected, abs=2e-6)


def test_verify_reads_its_results_folder():
    output = CliRunner().invoke(main, ["verify", "--out", str(FOLDER)]).output
    counts = {line[6:]: int(line[:4]) for line in output.splitlines() if line[:4].strip().isdigit()}
    assert counts["agrees"] + counts.get("disagrees", 0) == 108 + 24 + 6
    assert counts["agrees"] > 100 and counts["not recomputed"] == 6


@pytest.mark.parametrize(
    ("chapter", "absent", "exit_code"),
    [("main-results", "monks", 1), ("real-datasets", "pima", 1), ("real-datasets", "monks", 0)],
)
def test_verify_notices_a_flipped_verdict_unless_its_datasets_are_absent(
    tmp_path, chapter, absent, exit_code
):
    results = shutil.copytree(reference.FOLDER, tmp_path / "results")
    claims, real = (pd.read_csv(results / f"{name}.csv") for name in ("claims", "applications"))
    flipped = claims.query("chapter == @chapter and verdict == 'holds'").index[0]
    claims.loc[flipped, "verdict"] = "does not hold"
    claims.to_csv(results / "claims.csv")
    real.assign(recomputed=real["dataset"] != absent).to_csv(results / "applications.csv")
    done = CliRunner().invoke(main, ["verify", "--out", str(tmp_path)])
    assert done.exit_code == exit_code
    assert (claims.loc[flipped, "anchor"] in done.output) == bool(exit_code)
