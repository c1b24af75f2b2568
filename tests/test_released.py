"""What worked, and what was stored, under 0.1.0."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from released.examples import EXAMPLES

from logitchoice_book.cli import main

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
