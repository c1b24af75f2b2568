"""The ridge path: minimise the mean loss + λ‖slopes‖² / 2. See Hastie and Tibshirani (2004)."""

import math

import numpy as np

from logitchoice.fitting import active_set
from logitchoice.fitting.compiler import entry
from logitchoice.fitting.held_out import Paths
from logitchoice.fitting.layout import Array, training_rows
from logitchoice.fitting.solver import ANCHOR, FOLD_TOLERANCE, evaluate, solve


@entry
def _path(
    z: Array, free: int, intercept: float, ridges: Array, tolerance: float
) -> tuple[Array, bool]:
    """The first ``free`` rows of ``z`` have no penalty."""
    k, coefs = len(z), np.empty((len(ridges), len(z)))
    active = active_set.empty(np.arange(k), k, z.shape[1])
    passes, converged = 0.0, True
    active.coef[0] = intercept
    weight = evaluate(z, active, k, k)
    active_set.rebuild(z, active, k)
    for place in range(len(ridges)):
        for a in range(1, k):
            ridge = ridges[place] if a >= free else min(ANCHOR * z.shape[1], ridges[place])
            active.score[a] += (active.ridge[a] - ridge) * active.coef[a]
            active.ridge[a] = ridge
        active_set.invert_hessian(active, k, weight / active.hessian[0, 0])
        _, weight, passes, ok = solve(z, active, k, 0.0, 0.5, weight, passes, tolerance)
        converged &= ok
        for a in range(k):
            coefs[place, a], active.score[a] = active.coef[a], 0.0
    return coefs, converged


def _on_rows(
    z: Array, free: int, rows: Array, lambdas: Array, tolerance: float
) -> tuple[Array, bool]:
    n = len(rows)
    own, mean, spread = training_rows(z, rows)
    events = np.count_nonzero(own[0] > 0)
    log_odds = math.log(events / (n - events))
    if len(z) - free < 1.5 * n:
        path, converged = _path(own, free, log_odds, n * lambdas, tolerance)
    else:  # the penalty ignores rotations, so n columns with the same inner products will do
        wide = own[free:, :n].astype(float)
        root = np.linalg.cholesky(wide.T @ wide + 1e-9 * len(z) * np.eye(n))
        own[free : free + n, :n] = root.T
        path, converged = _path(own[: free + n], free, log_odds, n * lambdas, tolerance)
        path = np.hstack((path[:, :free], (wide @ np.linalg.solve(root.T, path[:, free:].T)).T))
    slopes = path[:, 1:] / np.where(spread[1:] > 0, spread[1:], np.inf)
    return np.column_stack((path[:, 0] - slopes @ mean[1:], slopes)), converged


def ridge_paths(z: Array, rows: Array, edges: Array, lambdas: Array, free: Array) -> Paths:
    """A path on each list of rows, along the falling ``lambdas``.

    ``free`` lists the rows of ``z`` that have no penalty, starting with the intercept's.
    """
    count, converged = len(edges) - 1, True
    coefs = np.empty((count, len(lambdas), len(z)))
    order = np.concatenate((free, np.delete(np.arange(len(z)), free)))
    z = z[order] if len(free) > 1 else z
    for path, own in enumerate(np.split(rows, edges[1:-1])):
        # Unlike the lasso's, the reported fit is not finished in double precision afterwards.
        tolerance = FOLD_TOLERANCE if path else 1e-6
        coefs[path][:, order], solved = _on_rows(z, len(free), own, lambdas, tolerance)
        converged &= solved
    return Paths(np.tile(lambdas, (count, 1)), coefs, np.full(count, len(lambdas)), converged)
