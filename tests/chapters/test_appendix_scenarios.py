"""The other scenarios' verdicts, explorer and figures, on results with known rates."""

import json

import pytest
from test_main_results import RATES, with_rates

import logitchoice as lc
from logitchoice.labels import EVERY_TERM, NO_TERM
from logitchoice_book import page
from logitchoice_book.chapters import appendix_scenarios as show


def shifted(by, **settings):
    rates = {name: (spec, one, min(two + by, 1)) for name, (spec, one, two) in RATES.items()}
    return with_rates(rates, **settings)


def verdicts(**shifts):
    results = {"main": with_rates()} | {name: shifted(by) for name, by in shifts.items()}
    claims = [show.claim_on_two_effects(results), show.claim_on_misspecified(results)]
    for several in show.claims_on_strong, show.claims_on_winners, show.claims_without_odd:
        claims += several(results)
    return {claim.anchor: claim.verdict for claim in claims}


@pytest.mark.parametrize(
    ("anchor", "shifts", "verdict"),
    [
        ("strong-easier", {"strong": 0.05}, "holds"),
        ("strong-easier", {"strong": -0.05}, "does not hold"),
        ("strong-certain", {"strong": 1}, "holds"),
        ("strong-certain", {"strong": 0.52}, "does not hold"),
        ("strong-bicc", {"strong": 1}, "holds"),
        ("strong-bicc", {"strong": 0}, "holds in part"),
        ("two-effects", {"two_effects": -0.1}, "holds"),
        ("two-effects", {"two_effects": -0.09}, "does not hold"),
        ("two-effects", {"strong": 1}, "cannot be checked"),
        ("misspecified", {"misspecified": -0.2}, "holds"),
        ("misspecified", {"misspecified": -0.2, "two_effects": -0.1}, "does not hold"),
        ("low-phi", {"two_effects": -0.2}, "holds"),
        ("high-phi", {"two_effects": -0.2}, "holds"),
        ("high-phi", {"strong": 1}, "cannot be checked"),
        ("high-phi-without", {"two_effects": -0.2}, "holds"),
    ],
)
def test_verdicts(anchor, shifts, verdict):
    assert verdicts(**shifts)[anchor] == verdict


def test_without_lrt_its_wins_go_to_others():
    results = {"main": with_rates(), "two_effects": with_rates(RATES | {"lrt": (1, 1, 1)})}
    assert show.claims_on_winners(results)[0].verdict == "does not hold"
    assert show.claims_without_odd(results)[0].verdict == "holds"


@pytest.mark.parametrize(
    ("phi", "named"),
    [(0.2, [NO_TERM]), (0.35, ["aic", NO_TERM]), (0.8, ["aic"]), (2, [EVERY_TERM])],
)
def test_the_trivial_rules_win_at_the_extremes_and_are_named_in_a_close_call(phi, named):
    frontier = lc.Frontier(with_rates({"aic": (0.9, 0.3, 0.3), "bic": (0.5, 0.3, 0.3)}))
    assert show.best(frontier, phi) == named


def test_the_explorer_has_each_cell_but_theory_only_where_it_applies():
    rates = {"lrt": (0.9, 0.5, 0.9), "aic": (0.75, 0.5, 0.5)}
    main, probit = with_rates(rates), with_rates(rates, misspecification="probit")
    explored = {("main", 0.45, 350): main, ("misspecified", 0.45, 350): probit}
    data = json.loads(json.dumps(show.explorer(explored, main, 3)))
    cell, at = data["cells"]["|".join(data["start"])], data["phis"].index(1)
    assert cell["lines"]["aic"] == [0.25, 0.5] and set(cell["lines"]) == set(data["names"])
    assert [winners[at] for winners in cell["best"]] == [["lrt"], ["aic"]]
    assert list(data["theory"]["curves"]) == ["Main|0.45"]
    assert data["theory"]["curves"]["Main|0.45"]["aic"][0][0] == pytest.approx(0.48, abs=0.005)


def test_the_second_frontier_lacks_lrt_and_is_drawn_only_if_it_differs(monkeypatch):
    drawn = {}
    monkeypatch.setattr(page, "figure", lambda figure, name, *_: drawn.update({name: figure}))
    for name, strategies in ("two_effects", ["lrt", "aic"]), ("strong", ["aic"]), ("main", ["mdl"]):
        show.frontier_without_odd(with_rates({one: RATES[one] for one in strategies}), name, 3)
    assert list(drawn) == ["two-effects-without"]
    lines = {line.get_label() for line in drawn["two-effects-without"].axes[0].lines}
    assert "AIC" in lines and "LRT" not in lines


def test_the_answer_is_for_the_middle_sample_size():
    results = with_rates({"aic": (0.9, 0.3, 0.3)}) + with_rates({"aic": (1, 1, 1)}, n=100)
    assert show.answer({"main": results}, [1000, 100, 350]).endswith(
        "With 350 rows:\n\n- **Main.** Mean sensitivity-2 is 0.30. The lowest loss comes from AIC "
        "at φ = 0.5, and from keeping every term at φ = 2."
    )
