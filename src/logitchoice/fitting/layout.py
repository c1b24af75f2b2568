"""From a design matrix to the layout that the kernels read."""

import numpy as np

from logitchoice.fitting.compiler import entry, inner_kernel, kernel, summing_kernel

Array = np.ndarray

# Loops whose length is a multiple of this have no slow scalar remainder.
PADDING, VECTOR = 16, 8  # in single precision and in double
ROUNDING = 1e-11  # a column that varies by less than this share of its size is constant


@inner_kernel
def padded(length: int, multiple: int) -> int:
    """The length, rounded up to a multiple of a power of two."""
    return (length + multiple - 1) & -multiple


@kernel
def aligned(rows: int, length: int, dtype: type) -> Array:
    """Zeros that start on a cache line, so that no vector straddles two."""
    memory: Array = np.zeros(rows * length + 16, dtype)
    skip = np.intp((64 - memory.ctypes.data % 64) // memory.itemsize)
    return memory[skip : skip + rows * length].reshape(rows, length)


@summing_kernel
def _moments(values: Array) -> tuple[float, float]:
    """Mean and standard deviation with divisor n; exactly zero for a constant."""
    first, total, reach = values[0], 0.0, 0.0
    for i in range(len(values)):
        total += values[i] - first
        reach += abs(values[i] - first)
    if reach == 0:
        return first, 0.0
    mean, squares = first + total / len(values), 0.0
    unit = len(values) / reach  # keeps squares of huge or tiny values in range
    for i in range(len(values)):
        squares += ((values[i] - mean) * unit) ** 2
    spread = np.sqrt(squares / len(values)) / unit
    return mean, spread if spread > ROUNDING * abs(mean) else 0.0


@inner_kernel
def standardise_column(values: Array, sign: Array, out: Array) -> tuple[float, float]:
    """Write one row of ``z``, all zero for a constant. Returns the mean and standard deviation."""
    mean, spread = _moments(values)
    inverse = 1 / spread if spread > 0 else 0.0
    for i in range(len(values)):
        out[i] = (values[i] - mean) * inverse * sign[i]
    return mean, spread


@entry
def standardise(columns: Array, sign: Array) -> tuple[Array, Array, Array]:
    """``z``, with the mean and standard deviation of each of its rows before standardising."""
    p, n = columns.shape
    z = aligned(p + 1, padded(n, VECTOR), np.float64)
    mean, spread = np.zeros(p + 1), np.ones(p + 1)
    for i in range(n):
        z[0, i] = sign[i]
    for j in range(p):
        mean[j + 1], spread[j + 1] = standardise_column(columns[j], sign, z[j + 1])
    return z, mean, spread


@entry
def training_rows(z: Array, rows: Array) -> tuple[Array, Array, Array]:
    """The chosen rows standardised afresh, in single precision, with means and spreads."""
    n, width = len(rows), len(z)
    own = aligned(width, padded(n, PADDING), np.float32)
    mean, spread, sign, values = np.zeros(width), np.ones(width), np.empty(n), np.empty(n)
    for i in range(n):
        own[0, i] = sign[i] = z[0, rows[i]]
    for j in range(1, width):
        for i in range(n):
            values[i] = z[j, np.uintp(rows[i])] * sign[i]
        mean[j], spread[j] = standardise_column(values, sign, own[j])
    return own, mean, spread


def end_to_end(lists: list[Array]) -> tuple[Array, Array]:
    """Lists of rows as one array, with the edges between them, so that one call takes them all."""
    return np.concatenate(lists), np.array([0, *map(len, lists)]).cumsum()
