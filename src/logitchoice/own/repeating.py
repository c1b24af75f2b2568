"""The strategies, applied again and again to splits of a reader's table or to planted outcomes."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from logitchoice.errors import DegenerateSample, InputError
from logitchoice.own.analysis import LONGEST_FIT, Analysis, side_by_side
from logitchoice.papers.verdicts import SIMILAR
from logitchoice.problem import Problem
from logitchoice.strategies.catalogue import CATALOGUE, METHODS
from logitchoice.strategies.searches import BestSubset, Stepwise, TooLong, search_seconds
from logitchoice.strategies.validation import make_folds, validation
from logitchoice.studies.chunks import draw
from logitchoice.studies.designs import Splits
from logitchoice.studies.results import Results
from logitchoice.studies.runner import simulate

_BUDGET_SECONDS, _FEWEST = 40, 10
_MOST_FOR_A_SEARCH = 0.7  # seconds, unless the reader named it
_TOO_LONG = "Repeating the fit would take too long."


class Repeated(NamedTuple):
    runs: pd.DataFrame
    results: Results
    replicates: int
    left_out: dict[str, str]  # strategies, with the reason

    @property
    def succeeded(self) -> bool:
        tallies = self.results.tallies
        return bool(tallies) and all(tally.replicates - tally.failed >= 2 for tally in tallies)


def repeat(
    analysis: Analysis,
    designs: list[Any],
    strategies: Mapping[str, Any],
    replicates: int | None,
    most: int,
    **options: Any,
) -> Repeated:
    """Run the affordable strategies ``replicates`` times, or as often as the budget allows."""
    named = {name: analysis.adapt(strategy) for name, strategy in strategies.items()}
    # An exact search is slowest where no term stands out, so it is tried on what it will meet.
    trial = analysis.problem
    with suppress(DegenerateSample):
        trial = draw(designs[0], analysis.seed).problem
    costs = side_by_side(lambda name: _seconds(analysis, name, named[name], trial), named)
    left_out = {name: cost for name, cost in costs.items() if isinstance(cost, str)}
    each = len(designs) * (1e-3 + sum(cost for cost in costs.values() if isinstance(cost, float)))
    count = replicates or min(max(round(_BUDGET_SECONDS / each / 10) * 10, _FEWEST), most)
    named = {name: strategy for name, strategy in named.items() if name not in left_out}
    if not named:
        return Repeated(pd.DataFrame(), Results([]), 0, left_out)
    for strategy in named.values():
        if isinstance(strategy, BestSubset):
            strategy.effort = 1000  # a search that is quick as a rule may be slow now and then
    # Nothing that comes of a reader's data is left in the cache.
    runs = simulate(designs, named, count, analysis.seed, cache=False, **options)
    return Repeated(runs, Results.from_runs(runs), count, left_out)


def _seconds(analysis: Analysis, name: str, strategy: Any, trial: Problem) -> float | str:
    """What one fit costs, or why it is not repeated. An exact search counts its own work."""
    exact = isinstance(strategy, BestSubset)
    allowed = max(0.1 if exact else 2.0, 3 * analysis.lasso_seconds)
    if exact:  # five of them would outweigh all the rest
        allowed = min(allowed, _MOST_FOR_A_SEARCH)
    if name in analysis.named:
        allowed = 60 if exact else LONGEST_FIT
    try:
        if exact and strategy.has_bound:
            return replace(strategy, effort=allowed / search_seconds(trial.n)).choose(trial).detail
        if hasattr(strategy, "cv"):  # too few events for folds would fail every replicate
            validation(analysis.problem, strategy.cv, strategy.random_state)
            _check_folds_of_a_split(trial, strategy)
    except TooLong:
        return _TOO_LONG
    except InputError as error:
        return str(error)
    seconds = float(strategy.seconds(analysis.size))
    return seconds if seconds < allowed else _TOO_LONG


def _check_folds_of_a_split(trial: Problem, strategy: Any) -> None:
    try:
        make_folds(trial, strategy.cv, strategy.random_state)
    except DegenerateSample as error:
        raise InputError(f"A split trains on only 70% of the table. {error}") from None


def splits_of(analysis: Analysis) -> Splits:
    return Splits(analysis.data.X, analysis.data.y, "your data", analysis.data.groups)


def compare_methods(analysis: Analysis, splits: int | None) -> Repeated:
    """Mean test Gini alone, so stepwise search may take its shortcut. The lasso is tuned by AUC."""
    methods = {}
    for name in analysis.asked or METHODS:
        method = METHODS.get(name) or CATALOGUE[name].strategy
        methods[name] = replace(method, exhaustive=False) if type(method) is Stepwise else method
    measures = ["gini", "gini_probability"]
    return repeat(analysis, [splits_of(analysis)], methods, splits, 100, measures=measures)


def best_rankers(results: Results) -> list[str]:
    """The methods whose Gini is similar to the best or within error of it; none if it is chance."""
    level = results.best("gini")
    top = results.mean(level[0], "gini")
    if top.value <= 0 or not top.clear:
        return []
    near = (n for n in results.strategies if top.value - results.mean(n, "gini").value <= SIMILAR)
    return list(dict.fromkeys([*level, *near]))
