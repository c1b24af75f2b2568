"""Maximum likelihood by Newton's method: step = (ZᵀWZ)⁻¹ Zᵀ residual.

See McCullagh and Nelder (1989), section 2.5, and on separation Albert and Anderson (1984).
"""

import math
from typing import NamedTuple

import numpy as np

from logitchoice.fitting.compiler import entry, inner_kernel, kernel, summing_kernel
from logitchoice.fitting.layout import VECTOR, Array, aligned, padded
from logitchoice.fitting.link import SATURATED, glm_terms
from logitchoice.fitting.products import BLOCK, combine, dot, gram, project
from logitchoice.fitting.triangular import cholesky, orthogonalise, solve

SEPARATED = 1.0  # a deviance under 2 log 2 leaves no row on the wrong side
_R_ITERATIONS, _R_CONVERGED = 25, 1e-8  # glm's limit, and its bound on the deviance's change
_CONVERGED = 1e-7  # of the decrement; one more step leaves an error near 1e-11 in the deviance
_SMALLEST_PIVOT = 1e-11


class Data(NamedTuple):
    z: Array
    n: int
    tolerance: Array  # a column that keeps less than this share of its length is aliased


class Fit(NamedTuple):
    which: Array
    coef: Array  # standardised, one for each entry of ``which``
    deviance: float
    rank: int
    finite: bool  # the maximum exists and was reached; false under separation
    lower_bound: float  # no model on these columns has a lower deviance
    step: Array  # the next Newton step; under separation, the direction to infinity
    decrement: float  # the fall in deviance that the step promises
    root: Array  # the Cholesky factor of the information matrix ZᵀWZ
    residual: Array  # each row's probability of the wrong class
    weight: Array
    iterations: int


@inner_kernel
def _judge_step(margin: Array, change: Array, n: int) -> tuple[bool, bool]:
    """Whether a step has died away, and whether it helps some row while harming none.

    The first shows that a maximum exists, and the second that the data are separated.
    """
    moving, gain, harm = 0, 0.0, 0.0
    for i in range(n):
        # A row far on the right side may move freely, so long as it stays there.
        move = abs(change[i]) if margin[i] <= SATURATED else SATURATED - margin[i] - change[i]
        moving += move >= 0.5
    if moving == 0:
        return True, False
    for i in range(n):
        gain, harm = max(gain, change[i]), max(harm, -change[i])
    return False, gain > 0.5 and harm < 1e-10 * gain


@summing_kernel
def _least_end(deviance: float, residual: Array, n: int, steps: int) -> float:
    """A floor on the deviance of a separated fit after these further steps.

    Each step divides the deviance by at most e, times a factor that shrinks with the
    residuals. We measured those factors to come to under exp(1.5 Σr² / Σr) in all, and allow 2.
    """
    total = squares = 0.0
    for i in range(n):
        total, squares = total + residual[i], squares + residual[i] ** 2
    rounding = 2e-13 * (4 + n / 8)  # R's saturation takes this much off each row near its edge
    return deviance * math.exp(-steps - 2 * squares / total) - rounding


@kernel
def _newton(
    data: Data, which: Array, start: Array, linear_penalty: Array, limit: int, to_beat: float
) -> Fit:
    """From ``start``, halving any step that does harm; with no start, step for step as R's glm."""
    z, k, length = data.z, len(which), data.z.shape[1]
    like_r, penalised = len(start) == 0, len(linear_penalty) > 0
    coef, step, score = np.zeros(k) if like_r else start.copy(), np.zeros(k), np.empty(k)
    rows = aligned(4, length, np.float64)
    margin, change, residual, weight = rows[0], rows[1], rows[2], rows[3]
    root, aliased = aligned(k, padded(k, VECTOR), np.float64), np.zeros(k, np.bool_)
    previous, decrement, rank, finite = np.inf, np.inf, k, False
    # With nearly a column for each row, R's steps can run away at any time, and land anywhere.
    steady = like_r and k < 0.75 * data.n
    for iteration in range(limit + 1):
        deviance = 0.0
        root.fill(0)
        score.fill(0)
        for lo in range(0, length, BLOCK):
            hi = min(lo + BLOCK, length)
            if like_r and iteration == 0:  # R starts with probability 3/4 on each row's own class
                deviance = -2 * data.n * math.log(0.75)
                for i in range(lo, hi):
                    weight[i] = 0.75 * 0.25
                    residual[i] = weight[i] * math.log(3) + 0.25  # weight × working response
            else:
                combine(z, which, k, coef, margin, lo, hi)
                deviance += glm_terms(z, margin, residual, weight, lo, hi, like_r)
                may_stop = steady and hi == length and deviance < SEPARATED
                if may_stop and _least_end(deviance, residual, data.n, limit - iteration) > to_beat:
                    deviance = decrement = np.inf
                    break
            project(z, which, k, residual, score, lo, hi)
            gram(z, which, k, weight, root, lo, hi)
        objective = deviance
        for a in range(len(linear_penalty)):
            objective += 2 * linear_penalty[a] * coef[a]
            score[a] -= linear_penalty[a]
        no_worse = objective <= previous + 1e-7 * (1 + previous)
        if not (like_r or no_worse):
            for a in range(k):
                step[a] /= 2
                coef[a] -= step[a]
            continue
        if like_r and deviance == np.inf:  # abandoned
            break
        steady &= deviance <= previous

        if not like_r:
            aliased.fill(False)
        if not cholesky(root, k, aliased, _SMALLEST_PIVOT):
            orthogonalise(z, which, weight, data.tolerance, aliased, root)
        if iteration == 0 or not like_r:
            rank = k
            for a in range(k):
                rank -= aliased[a]
        for a in range(k):
            step[a] = score[a]
        solve(root, k, step)
        decrement = dot(step, score, k)
        converged = decrement < _CONVERGED
        if like_r:
            converged = abs(deviance - previous) < _R_CONVERGED * (deviance + 0.1)
        if converged:
            combine(z, which, k, step, change, 0, length)
            finite, separates = _judge_step(margin, change, data.n)
            if like_r or finite or (separates and not penalised):
                break
        if iteration == limit or (deviance < SEPARATED and not (like_r or penalised)):
            break
        previous = objective
        for a in range(k):
            coef[a] += step[a]

    if like_r:  # R's deviance and weights are true only where no probability is saturated
        for i in range(data.n):
            finite &= abs(margin[i]) <= SATURATED
    elif finite:
        deviance -= decrement
        for a in range(k):
            coef[a] += step[a]
    # Near a maximum the deviance can fall by about the decrement. Ten times that is a safe margin.
    lower_bound = max(deviance - 1e-6 - 10 * decrement, 0.0) if decrement < 1e-2 else 0.0
    return Fit(
        which, coef, deviance, rank, finite, lower_bound, step, decrement, root, residual, weight,
        iteration + 1,
    )  # fmt: skip


@entry
def fit(data: Data, which: Array, start: Array, linear_penalty: Array, to_beat: float) -> Fit:
    """Maximise ℓ(β) − linear_penalty · β. A penalty may be empty, and otherwise needs a start.

    Without one a start only saves time, and may be empty. Where there is no maximum the fit is
    R's, unless that is set to end with a deviance above ``to_beat``: then it is abandoned.
    """
    none = np.empty(0)
    if len(linear_penalty):
        return _newton(data, which, start, linear_penalty, 100, np.inf)
    if len(start):
        warm = _newton(data, which, start, none, 8, np.inf)
        if warm.finite and warm.rank == len(which):
            return warm
    as_in_r = _newton(data, which, none, none, _R_ITERATIONS, to_beat)
    abandoned = as_in_r.deviance == np.inf
    if as_in_r.finite or as_in_r.deviance < SEPARATED or abandoned:
        return as_in_r
    # R may have run away from a maximum, or have stopped short of one that an outlier hides.
    start = as_in_r.coef if as_in_r.lower_bound > 0 else np.zeros(len(which))
    careful = _newton(data, which, start, none, 1000, np.inf)
    if not careful.finite:
        return as_in_r
    if careful.rank == as_in_r.rank:
        return careful

    # Some direction moves only rows that are all but certain. It separates unless they pull
    # against each other, which shows once they are scaled down. Scaling changes no separation.
    margin, z = np.empty(data.z.shape[1]), data.z.copy()
    combine(z, which, len(which), careful.coef, margin, 0, len(margin))
    for j in which:
        for i in range(data.n):
            z[j, i] /= max(margin[i], 1.0)
    start = np.zeros(len(which))
    scaled = _newton(Data(z, data.n, data.tolerance), which, start, none, 1000, np.inf)
    if not scaled.finite or scaled.rank < as_in_r.rank:
        return as_in_r
    return Fit(which, careful.coef, careful.deviance, as_in_r.rank, True, 0.0, *careful[6:])


@entry
def independent(data: Data, which: Array) -> Array:
    """The entries of ``which`` that are neither constant nor aliased with earlier ones."""
    k, length = len(which), data.z.shape[1]
    aliased, ones = np.zeros(k, np.bool_), np.ones(length)
    if k <= data.n:
        matrix = np.zeros((k, k))
        for lo in range(0, length, BLOCK):
            gram(data.z, which, k, ones, matrix, lo, min(lo + BLOCK, length))
        if cholesky(matrix, k, aliased, _SMALLEST_PIVOT):
            return which
    orthogonalise(data.z, which, ones, data.tolerance, aliased, np.empty((0, 0)))
    return which[~aliased]
