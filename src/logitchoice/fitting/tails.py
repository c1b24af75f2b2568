"""Chi-squared p-values on the log scale: p = Q(df / 2, χ² / 2), the incomplete gamma function.

It starts from Q(1, x) = exp(−x) or Q(1/2, x) = erfc(√x). See Abramowitz and Stegun (1964), 6.5.
"""

import math

import numpy as np

from logitchoice.fitting.compiler import entry


@entry
def log_p_value(statistic: float, df: int) -> float:
    """The log of the chi-squared upper tail, also where the tail itself would underflow."""
    if df <= 0 or statistic <= 0:
        return 0.0
    half = statistic / 2
    total, shape = -half, 1.0
    if df % 2:
        shape = 0.5
        if half < 500:
            total = math.log(math.erfc(math.sqrt(half)))
        else:
            total -= math.log(math.pi * half) / 2 - math.log1p((0.75 / half - 0.5) / half)
    while shape < df / 2:  # Q(a + 1, x) = Q(a, x) + x**a exp(−x) / Γ(a + 1)
        total = np.logaddexp(total, shape * math.log(half) - half - math.lgamma(shape + 1))
        shape += 1
    return total
