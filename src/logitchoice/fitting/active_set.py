"""The lasso's active columns, with an approximate inverse Hessian on them.

Only the speed of the solver depends on how good the approximation is, never its answer. It is
bordered when a column enters, reduced when one leaves, updated by BFGS after each step, and
rebuilt when it has grown stale. See Nocedal and Wright (2006), chapter 6.
"""

from typing import NamedTuple

import numpy as np

from logitchoice.fitting.compiler import inner_kernel, kernel, leaf_kernel, summing_kernel
from logitchoice.fitting.layout import VECTOR, Array, aligned, padded
from logitchoice.fitting.products import BLOCK, add_rows, combine, dot, gram, project
from logitchoice.fitting.triangular import cholesky, invert

_JITTER = 3e-7  # keeps collinear columns invertible in single precision


class ActiveSet(NamedTuple):
    """Arrays by *place*: the k active columns come first, then those watched for entry."""

    column: Array
    coef: Array
    score: Array  # the gradient of the log-likelihood, zⱼ · residual
    factor: Array
    sign: Array
    last_coef: Array  # before the last step
    last_score: Array
    old_coef: Array  # at the last λ
    old_score: Array
    drift: Array  # how the score is expected to change between one λ and the next
    gradient: Array  # of the penalised log-likelihood
    ridge: Array  # a penalty on the squared coefficient, which counts as part of the score
    scratch: Array  # two vectors
    hessian: Array  # of the log-likelihood, when it was last computed
    root: Array  # room for its Cholesky factor
    inverse: Array  # padded with zeros
    aliased: Array  # all false, since a jitter keeps every column
    margin: Array  # these three have one entry for each observation, in single precision
    residual: Array
    weight: Array


@kernel
def empty(column: Array, most: int, length: int) -> ActiveSet:
    v = aligned(13, padded(len(column), VECTOR), np.float64)
    square = aligned(3 * most, padded(most, VECTOR), np.float64).reshape(3, most, -1)
    rows = aligned(3, length, np.float32)
    return ActiveSet(
        column, v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10], v[11:],
        square[0], square[1], square[2], np.zeros(most, np.bool_), rows[0], rows[1], rows[2],
    )  # fmt: skip


@inner_kernel
def swap(active: ActiveSet, a: int, b: int) -> None:
    """Exchange two places, in every array that goes by place."""
    active.column[a], active.column[b] = active.column[b], active.column[a]
    for row in (
        active.coef, active.score, active.factor, active.sign, active.last_coef, active.last_score,
        active.old_coef, active.old_score, active.drift, active.gradient, active.ridge,
    ):  # fmt: skip
        row[a], row[b] = row[b], row[a]


@inner_kernel
def multiply(inverse: Array, k: int, vector: Array, out: Array) -> None:
    """out = inverse @ vector, with zeros in the padding."""
    out[: padded(k, VECTOR)].fill(0)
    add_rows(out, inverse, vector, 1.0, 0, k, 0, padded(k, VECTOR))


@summing_kernel
def _add_outer(inverse: Array, k: int, keep: float, u: Array, v: Array, scale: float) -> None:
    """inverse = keep × inverse + scale × (u vᵀ + v uᵀ); u and v are zero in the padding."""
    for a in range(k):
        ua, va = scale * u[a], scale * v[a]
        for b in range(padded(k, VECTOR)):
            inverse[a, b] = keep * inverse[a, b] + ua * v[b] + va * u[b]


@inner_kernel
def enter(z: Array, active: ActiveSet, k: int, place: int) -> None:
    """Make the column at ``place`` the last of k + 1 active ones."""
    swap(active, k, place)
    j, length, work, weight = active.column[k], z.shape[1], active.margin, active.weight
    overlap, direction = active.scratch[0], active.scratch[1]
    for i in range(length):
        work[i] = z[j, i] * weight[i]
    overlap.fill(0)
    direction.fill(0)
    project(z, active.column, k + 1, work, overlap, 0, length)
    multiply(active.inverse, k, overlap, direction)
    # Measuring the curvature along the new direction keeps the inverse positive definite.
    direction[k] = -1
    combine(z, active.column, k + 1, direction, work, 0, length)
    curvature = _weighted_squares(work, weight) + _JITTER * overlap[k] + 1e-30
    _add_outer(active.inverse, k + 1, 1.0, direction, direction, 0.5 / curvature)


@summing_kernel
def _weighted_squares(values: Array, weight: Array) -> float:
    total = np.float32(0)
    for i in range(len(values)):
        total += values[i] * values[i] * weight[i]
    return float(total)


@inner_kernel
def leave(active: ActiveSet, k: int, place: int) -> None:
    """Take the column at ``place`` out of k active ones."""
    inverse, row, last = active.inverse, active.scratch[0], k - 1
    for b in range(padded(k, VECTOR)):
        row[b] = inverse[place, b]
    _add_outer(inverse, k, 1.0, row, row, -0.5 / row[place])
    for b in range(k):
        inverse[place, b] = inverse[last, b]
    for a in range(k):
        inverse[a, place] = inverse[a, last]
    for a in range(k):
        inverse[a, last] = inverse[last, a] = 0
    swap(active, place, last)


@inner_kernel
def update(active: ActiveSet, k: int, growth: float) -> None:
    """Scale the inverse by ``growth``, then make it map the fall in score to the step (BFGS)."""
    move, image = active.scratch[0], active.scratch[1]
    change = active.gradient
    for a in range(padded(k, VECTOR)):
        move[a] = active.coef[a] - active.last_coef[a] if a < k else 0.0
        change[a] = active.last_score[a] - active.score[a]
    multiply(active.inverse, k, change, image)
    curvature, expected = dot(move, change, k), growth * dot(image, change, k)
    if not 0.1 * expected < curvature < 10 * expected:  # rounding noise, or a wild step
        return
    for a in range(k):
        image[a] = 0.5 * (1 + expected / curvature) * move[a] - growth * image[a]
    _add_outer(active.inverse, k, growth, move, image, 1 / curvature)


@leaf_kernel
def rebuild(z: Array, active: ActiveSet, k: int) -> None:
    """Compute the Hessian and its inverse afresh from the current weights."""
    length, weight = z.shape[1], active.weight
    active.hessian[:k].fill(0)
    for lo in range(0, length, BLOCK):
        gram(z, active.column, k, weight, active.hessian, lo, min(lo + BLOCK, length))
    invert_hessian(active, k, 1.0)


@leaf_kernel
def invert_hessian(active: ActiveSet, k: int, scale: float) -> None:
    """inverse = (scale × Hessian + ridge)⁻¹."""
    root, jitter = active.root, _JITTER
    while jitter < 1:
        for a in range(k):
            for b in range(padded(k, VECTOR)):
                root[a, b] = scale * active.hessian[a, b]
            root[a, a] += jitter * root[a, a] + active.ridge[a] + 1e-30
        if cholesky(root, k, active.aliased, jitter / 2):
            active.inverse[:k].fill(0)
            invert(root, k, active.inverse)
            return
        jitter *= 10
