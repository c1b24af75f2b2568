"""The lasso path: maximise ℓ(β) − n λ Σ vⱼ |βⱼ|, as λ falls geometrically from λmax.

The grid and the rules for stopping early are glmnet's. See Friedman, Hastie and Tibshirani (2010).
"""

import math

import numpy as np

from logitchoice.fitting import active_set
from logitchoice.fitting.active_set import ActiveSet
from logitchoice.fitting.compiler import entry, inner_kernel, kernel, summing_kernel
from logitchoice.fitting.held_out import Paths
from logitchoice.fitting.layout import Array, training_rows
from logitchoice.fitting.solver import ANCHOR, FOLD_TOLERANCE, evaluate, solve

GRID_SIZE = 100
_SPARE = 8  # places for columns that enter and leave again within one λ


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


@inner_kernel
def _deviance(residual: Array, n: int) -> float:
    total = 0.0
    for i in range(n):
        total -= 2 * math.log1p(-min(float(residual[i]), 1 - 1e-7))
    return total


@kernel
def _start(
    z: Array, n: int, spread: Array, factors: Array, room: int
) -> tuple[ActiveSet, int, float, float]:
    """The empty model with its k unpenalised columns active, its summed weight and its deviance."""
    column, usable = np.empty(len(z), np.intp), 0
    for j in range(len(z)):
        if spread[j] > 0 and factors[j] < np.inf:
            column[usable] = j
            usable += 1
    events = 0
    for i in range(n):
        events += int(z[0, i] > 0)
    active = active_set.empty(column[:usable], min(usable, room), z.shape[1])
    active.coef[0] = math.log(events / (n - events))
    weight, k = evaluate(z, active, 1, usable), 0
    for a in range(usable):
        active.factor[a] = factors[active.column[a]]
        if active.factor[a] == 0 and k < room:
            active.ridge[a] = ANCHOR * n if a else 0.0
            active_set.enter(z, active, k, a)
            k += 1
    null = -2 * (events * math.log(events / n) + (n - events) * math.log(1 - events / n))
    return active, k, weight, null


@inner_kernel
def _largest_penalty(active: ActiveSet, k: int) -> float:
    """n λmax, at which the first penalised column is about to enter."""
    penalty = 0.0
    for a in range(k, len(active.column)):
        penalty = max(penalty, abs(active.score[a]) / active.factor[a])
    return penalty


@inner_kernel
def _record(active: ActiveSet, k: int, mean: Array, spread: Array, coef: Array) -> None:
    """Write the coefficients as they were before the training rows were standardised afresh."""
    coef.fill(0)
    shift = 0.0
    for a in range(k):
        j = active.column[a]
        coef[j] = active.coef[a] / spread[j]
        shift += coef[j] * mean[j]
    coef[0] -= shift


@kernel
def _path(
    z: Array, rows: Array, factors: Array, room: int, tolerance: float, lowest: float,
    lambdas: Array, coefs: Array,
) -> tuple[int, bool]:  # fmt: skip
    """Fill in λ and the coefficients of ``z``. Returns how many, and whether all converged.

    It returns none if the active columns outgrow their ``room``.
    """
    n = len(rows)
    own, mean, spread = training_rows(z, rows)
    active, k, weight, null = _start(own, n, spread, factors, room)
    ratio = (0.01 if n < len(z) - 1 else 1e-4) ** (1 / (GRID_SIZE - 1))
    penalty = 1e30  # as good as infinite, so the path starts from the unpenalised columns' fit
    explained, passes, converged = 0.0, 0.0, True
    for place in range(GRID_SIZE):
        if place > 0 or k > 1:  # the intercept alone is fitted already
            penalty *= ratio
            within = tolerance if place > 0 else 5e-6
            k, weight, passes, ok = solve(own, active, k, penalty, ratio, weight, passes, within)
            converged &= ok
        if k > room - _SPARE // 2:
            return 0, False
        if place == 0:
            penalty = _largest_penalty(active, k)
        gain = _settle(active, k, penalty) / null
        explained += gain
        if place == 0:
            active.drift.fill(0)
            explained = 1 - _deviance(active.residual, n) / null if k > 1 else 0.0
        if explained > 0.995:  # the sum of gains has drifted a little by now
            explained = 1 - _deviance(active.residual, n) / null
        lambdas[place] = penalty / n
        _record(active, k, mean, spread, coefs[place])
        saturated, stalled = explained > 0.999, gain < 1e-5  # glmnet's devmax and fdev
        if lambdas[place] < lowest or (place >= 4 and (saturated or stalled)):
            break
    return place + 1, converged


@entry
def lasso_paths(z: Array, rows: Array, edges: Array, factors: Array) -> Paths:
    """A path on each list of rows, with these penalty factors; the intercept's is zero."""
    count, converged = len(edges) - 1, True
    lambdas, coefs = np.empty((count, GRID_SIZE)), np.empty((count, GRID_SIZE, len(z)))
    lengths = np.zeros(count, np.intp)
    for path in range(count):
        own = rows[edges[path] : edges[path + 1]]
        tolerance, lowest = 1e-5, 1e-7
        if path > 0:  # a fold is scored on the first path's grid, and need go no lower
            tolerance, lowest = FOLD_TOLERANCE, max(lambdas[0, lengths[0] - 1], lowest)
        room = len(own) + _SPARE  # only with duplicates can more columns be active than rows
        while lengths[path] == 0:
            lengths[path], solved = _path(
                z, own, factors, room, tolerance, lowest, lambdas[path], coefs[path]
            )
            room *= 2
        converged &= solved
    return Paths(lambdas, coefs, lengths, converged)
