from unittest.mock import Mock

import pandas as pd
import pytest

from logitchoice_book.chapters import scorecard as show


@pytest.fixture
def claims():
    rows = [
        ("Z", "claim-table-1", "holds", 0, False),
        ("Z", "claim-no-one-strategy", "holds in part", 0, False),
        ("A", "claim-five-values", "holds", 0, False),
        ("A", "claim-table-2", "cannot be checked", 0, False),
        ("A", "claim-high-ratio", "does not hold", 2, False),
        ("R", "claim-rebuilt", "does not hold", 1, True),
    ]
    columns = ["group", "anchor", "verdict", "material_exceptions", "reconstruction"]
    texts = {"chapter": "c", "claim": "It is so.", "evidence": "See.", "second_reading": None}
    return pd.DataFrame(rows, columns=columns).assign(**texts)


def test_the_tally_keeps_the_order_of_groups_and_of_verdicts(claims):
    tally = show.tally(claims)
    assert list(tally)[:3] == ["holds", "holds in part", "does not hold"]
    assert tally.to_numpy().tolist() == [[1, 1, 0, 0, 0], [1, 0, 1, 1, 1], [0, 0, 1, 0, 1]]


def test_a_group_lists_its_own_claims_with_links(claims, monkeypatch):
    monkeypatch.setattr(show, "page", page := Mock())
    show.verdicts(claims, "R")
    link = '<a href="c.html#claim-rebuilt">It is so.</a>'
    page.say.assert_called_once_with(f"{link} **This does not hold.** See. ")


def test_the_summary_counts_direct_claims_and_sets_trifles_apart(claims):
    said = show.summary(claims)
    assert "Of the 4 claims that this build can test directly, 2 hold in every case, and 1" in said
    assert 'leaves 1 with a material exception:\n  - “<a href="c.html#claim-high-ratio">' in said
    said = show.summary(claims.assign(material_exceptions=0))
    assert "2 more miss only by trifles or by chance. That leaves none with" in said


def test_caveats_appear_only_where_the_build_falls_short(claims):
    full = pd.DataFrame({"replicates": [10_000], "dataset": "wdbc", "recomputed": True})
    assert show.caveats(claims.head(3), full, full, full) == ""
    said = show.caveats(claims, full, full.assign(replicates=499), full.assign(recomputed=False))
    assert "fewer replicates" in said and "lacks wdbc" in said and "for 1 claim," in said
