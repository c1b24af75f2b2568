"""The lasso path on glmnet's grid, with its rules for stopping. See Friedman et al. (2010)."""

import math

import numpy as np

from logitchoice.fitting import active_set
from logitchoice.fitting.active_set import ActiveSet
from logitchoice.fitting.compiler import entry, inner_kernel, kernel, summing_kernel
from logitchoice.fitting.held_out import Paths
from logitchoice.fitting.layout import Array, training_rows
from logitchoice.fitting.solver import FOLD_TOLERANCE, evaluate, solve

GRID_SIZE = 100
_ANCHOR = 3e-7  # a ridge on unpenalised columns, which would run off for ever if they separate


@summing_kernel
def _settle(active: ActiveSet, k: int, penalty: float) -> float:
    """Close one λ: note the inactive scores' drift, and return the fall in deviance since the last.

    The fall is the integral of the score along the move, by the trapezoid rule; that is more
    accurate than a difference of two single-precision deviances.
    """
    fall = 0.0
    for a in range(k):
        active.score[a] = penalty * active.factor[a] * active.sign[a]
    for a in range(np.uintp(k), np.uintp(len(active.score))):
        active.drift[a] = active.score[a] - active.old_score[a]
    for a in range(len(active.score)):
        fall += (active.score[a] + active.old_score[a]) * (active.coef[a] - active.old_coef[a])
        active.old_coef[a], active.old_score[a] = active.coef[a], active.score[a]
    return fall


@kernel
def _start(z: Array, n: int, spread: Array, factors: Array) -> tuple[ActiveSet, int, float, float]:
    """The empty model with its k unpenalised columns active, its summed weight and its deviance."""
    column, usable, events, k = np.empty(len(z), np.intp), 0, 0, 0
    for j in range(len(z)):
        column[usable] = j
        usable += spread[j] > 0 and factors[j] < np.inf
    for i in range(n):
        events += int(z[0, i] > 0)
    active = active_set.empty(column[:usable], min(usable, n + 8), z.shape[1])
    active.coef[0] = math.log(events / (n - events))
    weight = evaluate(z, active, 1, usable)
    for a in range(usable):
        active.factor[a] = factors[active.column[a]]
        if active.factor[a] == 0 and k < len(active.inverse):
            active.ridge[a] = _ANCHOR * n if a else 0.0
            active_set.enter(z, active, k, a)
            k += 1
    null = -2 * (events * math.log(events / n) + (n - events) * math.log(1 - events / n))
    return active, k, weight, null


@kernel
def _path(
    z: Array, rows: Array, factors: Array, tolerance: float, lowest: float, lambdas: Array,
    coefs: Array,
) -> tuple[int, bool]:  # fmt: skip
    """Fill in glmnet's λ and the coefficients of ``z``. Returns how many, and convergence."""
    (own, mean, spread), n = training_rows(z, rows), len(rows)
    active, k, weight, null = _start(own, n, spread, factors)
    ratio = (0.01 if n < len(z) - 1 else 1e-4) ** (1 / (GRID_SIZE - 1))
    penalty, passes, converged, explained = 1e30, 0.0, True, 0.0
    for place in range(GRID_SIZE):
        if place > 0 or k > 1:  # the path starts from the fit on the unpenalised columns
            penalty *= ratio
            within = tolerance if place > 0 else 5e-6
            k, weight, passes, ok = solve(own, active, k, penalty, ratio, weight, passes, within)
            converged &= ok
        if place == 0:
            penalty = 0.0  # λmax, at which the first column is about to enter
            for a in range(k, len(active.column)):
                penalty = max(penalty, abs(active.score[a]) / active.factor[a])
        gain = _settle(active, k, penalty) / null
        explained += gain
        if place == 0:
            active.drift.fill(0)
            explained = 1 - _deviance(active.residual, n) / null if k > 1 else 0.0
        if explained > 0.995:  # the sum of gains has drifted a little by now
            explained = 1 - _deviance(active.residual, n) / null
        lambdas[place] = penalty / n
        coefs[place].fill(0)
        shift = 0.0  # of the intercept, since the fold's columns were centred
        for a in range(k):
            j = active.column[a]
            coefs[place, j] = coef = active.coef[a] / spread[j]
            shift += coef * mean[j]
        coefs[place, 0] -= shift
        if penalty < lowest * n or (place >= 4 and (explained > 0.999 or gain < 1e-5)):
            break
    return place + 1, converged


@entry
def lasso_paths(z: Array, rows: Array, edges: Array, factors: Array) -> Paths:
    """A path on each list of rows, with these penalty factors; the intercept's is zero."""
    count, converged = len(edges) - 1, True
    lambdas, coefs = np.empty((count, GRID_SIZE)), np.empty((count, GRID_SIZE, len(z)))
    lengths = np.empty(count, np.intp)
    for path in range(count):
        own, tolerance, lowest = rows[edges[path] : edges[path + 1]], 1e-5, 1e-7
        if path > 0:  # a fold is scored on the first path's grid, and need go no lower
            tolerance, lowest = FOLD_TOLERANCE, max(lambdas[0, lengths[0] - 1], lowest)
        lengths[path], solved = _path(
            z, own, factors, tolerance, lowest, lambdas[path], coefs[path]
        )
        converged &= solved
    return Paths(lambdas, coefs, lengths, converged)


@inner_kernel
def _deviance(residual: Array, n: int) -> float:
    total = 0.0
    for i in range(n):
        total -= 2 * math.log1p(-min(float(residual[i]), 1 - 1e-7))
    return total
