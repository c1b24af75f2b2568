"""What one fit says of the models one term away: a start for their fits, and a safe bound.

For any probabilities q with Xᵀ(y − q) = 0 on a model's columns, twice the summed entropy of q is
a lower bound on that model's deviance (weak duality). One Newton step from the current fit gives
such a q. Its entropy is in turn bounded by a cubic in the step, which needs no logarithms.
On duality, see Boyd and Vandenberghe (2004), chapter 5.
"""

import numpy as np

from logitchoice.fitting.compiler import inner_kernel, kernel, summing_kernel
from logitchoice.fitting.layout import Array
from logitchoice.fitting.likelihood import Data, Fit
from logitchoice.fitting.products import combine, dot, gram, project
from logitchoice.fitting.triangular import cholesky, invert, solve

ALWAYS = -1  # the term of the intercept and of columns that must stay in


@kernel
def covariance(model: Fit) -> Array:
    k = len(model.which)
    out = np.zeros((k, k))
    invert(model.root, k, out)
    return out


@kernel
def positions(which: Array, term_of: Array, term: int) -> Array:
    """Where in ``which`` a term's columns stand."""
    found, count = np.empty(len(which), np.intp), 0
    for a in range(len(which)):
        found[count] = a
        count += term_of[which[a]] == term
    return found[:count]


@kernel
def wald(model: Fit, inverse: Array, at: Array) -> tuple[float, Array]:
    """The Wald statistic bᵀV⁻¹b of the coefficients b ``at``, and the step that zeroes them."""
    size, k = len(at), len(model.which)
    block, scaled, step = np.empty((size, size)), np.empty(size), np.zeros(k)
    aliased, statistic = np.empty(size, np.bool_), 0.0
    for a in range(size):
        scaled[a], aliased[a] = model.coef[at[a]], inverse[at[a], at[a]] == 0
        for b in range(size):
            block[a, b] = inverse[at[a], at[b]]
    if cholesky(block, size, aliased, 1e-12):
        solve(block, size, scaled)
        for a in range(size):
            statistic += scaled[a] * model.coef[at[a]]
            for b in range(k):
                step[b] -= scaled[a] * inverse[at[a], b]
    return statistic, step


@summing_kernel
def _remainder(residual: Array, change: Array) -> tuple[float, float]:
    """The cubic term of the entropy bound, and the largest share of a probability used up."""
    cubic, reach = 0.0, 0.0
    for i in range(len(change)):
        share = residual[i] if change[i] > 0 else 1 - residual[i]
        used = abs(change[i]) * (1 - share) if share > 1e-10 else 0.0
        cubic += share * used**3
        reach = max(reach, used)
    return cubic, reach


@inner_kernel
def _slack(model: Fit, statistic: float) -> float:
    """Room for a current fit whose score is not exactly zero."""
    return 1e-6 + 4 * np.sqrt(abs(model.decrement) * (1 + statistic))


@kernel
def bound_without(data: Data, model: Fit, statistic: float, step: Array) -> float:
    """A lower bound on the deviance after the drop that ``wald`` describes."""
    if model.lower_bound == 0 or statistic == 0 or model.rank < len(model.which):
        return model.lower_bound
    change = np.empty(len(model.residual))
    combine(data.z, model.which, len(step), step, change, 0, len(change))
    cubic, reach = _remainder(model.residual, change)
    # Any part t of the step is valid while q stays in [0, 1]; take the best.
    t = min(2 / (1 + np.sqrt(1 + 6 * cubic / statistic)), 1 / reach)
    rise = (2 * t - t * t) * statistic - t**3 * cubic
    return model.lower_bound + max(rise - _slack(model, statistic), 0.0)


@kernel
def without(model: Fit, term_of: Array, term: int, step: Array) -> tuple[Array, Array]:
    """The columns left after a drop, and a start for their fit (empty where none is safe)."""
    which, start, k = np.empty(len(step), np.intp), np.empty(len(step)), 0
    for a in range(len(step)):
        which[k], start[k] = model.which[a], model.coef[a] + step[a]
        k += term_of[model.which[a]] != term
    return which[:k], start[: k if model.finite else 0]


@kernel
def with_columns(data: Data, model: Fit, inverse: Array, new: Array) -> tuple[Array, Array, float]:
    """The columns after an addition, a start for their fit, and a lower bound on its deviance."""
    z, k, size, length = data.z, len(model.which), len(new), len(model.residual)
    which, start = np.empty(k + size, np.intp), np.zeros(k + size)
    for a in range(k + size):
        which[a] = model.which[a] if a < k else new[a - k]
    if model.lower_bound == 0:
        return which, start[:0], 0.0

    # The part of each new column that the current ones do not explain.
    rest, explained, work = np.empty((size, length)), np.empty((size, k)), np.empty(length)
    for b in range(size):
        for i in range(length):
            work[i] = z[new[b], i] * model.weight[i]
        overlap, whole = np.zeros(k), dot(work, z[new[b]], length)
        project(z, model.which, k, work, overlap, 0, length)
        for a in range(k):
            explained[b, a] = dot(inverse[a], overlap, k)
        if dot(explained[b], overlap, k) >= (1 - 1e-7) * whole:
            return which, start[:0], 0.0
        combine(z, model.which, k, explained[b], work, 0, length)
        for i in range(length):
            rest[b, i] = z[new[b], i] - work[i]

    every, root, score = np.arange(size), np.zeros((size, size)), np.zeros(size)
    gram(rest, every, size, model.weight, root, 0, length)
    project(rest, every, size, model.residual, score, 0, length)
    if not cholesky(root, size, np.zeros(size, np.bool_), 1e-7):
        return which, start[:0], 0.0
    step = score.copy()
    solve(root, size, step)
    for b in range(size):
        start[k + b] = step[b]
    for a in range(k):
        start[a] = model.coef[a]
        for b in range(size):
            start[a] -= step[b] * explained[b, a]
    combine(rest, every, size, step, work, 0, length)
    cubic, reach = _remainder(model.residual, work)
    statistic = dot(step, score, size)
    bound = model.lower_bound - statistic - cubic - _slack(model, statistic) if reach <= 1 else 0.0
    return which, start[: k + size if model.finite else 0], bound


@kernel
def ascending(keys: Array) -> Array:
    """A stable ``argsort`` for short arrays; numba's takes seconds to compile."""
    order = np.arange(len(keys))
    for a in range(1, len(keys)):
        while a > 0 and keys[order[a - 1]] > keys[order[a]]:
            order[a - 1], order[a] = order[a], order[a - 1]
            a -= 1
    return order
