"""Stepwise search as in R's ``step``: take the move that most lowers deviance + penalty × rank.

Only the moves whose lower bound could win are refitted. See Venables and Ripley (2002).
"""

import numpy as np

from logitchoice.fitting.compiler import entry, kernel
from logitchoice.fitting.layout import Array
from logitchoice.fitting.likelihood import SEPARATED, Data, Fit, fit
from logitchoice.fitting.neighbours import ALWAYS, ascending, survey, with_term, without_term

NO_MOVE = -1


@kernel
def _best_move(
    data: Data, term_of: Array, model: Fit, penalty: float, bounds: Array, drops: bool, adds: bool,
    exhaustive: bool,
) -> tuple[int, Fit]:  # fmt: skip
    """The term to drop or add, with the fit that follows. It raises the ``bounds`` that it can."""
    seen, k, none = survey(model, term_of, len(bounds)), len(model.which), np.empty(0)
    if drops and model.rank < k:  # a term that adds no rank goes first, the last one first
        for a in range(k - 1, 0, -1):
            term = term_of[model.which[a]]
            if term != ALWAYS and seen.first[term] == a:
                which = without_term(data, model, seen, term, False)[0]
                candidate = fit(data, which, none, none, np.inf)
                if candidate.rank == model.rank:
                    return term, candidate

    # Drops go first, the likeliest first. Under separation the statistics are tiny. Adding nothing
    # to the widest terms' keeps them from rounding into ties, which position would break.
    expected_rise, widest = np.full(len(bounds), np.inf), seen.size.max()
    for term in range(len(bounds)):
        if seen.size[term]:
            expected_rise[term] = seen.statistic[term] + penalty * (widest - seen.size[term])
    winner, best, lowest = NO_MOVE, model, model.deviance + penalty * model.rank
    for term in ascending(expected_rise):
        drop = seen.size[term] > 0
        affordable = lowest - penalty * (model.rank + (-seen.size[term] if drop else 1))
        if not (drops if drop else adds) or bounds[term] > affordable:
            continue
        if drop:
            which, start, bound = without_term(data, model, seen, term, True)
        else:
            which, start, bound = with_term(data, term_of, model, seen, term)
            if bound > 0:  # then every new column is known to add rank
                affordable -= penalty * (len(which) - k - 1)
        bounds[term] = max(bounds[term], bound)
        if bounds[term] > affordable:
            continue
        candidate = fit(data, which, start, none, affordable)
        bounds[term] = max(bounds[term], candidate.lower_bound)
        score = candidate.deviance + penalty * candidate.rank
        earlier = drop and winner != NO_MOVE and seen.first[term] < seen.first[winner]
        if (score < lowest or (score == lowest and earlier)) and (
            drop or candidate.rank > model.rank
        ):
            winner, best, lowest = term, candidate, score
        if drop and candidate.deviance < SEPARATED and not exhaustive:
            break
    return winner, best


@entry
def stepwise(
    data: Data, term_of: Array, terms: int, first: Fit, penalty: float, drops: bool, adds: bool,
    exhaustive: bool,
) -> tuple[Array, Array]:  # fmt: skip
    """Search from ``first`` for a low deviance + ``penalty`` × rank.

    While the data are separated no bound can tell the drops apart. Unless ``exhaustive``, the one
    with the smallest Wald statistic that keeps them separated is taken.
    Returns the last model's columns, and the terms that were moved, in order.
    """
    # Lower bounds on the deviance after moving each term. A drop cannot lower any deviance, so
    # they hold until a term is added.
    bounds, moves = np.zeros(terms), np.empty(1000 + 2 * terms, np.intp)
    model, count = first, 0
    while terms and count < len(moves):
        term, best = _best_move(data, term_of, model, penalty, bounds, drops, adds, exhaustive)
        if term == NO_MOVE:
            break
        if len(best.which) > len(model.which):
            bounds.fill(0)
        bounds[term] = model.lower_bound
        model, moves[count] = best, term
        count += 1
    return model.which, moves[:count]
