import pandas as pd
import pytest

import logitchoice as lc
from logitchoice_book.chapters import your_design


@pytest.mark.parametrize(
    ("ginis", "best"), [([0.6, 0.6], "Mine"), ([0.4, 0.4], "BIC"), ([0.7, 0.4], "Mine and BIC")]
)
def test_each_aim_has_its_own_winners(ginis, best):
    runs = {"seed": 1, "replicate": [0, 1, 0, 1], "strategy": ["bic", "bic", "Mine", "Mine"]}
    runs |= {"sens1": [1, 1, 0, 0], "gini": [0.5, 0.5, *ginis], "notes": "", "error": ""}
    text = your_design.winners(lc.Results.from_runs(pd.DataFrame(runs)))
    assert text.endswith(f"often by **BIC**, and new patients are ranked best by **{best}**.")
