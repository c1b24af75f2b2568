from itertools import product
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

import logitchoice as lc
from logitchoice.labels import EVERY_TERM, NO_TERM
from logitchoice_book.chapters import atlas as show
from logitchoice_book.papers import aims

NAMES = ["wald", "ridge"]
POINTS = pd.MultiIndex.from_tuples(
    product([100, 1600], [4], [1, 4], [0.5], [0.0, 0.9], [0.5]), names=aims.SETTINGS
)
BAND = pd.Series(0.02, POINTS)


@pytest.fixture(autouse=True)
def page(monkeypatch):
    monkeypatch.setattr(show, "page", shown := Mock())
    return shown


@pytest.fixture
def surfaces():
    """Ridge ranks better by 0.1 with few rows, and worse by 0.01 with many."""
    n, correlation = POINTS.get_level_values("n"), POINTS.get_level_values("correlation")
    values = {
        "gini": {"wald": np.where(n == 100, 0.3, 0.41), "ridge": 0.4},
        "brier": {"wald": 0.2, "ridge": 0.21},
        "found": {"wald": 0.8, "ridge": 1.0},
        "noise": {"wald": np.where(correlation == 0, 0.05, 0.65), "ridge": 1.0},
    }
    return {measure: pd.DataFrame(own, POINTS) for measure, own in values.items()}


@pytest.fixture
def atlas(surfaces):
    return pd.concat(surfaces, axis=1, names=[None, "strategy"]).stack().reset_index()


def test_a_contender_is_close_to_the_best_and_not_beaten_by_a_trivial_rule():
    choices = [NO_TERM, "wald", "lasso"]
    loss = pd.DataFrame(
        [[1, 0.5, 0.51], [1, 0.5, 0.6], [0.5, 0.51, 1], [0.51, 0.5, 1]], columns=choices
    )
    named = aims.contenders(loss, pd.Series(0.02, loss.index))
    assert [set(row.dropna().index) for _, row in named.iterrows()] == [
        {"wald", "lasso"},
        {"wald"},
        {NO_TERM},
        {"wald", NO_TERM},
    ]


def test_regret_in_finding_terms_counts_only_settings_with_noise(atlas):
    behind = aims.regret(atlas, "few false alarms")
    assert list(behind) == [NO_TERM, EVERY_TERM, "wald"]
    assert list(behind["wald"]) == pytest.approx([0, 0.45, 0, 0.45])
    assert aims.safest(behind) == NO_TERM
    assert aims.safest(behind.query("correlation == 0")) == "wald"


def test_the_lookup_gets_whole_numbers_and_contenders_best_first(page, surfaces, atlas):
    contenders = {aim: aims.contenders(aims.losses(atlas, aim), BAND) for aim in aims.AIMS}
    show.lookup(surfaces, contenders, surfaces, NAMES)
    (data,) = page.widget.call_args.args
    values, best = data["points"]["1600|4|1|0.5|0.9|0.5"]
    assert values == [410, 2000, 800, 650, 400, 2100, 1000, 1000]
    assert best[0] == [0, 1]
    assert [data["labels"][at] for at in best[2]] == [NO_TERM]
    assert "|".join(data["start"][:-1]) in data["points"]


def test_the_map_names_winners_with_their_margins_and_is_pale_where_close(atlas):
    loss = aims.losses(atlas, "ranking")
    for band, lighter in (BAND, True), (BAND / 10, False):
        first, _ = show.winner_map(loss, band, NAMES).axes
        assert [text.get_text() for text in first.texts] == ["R\n100", "W\n10"]
        assert [tick.get_text() for tick in first.get_xticklabels()] == ["100", "1,600"]
        _, narrow = first.collections[0].get_facecolors()
        assert (narrow[:3].mean() > 0.6) == lighter


def test_the_steady_choice_gives_up_least_rather_than_winning_most(atlas):
    said = show.ranking(atlas.query("n == 1600 or correlation == 0"))
    assert "Wald in 67% and Ridge in 33%" in said
    assert "pick **Ridge**, which gives up 0.007 in Gini on average and 0.01 at worst" in said
    assert "pick **Wald**" in show.ranking(atlas.query("n == 1600"))


def test_sentences_on_noise_need_settings_that_have_some(atlas):
    assert "keep 5% at a correlation of 0, and 65% at 0.9" in show.caution(atlas, NAMES)
    assert "keep no term in 50%" in show.false_alarms(atlas)
    all_real = atlas.query("real_terms == terms")
    assert show.caution(all_real, NAMES) == show.false_alarms(all_real) == ""


def test_the_check_compares_the_atlas_with_the_best_single_strategy(surfaces):
    shortfall = pd.DataFrame({"wald": [0, 0.1], "ridge": [0.02, 0]})
    said = show.check(pd.Series([0, 0.004]), shortfall, surfaces)
    assert "loses 0.0020 in Gini on average and 0.004 at worst. Always using Ridge" in said


def test_the_lasso_is_behind_only_by_more_than_the_bar():
    setting = lc.Setting(100, 4, 1, 0.5, 0, 0.5)
    retests = {"ridge": lc.study(setting, ["ridge", "lasso_auc"], 2, 1, jobs=1)}
    lead = pd.DataFrame({"ridge": [-0.03, -0.01, 0.03, 0.05]})
    assert show.lasso(lead, retests).endswith("Of the 4 settings, the count is 1 for Ridge.")
    assert show.lasso(pd.DataFrame(), {}) == ""
