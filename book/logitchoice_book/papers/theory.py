"""Large-sample predictions for Karhunen's experiment with one true term. They use no fit."""

from functools import cache

import numpy as np
from scipy import special, stats

from logitchoice.criteria import penalty

COLUMNS = np.array([1, 1, 1, 2])  # of x1, x2, x3 and x4
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(80)  # for means over a standard normal
WEIGHTS = WEIGHTS / WEIGHTS.sum()


def signal(term: int, effect: float, omitted: bool = False) -> float:
    """What each row adds, on average, to the χ² of the true term."""
    if term < 2:
        x, shares = NODES, WEIGHTS
    else:
        ones = 1 / 2 if term == 2 else 1 / 3
        x, shares = np.array([0, 1]), np.array([1 - ones, ones])
    mu = special.expit(effect * x)
    if omitted:  # average over the covariate that nobody sees
        mu = special.expit(effect * x[:, None] + NODES) @ WEIGHTS
    mean = shares @ mu
    divergence = special.rel_entr(mu, mean) + special.rel_entr(1 - mu, 1 - mean)
    return max(2 * shares @ divergence, 0.0)


def kept_by_criterion(criterion: str, n: int, shift: np.ndarray) -> np.ndarray:
    """The chance that each term is kept: that its χ² exceeds its price."""
    price = penalty(criterion, 1 + COLUMNS, n) - penalty(criterion, np.array(1), n)
    return stats.ncx2.sf(price, COLUMNS, shift)


def kept_by_wald(shift: np.ndarray) -> np.ndarray:
    """The same for Wald's tests. The factor has two z statistics, with correlation 1/2."""
    kept = stats.ncx2.sf(1.96**2, 1, shift)
    means, covariance = [0, np.sqrt(0.75 * shift[3])], [[1, 0.5], [0.5, 1]]
    both = stats.multivariate_normal(means, covariance, seed=0)
    kept[3] = 1 - both.cdf([1.96, 1.96], lower_limit=[-1.96, -1.96])
    return kept


def chosen_by_lrt(shift: np.ndarray) -> np.ndarray:
    """Which terms LRT keeps at evenly spread values of the four χ², one row for each."""
    z = _even_normal_points()
    squares = (z[:, :4] + np.sqrt(shift)) ** 2
    squares[:, 3] += z[:, 4] ** 2
    subsets = np.indices([2] * 4).reshape(4, 16).T.astype(bool)
    with np.errstate(divide="ignore"):
        log_p = np.log(special.chdtrc(subsets[1:] @ COLUMNS, squares @ subsets[1:].T))
    best = np.where(log_p.min(axis=1) < np.log(0.05), 1 + log_p.argmin(axis=1), 0)
    return subsets[best]


@cache
def _even_normal_points() -> np.ndarray:
    return special.ndtri(stats.qmc.Sobol(5, scramble=False).random(2**13) + 2.0**-14)


def predict(strategy: str, n: int, effect: float, omitted: bool = False) -> dict[str, float]:
    """The three measures, for ``wald``, ``lrt`` or a criterion with a penalty."""

    def chances(truth: np.ndarray, size: float) -> tuple[float, float]:
        """Of choosing exactly the terms marked in ``truth``, and of including them."""
        shift = truth * [n * signal(term, size, omitted) for term in range(4)]
        if strategy == "lrt":
            chosen = chosen_by_lrt(shift)
            return (chosen == truth).all(axis=1).mean(), chosen[:, truth].all(axis=1).mean()
        kept = kept_by_wald(shift) if strategy == "wald" else kept_by_criterion(strategy, n, shift)
        return np.where(truth, kept, 1 - kept).prod(), kept[truth].prod()

    spec, _ = chances(np.zeros(4, bool), 0.0)
    sens1, sens2 = np.mean([chances(truth, effect) for truth in np.eye(4, dtype=bool)], axis=0)
    return {"spec": float(spec), "sens1": float(sens1), "sens2": float(sens2)}
