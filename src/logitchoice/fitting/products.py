"""Products with chosen rows of a matrix, over entries ``lo`` to ``hi``, in the matrix's precision.

They handle four rows at a time, so that one load serves several multiplications. At these sizes
that beats BLAS, and needs no copy of the chosen rows.
"""

from numba import uintp

from logitchoice.fitting.compiler import summing_kernel
from logitchoice.fitting.layout import Array

BLOCK = 1008  # observations handled together, so that they stay in the processor's cache


@summing_kernel
def combine(z: Array, which: Array, k: int, coef: Array, out: Array, lo: int, hi: int) -> None:
    """out = the sum of coef[a] * z[which[a]] over the first k rows."""
    real, last = z.dtype.type, k - 1
    for i in range(uintp(lo), uintp(hi)):
        out[i] = 0
    for a in range(0, k, 4):
        j0, j1 = uintp(which[a]), uintp(which[min(a + 1, last)])
        j2, j3 = uintp(which[min(a + 2, last)]), uintp(which[min(a + 3, last)])
        c0, c1 = real(coef[a]), real(coef[a + 1] if a + 1 < k else 0)
        c2, c3 = real(coef[a + 2] if a + 2 < k else 0), real(coef[a + 3] if a + 3 < k else 0)
        for i in range(uintp(lo), uintp(hi)):
            out[i] += c0 * z[j0, i] + c1 * z[j1, i] + c2 * z[j2, i] + c3 * z[j3, i]


@summing_kernel
def add_rows(
    out: Array, matrix: Array, coef: Array, scale: float, first: int, end: int, lo: int, hi: int
) -> None:
    """out += scale × the sum of coef[a] * matrix[a], for a in range(first, end)."""
    odd = end - (end - first) % 4
    for a in range(first, odd, 4):
        a0, a1, a2, a3 = uintp(a), uintp(a + 1), uintp(a + 2), uintp(a + 3)
        for i in range(uintp(lo), uintp(hi)):
            pair = coef[a0] * matrix[a0, i] + coef[a1] * matrix[a1, i]
            out[i] += scale * (pair + coef[a2] * matrix[a2, i] + coef[a3] * matrix[a3, i])
    for a in range(uintp(odd), uintp(end)):
        for i in range(uintp(lo), uintp(hi)):
            out[i] += scale * coef[a] * matrix[a, i]


@summing_kernel
def project(z: Array, which: Array, k: int, vector: Array, out: Array, lo: int, hi: int) -> None:
    """out[a] += z[which[a]] @ vector, for the first k rows."""
    last = k - 1
    for a in range(0, k, 4):
        j0, j1 = uintp(which[a]), uintp(which[min(a + 1, last)])
        j2, j3 = uintp(which[min(a + 2, last)]), uintp(which[min(a + 3, last)])
        s0 = s1 = s2 = s3 = z.dtype.type(0)
        for i in range(uintp(lo), uintp(hi)):
            s0 += z[j0, i] * vector[i]
            s1 += z[j1, i] * vector[i]
            s2 += z[j2, i] * vector[i]
            s3 += z[j3, i] * vector[i]
        _add_four(out, a, k, s0, s1, s2, s3)


@summing_kernel
def gram(z: Array, which: Array, k: int, weight: Array, out: Array, lo: int, hi: int) -> None:
    """out[a, b] += the weighted product of rows a and b; only b >= a is complete."""
    last = k - 1
    for a in range(0, k, 2):
        upper, lower = uintp(which[a]), uintp(which[min(a + 1, last)])
        for b in range(a, k, 4):
            j0, j1 = uintp(which[b]), uintp(which[min(b + 1, last)])
            j2, j3 = uintp(which[min(b + 2, last)]), uintp(which[min(b + 3, last)])
            s0 = s1 = s2 = s3 = t0 = t1 = t2 = t3 = z.dtype.type(0)
            for i in range(uintp(lo), uintp(hi)):
                s, t = z[upper, i] * weight[i], z[lower, i] * weight[i]
                s0, s1 = s0 + s * z[j0, i], s1 + s * z[j1, i]
                s2, s3 = s2 + s * z[j2, i], s3 + s * z[j3, i]
                t0, t1 = t0 + t * z[j0, i], t1 + t * z[j1, i]
                t2, t3 = t2 + t * z[j2, i], t3 + t * z[j3, i]
            _add_four(out[a], b, k, s0, s1, s2, s3)
            if a < last:
                _add_four(out[a + 1], b, k, t0, t1, t2, t3)


@summing_kernel
def _add_four(out: Array, at: int, k: int, s0: float, s1: float, s2: float, s3: float) -> None:
    out[uintp(at)] += s0
    if at + 1 < k:
        out[uintp(at + 1)] += s1
    if at + 2 < k:
        out[uintp(at + 2)] += s2
    if at + 3 < k:
        out[uintp(at + 3)] += s3


@summing_kernel
def dot(left: Array, right: Array, k: int) -> float:
    total = 0.0
    for a in range(k):
        total += left[a] * right[a]
    return total
